package dev.coppice.orchestrator.fleet.coordinator;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.TurnRecorder;
import dev.coppice.orchestrator.scheduler.TurnWorkQueue;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.store.NamedValueTable;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.store.TaskTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnResult;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The queue's side of workers: what they may take, who has what, and what came of it. Every call blocks. */
public final class RemoteScheduler {
    /** Enough that free slots need not wait for the next offer. */
    private static final int OFFERS_A_POOL = 16;

    private final TaskStore store;
    private final Admission admission;
    private final TurnWorkQueue turns;
    private final TurnRecorder recorder;
    private volatile boolean offering = true;

    public RemoteScheduler(TaskStore store, Admission admission, TurnWorkQueue turns, TurnRecorder recorder) {
        this.turns = turns;
        this.recorder = recorder;
        this.store = store;
        this.admission = admission;
    }

    public <T> T read(Function<FleetTables, T> question) {
        return store.read(tables -> question.apply(tables.fleet()));
    }

    public void write(Consumer<FleetTables> change) {
        store.apply(transaction -> {
            change.accept(transaction.tables().fleet());
            transaction.queueChanged();
        });
    }

    /** A random value that stays the same for this database. */
    public String constant(String name) {
        return store.change(transaction -> {
            NamedValueTable values = transaction.tables().values();
            String value = values.get(name)
                    .orElseGet(() -> UUID.randomUUID().toString().replace("-", ""));
            values.set(name, value);
            return value;
        });
    }

    public Map<String, Integer> queuedByPool() {
        return store.read(tables -> tables.attempts().queuedByPool());
    }

    /** In a transaction, so that no claim is still under way when it returns. */
    public void stopOffering() {
        store.apply(transaction -> offering = false);
    }

    /** The attempts that may start now. They stay queued until a worker takes them. */
    public List<Attempt> offers(Config config) {
        return store.change(transaction -> transaction.tables().attempts().queuedByPool().keySet().stream()
                .flatMap(pool -> offers(transaction, config, pool).stream())
                .toList());
    }

    /** Temporal hands jobs out in no strict order, so only those of the highest priority are offered together. */
    private List<Attempt> offers(TaskTransaction transaction, Config config, String pool) {
        Admission.Admitted admitted = admission.decide(transaction, config);
        List<Attempt> line = admitted == Admission.Admitted.NOTHING || !offering
                ? List.of()
                : turns.line(transaction, config, pool, admitted == Admission.Admitted.ALL, OFFERS_A_POOL);
        TaskTable tasks = transaction.tables().tasks();
        return line.stream()
                .takeWhile(attempt -> tasks.priority(attempt.id().task())
                        == tasks.priority(line.get(0).id().task()))
                .toList();
    }

    /** Starts the job's attempt, if that is still on offer. */
    public boolean claim(WorkerJob job, String description, Config config) {
        return store.change(transaction -> {
            Optional<Attempt> offered = offers(transaction, config, job.pool()).stream()
                    .filter(attempt ->
                            attempt.id().equals(job.attempt()) && attempt.turn().number() == job.turn())
                    .findFirst();
            offered.ifPresent(attempt -> {
                transaction.tables().fleet().insert(job, description);
                transaction.save(AttemptTransitions.enter(
                        AttemptTransitions.start(attempt, null), Phase.PREPARE, null, transaction.now()));
            });
            return offered.isPresent();
        });
    }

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
