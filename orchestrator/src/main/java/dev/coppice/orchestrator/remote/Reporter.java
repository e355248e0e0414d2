package dev.coppice.orchestrator.remote;

import dev.coppice.orchestrator.wire.Messages;
import dev.coppice.worker.output.LogFile;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Spent;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a job's phase, cost and logs as they come, from where the orchestrator says it has them. */
final class Reporter {
    private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);
    private static final int CHUNK_BYTES = 512 * 1024;

    /** Only an answer tells the worker that its token was revoked, or that the job is wanted no more. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(10);

    private final Link link;
    private final String job;
    private final Source log;
    private final Source raw;
    private final AtomicReference<@Nullable Entered> entered = new AtomicReference<>();
    private volatile @Nullable Double cost;
    private @Nullable Double costSent;
    private long sentAt = System.nanoTime();
    private Messages.Received received = new Messages.Received(0, 0);

    /** A log file, and where this job's part of it begins. */
    record Source(Path file, long start) {}

    private record Entered(Phase phase, @Nullable Instant deadline) {}

    Reporter(Link link, String job, Source log, Source raw) {
        this.link = link;
        this.job = job;
        this.log = log;
        this.raw = raw;
    }

    void entered(Phase phase, @Nullable Instant deadline) {
        entered.set(new Entered(phase, deadline));
    }

    void spent(Spent spent) {
        cost = spent.costUsd();
    }

    /** Says whether there was anything to send. */
    boolean send() throws IOException, InterruptedException {
        Entered phase = entered.get();
        Double spent = cost;
        Messages.Chunk text = chunk(log, received.log());
        Messages.Chunk stream = chunk(raw, received.raw());
        if (phase == null
                && System.nanoTime() - sentAt < LONGEST_SILENCE.toNanos()
                && Objects.equals(spent, costSent)
                && !text.bytes().hasRemaining()
                && !stream.bytes().hasRemaining()) {
            return false;
        }
        Duration left =
                phase == null || phase.deadline() == null ? null : Duration.between(Instant.now(), phase.deadline());
        received = link.progress(
                job, new Messages.Progress(phase == null ? null : phase.phase(), left, spent, text, stream));
        entered.compareAndSet(phase, null);
        costSent = spent;
        sentAt = System.nanoTime();
        return true;
    }

    /** Sends all that is left. A job whose log is refused may still have a result that is wanted. */
    void finish() throws IOException, InterruptedException {
        try {
            boolean more = true;
            while (more) {
                more = send();
            }
        } catch (Link.Refused refused) {
            LOG.debug("the log of {} is not wanted", job, refused);
        }
    }

    private static Messages.Chunk chunk(Source source, long offset) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int)
                Math.max(0, Math.min(CHUNK_BYTES, LogFile.length(source.file()) - source.start() - offset)));
        if (bytes.hasRemaining()) {
            try (FileChannel channel = FileChannel.open(source.file())) {
                channel.read(bytes, source.start() + offset);
            }
        }
        return new Messages.Chunk(offset, bytes.flip());
    }
}
