package dev.coppice.orchestrator.fleet.coordinator;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.TurnWorkQueue;
import dev.coppice.orchestrator.store.TaskTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.Phase;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides which queued attempts workers may take, and starts those that they claim. Every call blocks. */
public final class RemoteScheduler {
    /** Enough that free slots need not wait for the next offer. */
    private static final int OFFERS_A_POOL = 16;

    private final TaskStore store;
    private final Admission admission;
    private final TurnWorkQueue turns;
    private volatile boolean offering = true;

    public RemoteScheduler(TaskStore store, Admission admission, TurnWorkQueue turns) {
        this.turns = turns;
        this.store = store;
        this.admission = admission;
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
}
