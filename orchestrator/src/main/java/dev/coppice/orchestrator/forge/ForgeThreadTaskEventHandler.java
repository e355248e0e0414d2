package dev.coppice.orchestrator.forge;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.ForgeThreadTable;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.ForgeThread;
import dev.coppice.orchestrator.task.IssueReference;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.orchestrator.task.TaskStatus;

/** Begins to follow a task that is to answer an issue with a pull request, or has one, and notes its cancelled pushes. */
public final class ForgeThreadTaskEventHandler implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.Submitted submitted) {
            TaskOptions options = transaction.task(submitted.task()).options();
            if (options.issue() != null && options.pullRequest()) {
                replaceEarlier(transaction, options.issue(), submitted.task());
                follow(transaction, submitted.task(), options.issue().project());
            }
        } else if (event instanceof TaskEvent.PullRequestOpened opened) {
            follow(transaction, opened.task(), opened.project());
        } else if (event instanceof TaskEvent.CancelRequested request) {
            noteCancel(transaction, request.reference());
        }
    }

    /** One task answers an issue at a time, or each comment there would go to two agents and make two pull requests. */
    private static void replaceEarlier(TaskTransaction transaction, IssueReference issue, long successor) {
        ForgeThreadTable table = transaction.tables().forges();
        for (ForgeThread thread : table.ofIssue(issue.project(), issue.number())) {
            if (thread.open() && thread.ending() == null) {
                requireDealtWith(transaction.task(requireNonNull(thread.task())), issue);
                table.save(thread.endedBy("task " + successor + " has taken its place", true));
            }
        }
    }

    private static void requireDealtWith(Task task, IssueReference issue) {
        for (Attempt attempt : task.attempts()) {
            if (task.reviewIs(attempt, ReviewState.PULL_REQUEST)) {
                throw Refusal.badInput(UserMessage.of(
                        "issue " + issue.number() + " already has a pull request from " + attempt.id()
                                + "; reply to that, or ",
                        MessageTerms.discard(attempt.id().toString()),
                        " first"));
            }
        }
        if (task.group() != TaskStatus.FINISHED) {
            throw Refusal.badInput("issue " + issue.number() + " already has task " + task.id()
                    + "; reply to that, or cancel and discard it first");
        }
    }

    private static void noteCancel(TaskTransaction transaction, TaskReference cancelled) {
        ForgeThreadTable table = transaction.tables().forges();
        table.ofTask(cancelled.task()).ifPresent(thread -> {
            Task task = transaction.task(cancelled.task());
            table.save(thread.handling(task.attempts(cancelled).stream()
                    .filter(attempt -> task.reviewIs(attempt, ReviewState.BLOCKED))
                    .map(ForgeThreadUpdater::cancelledPush)
                    .filter(key -> !thread.handled().contains(key))
                    .toList()));
        });
    }

    private static void follow(TaskTransaction transaction, long task, String project) {
        ForgeThreadTable table = transaction.tables().forges();
        IssueReference issue = transaction.task(task).options().issue();
        ForgeThread thread = table.ofTask(task)
                .orElseGet(() -> ForgeThread.begin(
                        project, issue != null && issue.project().equals(project) ? issue.number() : null, task));
        table.save(thread.open() ? thread : thread.endedBy(null, true).labelled(null));
    }
}
