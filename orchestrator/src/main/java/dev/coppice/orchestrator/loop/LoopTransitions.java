package dev.coppice.orchestrator.loop;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The changes of a loop that involve its attempts too. */
final class LoopTransitions {
    static final String TIME_IS_UP = "the loop's total time is up";

    private LoopTransitions() {}

    static void save(TaskTransaction transaction, long id, Loop loop) {
        transaction.tables().loops().save(id, loop);
        transaction.taskChanged(id);
    }

    /** Whether a reply has left a result whose value is not known. */
    static boolean isUnmeasured(Task task) {
        Attempt result = task.attempts().get(0);
        return result.is(StateName.DONE)
                && requireNonNull(task.loop())
                                .valueAt(task.loopCommit(), task.source().base())
                        == null;
    }

    /** Queues the next round's attempts, and waits for them. */
    static void beginRound(TaskTransaction transaction, long id) {
        Task task = transaction.task(id);
        Loop loop = requireNonNull(task.loop());
        if (loop.stopReason() != null) {
            end(transaction, id, Verdict.of(Ending.CANCELLED, loop.stopReason()), null);
            return;
        }
        List<Attempt> attempts = new ArrayList<>();
        Map<Integer, Experiment> experiments = new TreeMap<>();
        for (ChosenAgentAndModel choice : requireNonNull(task.options().goal()).choices()) {
            int number = task.attempts().size() + attempts.size() + 1;
            attempts.add(Attempt.queued(new AttemptId(id, number), choice, false));
            experiments.put(
                    number,
                    new Experiment(
                            loop.round() + 1, loop.bestCommit(task.source().base()), null, null, null));
        }
        transaction.save(id, attempts);
        awaitRound(transaction, task, loop.with(experiments), task.deadline());
    }

    static void awaitRound(TaskTransaction transaction, Task task, Loop loop, @Nullable Instant until) {
        String round = "round " + loop.round() + " of "
                + requireNonNull(task.options().goal()).rounds();
        save(transaction, task.id(), loop.in(new AttemptState.Waiting(new WaitCause.Round(round, until))));
    }

    /** The first time, the loop's result becomes attempt {@code N.1}. */
    static void end(TaskTransaction transaction, long id, Verdict verdict, @Nullable String output) {
        Task task = transaction.task(id);
        Loop loop = requireNonNull(task.loop());
        Loop ended = loop.in(new AttemptState.Ended(
                verdict.ending(), verdict.reason(), loop.startedAt() == null ? null : Phase.CHECK));
        transaction.tables().loops().save(id, ended);
        if (loop.finished()) {
            transaction.taskChanged(id);
            transaction.publish(new TaskEvent.AttemptsEnded(id, List.of()));
        } else {
            transaction.save(ended.asAttempt(id, requireNonNull(task.options().goal()), output, transaction.now()));
        }
    }
}
