package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a job's phase, cost and logs as they come, from where the orchestrator says it has them. */
final class ProgressReporter {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressReporter.class);
    private static final int CHUNK_BYTES = 512 * 1024;

    /** Only an answer tells the worker that its token was revoked, or that the job is wanted no more. */
    private static final Duration LONGEST_SILENCE = Duration.ofSeconds(10);

    private final OrchestratorClient client;
    private final String job;
    private final Source log;
    private final Source raw;
    private final AtomicReference<@Nullable Entered> entered = new AtomicReference<>();
    private volatile @Nullable Double cost;
    private final AtomicBoolean answered = new AtomicBoolean();
    private @Nullable Double costSent;
    private long sentAt = System.nanoTime();
    private FleetMessages.Received received = new FleetMessages.Received(0, 0);

    /** A log file, and where this job's part of it begins. */
    record Source(Path file, long start) {}

    private record Entered(Phase phase, @Nullable Instant deadline) {}

    ProgressReporter(OrchestratorClient client, String job, Source log, Source raw) {
        this.client = client;
        this.job = job;
        this.log = log;
        this.raw = raw;
    }

    void entered(Phase phase, @Nullable Instant deadline) {
        entered.set(new Entered(phase, deadline));
    }

    void spent(ModelUsage spent) {
        cost = spent.costUsd();
    }

    void answered() {
        answered.set(true);
    }

    /** Says whether there was anything to send. */
    boolean send() throws IOException, InterruptedException {
        Entered phase = entered.get();
        Double spent = cost;
        FleetMessages.Chunk text = chunk(log, received.log());
        FleetMessages.Chunk stream = chunk(raw, received.raw());
        if (phase == null
                && System.nanoTime() - sentAt < LONGEST_SILENCE.toNanos()
                && Objects.equals(spent, costSent)
                && !text.bytes().hasRemaining()
                && !stream.bytes().hasRemaining()) {
            return false;
        }
        Duration left =
                phase == null || phase.deadline() == null ? null : Duration.between(Instant.now(), phase.deadline());
        received = client.progress(
                job,
                new FleetMessages.Progress(
                        phase == null ? null : phase.phase(), left, spent, answered.getAndSet(false), text, stream));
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
        } catch (OrchestratorClient.Refused refused) {
            LOG.debug("the log of {} is not wanted", job, refused);
        }
    }

    private static FleetMessages.Chunk chunk(Source source, long offset) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate((int)
                Math.max(0, Math.min(CHUNK_BYTES, StepLogWriter.length(source.file()) - source.start() - offset)));
        if (bytes.hasRemaining()) {
            try (FileChannel channel = FileChannel.open(source.file())) {
                channel.read(bytes, source.start() + offset);
            }
        }
        return new FleetMessages.Chunk(offset, bytes.flip());
    }
}
