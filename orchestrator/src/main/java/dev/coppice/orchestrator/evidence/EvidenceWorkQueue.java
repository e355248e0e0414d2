package dev.coppice.orchestrator.evidence;

import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.WorkQueue;
import dev.coppice.orchestrator.store.EvidenceTables.Open;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.EvidenceStatus.Stage;
import dev.coppice.orchestrator.task.WaitCause;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The tasks whose evidence has a step to come. Each run of the check takes a slot that no attempt wants. */
public final class EvidenceWorkQueue implements WorkQueue {
    private final Admission admission;

    public EvidenceWorkQueue(Admission admission) {
        this.admission = admission;
    }

    /** A reviewer that has begun is bounded by its budget instead. */
    @Override
    public void refresh(TaskTransaction transaction) {
        transaction.tables().evidence().open().stream()
                .filter(open -> open.until() != null
                        && !open.until().isAfter(transaction.now())
                        && !(open.running() && open.stage() == Stage.REVIEW))
                .forEach(open -> EvidenceTransitions.release(transaction, open.task()));
    }

    @Override
    public void wake(TaskTransaction transaction, Predicate<WaitCause> causes) {
        // Evidence never waits for a key: that run is unknown instead.
    }

    /** Planning, which runs only git, and the steps that run on workers. */
    @Override
    public List<AttemptId> startWithoutSlot(TaskTransaction transaction, Config config) {
        List<AttemptId> ids = waiting(transaction.tables())
                .filter(open -> open.stage() == Stage.PLAN
                        || (open.pool() != null
                                && admission.decide(transaction, config) != Admission.Admitted.NOTHING
                                && (open.stage() == Stage.REVIEW
                                        || !transaction
                                                .tables()
                                                .attempts()
                                                .queuedByPool()
                                                .containsKey(open.pool()))))
                .map(open -> AttemptId.ofTask(open.task()))
                .toList();
        ids.forEach(id -> start(transaction, id));
        return ids;
    }

    @Override
    public Optional<Candidate> next(TaskTransaction transaction, Config config, boolean newTasks) {
        return waiting(transaction.tables())
                .filter(EvidenceWorkQueue::needsSlot)
                .min(Comparator.comparing(Open::stage))
                .map(open -> new Candidate(
                        AttemptId.ofTask(open.task()),
                        open.stage() == Stage.REVIEW ? open.priority() : Integer.MIN_VALUE,
                        true));
    }

    private static Stream<Open> waiting(Tables tables) {
        return tables.evidence().open().stream().filter(open -> !open.running());
    }

    private static boolean needsSlot(Open open) {
        return open.pool() == null && open.stage() != Stage.PLAN;
    }

    @Override
    public void start(TaskTransaction transaction, AttemptId id) {
        EvidenceTransitions.update(transaction, id.task(), status -> status.running(true));
    }

    @Override
    public List<AttemptId> running(Tables tables) {
        return tables.evidence().open().stream()
                .filter(Open::running)
                .map(open -> AttemptId.ofTask(open.task()))
                .toList();
    }

    @Override
    public int slotsInUse(Tables tables) {
        return (int) tables.evidence().open().stream()
                .filter(open -> open.running() && needsSlot(open))
                .count();
    }

    @Override
    public Map<AttemptId, String> stopReasons(Tables tables) {
        return running(tables).stream()
                .filter(id -> tables.tasks().get(id.task()).evidence().status().runsForEarlierRound())
                .collect(Collectors.toMap(id -> id, id -> "it is no longer needed"));
    }
}
