package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.ForgeTable;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.TaskOptions;

/** Begins to follow a task that is to answer an issue with a pull request, or has one. */
public final class ForgeEvents implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.Submitted submitted) {
            TaskOptions options = transaction.task(submitted.task()).options();
            if (options.issue() != null && options.pullRequest()) {
                follow(transaction, submitted.task(), options.issue().project());
            }
        } else if (event instanceof TaskEvent.PullRequestOpened opened) {
            follow(transaction, opened.task(), opened.project());
        }
    }

    private static void follow(TaskTransaction transaction, long task, String project) {
        ForgeTable table = transaction.tables().forges();
        IssueReference issue = transaction.task(task).options().issue();
        ForgeThread thread = table.ofTask(task)
                .orElseGet(() -> ForgeThread.begin(
                        project, issue != null && issue.project().equals(project) ? issue.number() : null, task));
        table.save(thread.open() ? thread : thread.endedBy(null, true).labelled(null));
    }
}
