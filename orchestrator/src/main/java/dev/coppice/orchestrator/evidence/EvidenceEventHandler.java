package dev.coppice.orchestrator.evidence;

import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Evidence;
import dev.coppice.orchestrator.task.EvidenceStatus.Stage;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import java.util.List;

/** Begins a task's evidence when its attempts have ended, and cuts it short once it is of no use. */
public final class EvidenceEventHandler implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.AttemptsEnded ended) {
            if (callsForEvidence(transaction.task(ended.task()))) {
                EvidenceTransitions.update(
                        transaction, ended.task(), status -> status.restarted(Stage.PLAN, true, status.cancelled()));
            }
        } else if (event instanceof TaskEvent.Reopened reopened) {
            Evidence evidence = transaction.task(reopened.task()).evidence();
            if (!evidence.equals(Evidence.NONE)) {
                EvidenceTransitions.save(
                        transaction,
                        reopened.task(),
                        evidence.ranked(List.of(), "").with(evidence.status().restarted(Stage.IDLE, false, false)));
            }
        } else if (event instanceof TaskEvent.CancelRequested request) {
            Task task = transaction.task(request.reference().task());
            if (task.attempts(request.reference()).size() == task.attempts().size()) {
                cancel(transaction, task);
            }
        } else if (event instanceof TaskEvent.Reviewed reviewed) {
            Task task = transaction.task(reviewed.task());
            boolean decided = task.attempts().stream().anyMatch(attempt -> task.reviewIs(attempt, ReviewState.ACCEPTED))
                    || task.attempts().stream()
                            .allMatch(attempt -> task.work(attempt).isEmpty());
            if (decided && task.attemptsHaveEnded()) {
                cancel(transaction, task);
            } else if (task.evidence().status().stage() == Stage.IDLE
                    && task.evidence().order().stream()
                            .limit(1)
                            .anyMatch(first -> task.reviewIs(
                                    task.attempt(new AttemptId(task.id(), first)), ReviewState.DISCARDED))) {
                EvidenceTransitions.update(
                        transaction, task.id(), status -> status.restarted(Stage.PLAN, false, status.cancelled()));
            }
        }
    }

    /** A loop is judged by its metric. */
    private static boolean callsForEvidence(Task task) {
        TaskOptions options = task.options();
        boolean examined = options.request().check() != null || options.reviewer() != null;
        return options.goal() == null
                && task.attemptsHaveEnded()
                && task.attempts().stream()
                        .anyMatch(attempt -> task.work(attempt).isPresent()
                                && (task.attempts().size() > 1 || (examined && attempt.is(StateName.DONE))));
    }

    /** The results are still ranked, on what is known. */
    private static void cancel(TaskTransaction transaction, Task task) {
        boolean underWay = task.evidence().status().stage() != Stage.IDLE;
        if (task.options().goal() == null && (underWay || !task.attemptsHaveEnded())) {
            EvidenceTransitions.update(
                    transaction,
                    task.id(),
                    status -> status.restarted(underWay ? Stage.PLAN : Stage.IDLE, status.awaited(), true));
        }
    }
}
