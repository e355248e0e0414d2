package dev.coppice.orchestrator.fleet.coordinator;

import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.scheduler.TurnRecorder;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnResult;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Stores the progress and the end of turns that run on workers, as far as their jobs still count. Every call blocks. */
public record RemoteTurnRecorder(TaskStore store, TurnRecorder recorder) {
    /** Whether a result of this job would still be the attempt's newest. */
    public boolean isCurrent(WorkerJob job) {
        return store.read(tables -> isCurrent(tables, job.id()));
    }

    /** Whether its work is still wanted, if only beside the branch because a reply has come since. */
    public boolean isAwaited(WorkerJob job) {
        return store.read(
                tables -> isAwaited(tables, tables.fleet().find(job.id()).orElseThrow()));
    }

    private static boolean isCurrent(Tables tables, String id) {
        WorkerJob job = tables.fleet().find(id).orElseThrow();
        return job.standing() == WorkerJob.Standing.OPEN
                || (isAwaited(tables, job)
                        && tables.tasks()
                                        .get(job.attempt().task())
                                        .attempt(job.attempt())
                                        .turn()
                                        .number()
                                == job.turn());
    }

    private static boolean isAwaited(Tables tables, WorkerJob job) {
        if (job.standing() != WorkerJob.Standing.LOST || job.isCheck()) {
            return job.standing() == WorkerJob.Standing.OPEN;
        }
        Task task = tables.tasks().get(job.attempt().task());
        Attempt attempt = task.attempt(job.attempt());
        return task.review(attempt).isEmpty() && task.experiment(attempt).isEmpty();
    }

    public void progressed(WorkerJob job, Phase phase, @Nullable Instant deadline) {
        store.apply(transaction -> {
            if (standing(transaction, job) == WorkerJob.Standing.OPEN) {
                transaction.save(
                        AttemptTransitions.enter(attempt(transaction, job), phase, deadline, transaction.now()));
            }
        });
    }

    public void spending(WorkerJob job, double costUsd) {
        recorder.spending(job.attempt(), costUsd);
    }

    public void answered(WorkerJob job) {
        recorder.answered(job.attempt());
    }

    public void finish(WorkerJob job, TurnResult result) {
        store.apply(transaction -> {
            if (standing(transaction, job) == WorkerJob.Standing.OPEN) {
                recorder.finish(transaction, job.attempt(), result);
            } else if (isCurrent(transaction.tables(), job.id())) {
                recorder.finishLate(transaction, job.attempt(), result);
            }
            transaction.tables().fleet().mark(job.id(), WorkerJob.Standing.CLOSED);
        });
    }

    /** Ends a job that a newer turn has overtaken. */
    public void overtaken(WorkerJob job, Optional<String> warning) {
        store.apply(transaction -> {
            warning.ifPresent(text -> transaction.save(AttemptTransitions.warned(attempt(transaction, job), text)));
            transaction.tables().fleet().mark(job.id(), WorkerJob.Standing.CLOSED);
        });
    }

    public void lose(WorkerJob job, String reason) {
        store.apply(transaction -> {
            if (standing(transaction, job) == WorkerJob.Standing.OPEN) {
                transaction.tables().fleet().mark(job.id(), WorkerJob.Standing.LOST);
                recorder.finish(transaction, job.attempt(), TurnResult.of(Ending.INTERRUPTED, reason));
            }
        });
    }

    private static WorkerJob.Standing standing(TaskTransaction transaction, WorkerJob job) {
        return transaction.tables().fleet().find(job.id()).orElseThrow().standing();
    }

    private static Attempt attempt(TaskTransaction transaction, WorkerJob job) {
        return transaction.task(job.attempt().task()).attempt(job.attempt());
    }
}
