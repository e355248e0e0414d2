package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;

/** Takes repaired results back into the landing queue. */
public final class RepairedResultRequeuer implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.AttemptsEnded ended) {
            BatchTransitions.afterRepair(transaction, ended.task(), false);
        } else if (event instanceof TaskEvent.TaskEnded ended) {
            BatchTransitions.afterRepair(transaction, ended.task(), true);
        }
    }
}
