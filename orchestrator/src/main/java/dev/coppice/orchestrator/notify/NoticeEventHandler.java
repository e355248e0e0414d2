package dev.coppice.orchestrator.notify;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskJsonMapper;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Task;
import org.jspecify.annotations.Nullable;

/** Puts into the outbox what the user should hear of tasks, in the transaction that causes it. */
public final class NoticeEventHandler implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.TaskEnded ended) {
            Task task = transaction.task(ended.task());
            // Otherwise it waits, so that the notification can say what became of the result.
            if (!task.wantsPublishing() && !task.endedInLandingRepair()) {
                announceEnding(transaction, task);
            }
        } else if (event instanceof TaskEvent.Published published) {
            Task task = transaction.task(published.task());
            // If a reply has come since, its own ending is announced.
            if (task.ended()) {
                announceEnding(transaction, task);
            }
        } else if (event instanceof TaskEvent.BatchEnded batch) {
            announce(transaction, "landed", null, batch.report());
        } else if (event instanceof TaskEvent.QueueStopped stopped) {
            QueueDigestBuilder.take(transaction, stopped.reason())
                    .ifPresent(text -> announce(transaction, "digest", null, text));
        } else if (event instanceof TaskEvent.HeldBack held) {
            Task task = held.task() == null ? null : transaction.task(held.task());
            announce(transaction, task == null ? "paused" : "waiting", task, held.reason());
        }
    }

    @Override
    public void beforeCommit(TaskTransaction transaction) {
        QueueDigestBuilder.takeIfDrained(transaction).ifPresent(text -> announce(transaction, "digest", null, text));
    }

    private static void announceEnding(TaskTransaction transaction, Task task) {
        announce(transaction, task.ending().label(), task, null);
        transaction.tables().digest().add(task.id());
    }

    private static void announce(
            TaskTransaction transaction, String event, @Nullable Task task, @Nullable String text) {
        transaction
                .tables()
                .announce(
                        event,
                        task == null ? null : TaskJsonMapper.of(task, null, transaction.now()),
                        text,
                        transaction.now());
        transaction.queueChanged();
    }
}
