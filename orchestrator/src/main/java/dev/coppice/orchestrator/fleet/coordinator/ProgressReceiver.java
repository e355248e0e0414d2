package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.output.StepLogWriter;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.turn.AttemptStorage;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;

/** Takes in what a worker reports while a job runs: its phase, cost and logs. Every call blocks. */
public final class ProgressReceiver {
    private static final long LONGEST_LOG = 1L << 30;

    private final RemoteTurnRecorder recorder;
    private final AttemptStorage storage;

    public ProgressReceiver(RemoteTurnRecorder recorder, AttemptStorage storage) {
        this.recorder = recorder;
        this.storage = storage;
    }

    FleetMessages.Received receive(WorkerJob job, FleetMessages.Progress progress) throws IOException {
        if (job.isCheck()) {
            return new FleetMessages.Received(0, 0);
        }
        if (progress.phase() != null) {
            recorder.progressed(
                    job,
                    progress.phase(),
                    progress.timeLeft() == null ? null : Instant.now().plus(progress.timeLeft()));
        }
        Double cost = ModelUsage.plausibleCost(progress.costUsd());
        if (cost != null && cost > 0 && job.standing() == WorkerJob.Standing.OPEN) {
            recorder.spending(job, cost);
        }
        if (progress.answered() && job.standing() == WorkerJob.Standing.OPEN) {
            recorder.answered(job);
        }
        return new FleetMessages.Received(append(job, false, progress.log()), append(job, true, progress.raw()));
    }

    /** Bytes that have arrived before, or that would leave a gap, are passed over. */
    private long append(WorkerJob job, boolean raw, FleetMessages.Chunk chunk) throws IOException {
        Path file = storage.logFile(job.attempt().toString(), raw);
        long start = raw ? job.rawStart() : job.logStart();
        long have = Math.max(0, StepLogWriter.length(file) - start);
        byte[] bytes = new byte[chunk.bytes().remaining()];
        chunk.bytes().get(bytes);
        if (have >= LONGEST_LOG) {
            return chunk.offset() + bytes.length;
        } else if (chunk.offset() != have || bytes.length == 0) {
            return have;
        }
        byte[] taken = raw ? bytes : ReportSanitizer.withoutControls(bytes);
        FileTrees.createPrivate(requireNonNull(file.getParent()));
        try (StepLogWriter log = new StepLogWriter(file, start + have)) {
            log.write(taken);
        }
        return have + taken.length;
    }
}
