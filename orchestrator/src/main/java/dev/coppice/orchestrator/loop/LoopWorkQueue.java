package dev.coppice.orchestrator.loop;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.WorkQueue;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Phase;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** The loops that have something to measure. One that measures on this machine takes a slot, so that nothing else uses it meanwhile. */
public final class LoopWorkQueue implements WorkQueue {
    private final Admission admission;

    public LoopWorkQueue(Admission admission) {
        this.admission = admission;
    }

    @Override
    public void refresh(TaskTransaction transaction) {
        for (long id : transaction.tables().loops().due(transaction.now())) {
            Task task = transaction.task(id);
            Loop loop = requireNonNull(task.loop());
            if (task.experimentsHaveEnded()) {
                LoopTransitions.save(transaction, id, loop.in(new AttemptState.Queued()));
            } else {
                LoopTransitions.awaitRound(transaction, task, loop, null);
                transaction.cancel(id, attempt -> true, LoopTransitions.TIME_IS_UP);
            }
        }
    }

    @Override
    public void wake(TaskTransaction transaction, Predicate<WaitCause> causes) {
        for (long id : transaction.tables().loops().in(StateName.WAITING)) {
            Loop loop = loop(transaction.tables(), id);
            if (loop.state() instanceof AttemptState.Waiting waiting && causes.test(waiting.cause())) {
                LoopTransitions.save(transaction, id, loop.in(new AttemptState.Queued()));
            }
        }
    }

    /** Those whose measurements run on workers. */
    @Override
    public List<AttemptId> startWithoutSlot(TaskTransaction transaction, Config config) {
        List<AttemptId> started = new ArrayList<>();
        for (long id : transaction.tables().loops().next(false, true)) {
            Admission.Admitted admitted = admission.decide(transaction, config);
            if (admitted == Admission.Admitted.ALL
                    || (admitted == Admission.Admitted.ONLY_STARTED_TASKS
                            && loop(transaction.tables(), id).startedAt() != null)) {
                start(transaction, shownAs(id));
                started.add(shownAs(id));
            }
        }
        return started;
    }

    @Override
    public Optional<Candidate> next(TaskTransaction transaction, Config config, boolean newTasks) {
        Tables tables = transaction.tables();
        return tables.loops().next(true, newTasks).stream()
                .findFirst()
                .map(id -> new Candidate(
                        shownAs(id),
                        tables.tasks().priority(id),
                        loop(tables, id).startedAt() != null));
    }

    @Override
    public void start(TaskTransaction transaction, AttemptId id) {
        LoopTransitions.save(
                transaction,
                id.task(),
                loop(transaction.tables(), id.task())
                        .in(new AttemptState.Running(Phase.PREPARE, null))
                        .startedBy(transaction.now()));
    }

    @Override
    public List<AttemptId> running(Tables tables) {
        return tables.loops().in(StateName.RUNNING).stream()
                .map(LoopWorkQueue::shownAs)
                .toList();
    }

    @Override
    public int slotsInUse(Tables tables) {
        return tables.loops().runningHere().size();
    }

    @Override
    public Map<AttemptId, String> stopReasons(Tables tables) {
        Map<AttemptId, String> reasons = new HashMap<>();
        running(tables)
                .forEach(id -> Optional.ofNullable(loop(tables, id.task()).stopReason())
                        .ifPresent(reason -> reasons.put(id, reason)));
        return reasons;
    }

    private static Loop loop(Tables tables, long id) {
        return tables.loops().find(id).orElseThrow();
    }

    private static AttemptId shownAs(long task) {
        return new AttemptId(task, 1);
    }
}
