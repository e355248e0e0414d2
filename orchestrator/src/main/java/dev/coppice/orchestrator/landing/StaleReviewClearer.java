package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.AttemptId;

/** Forgets what the user did with a result once a reply has ended, since that does not hold for the reply's. */
public final class StaleReviewClearer implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        Tables tables = transaction.tables();
        if (event instanceof TaskEvent.AttemptsEnded ended) {
            for (AttemptId id : ended.attempts()) {
                if (!tables.attempts().get(id).beforeUser().isEmpty()) {
                    tables.reviews().clear(id);
                    tables.tasks().setReviewed(id.task(), false);
                    transaction.taskChanged(id.task());
                }
            }
        }
    }
}
