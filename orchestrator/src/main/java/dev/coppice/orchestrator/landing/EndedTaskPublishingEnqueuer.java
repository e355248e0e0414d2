package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;

/** Notes each ended task whose result is to be published without the user's asking again. */
public final class EndedTaskPublishingEnqueuer implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.TaskEnded ended
                && transaction.task(ended.task()).wantsPublishing()) {
            transaction.tables().pendingPullRequests().add(ended.task());
            transaction.queueChanged();
        }
    }
}
