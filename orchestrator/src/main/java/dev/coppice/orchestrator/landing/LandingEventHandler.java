package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.AttemptId;

/** Keeps reviews in step with turns, takes repaired results back into the landing queue, and notes what is to be published. */
public final class LandingEventHandler implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        Tables tables = transaction.tables();
        if (event instanceof TaskEvent.AttemptsEnded ended) {
            for (AttemptId id : ended.attempts()) {
                // What the user did with the result before a reply does not hold for the reply's.
                if (!tables.attempts().get(id).beforeUser().isEmpty()) {
                    tables.reviews().clear(id);
                    tables.tasks().setReviewed(id.task(), false);
                    transaction.taskChanged(id.task());
                }
            }
            BatchTransitions.afterRepair(transaction, ended.task(), false);
        } else if (event instanceof TaskEvent.TaskEnded ended) {
            BatchTransitions.afterRepair(transaction, ended.task(), true);
            if (transaction.task(ended.task()).wantsPublishing()) {
                tables.pendingPullRequests().add(ended.task());
                transaction.queueChanged();
            }
        }
    }
}
