package dev.coppice.orchestrator.submit;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.queue.EvidenceJsonMapper;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.spec.SavedWork;
import java.util.List;
import java.util.Optional;

/** Starts a task that was queued {@code --after} another from that one's result, or cancels it, once that is known. */
public final class DependentTaskHandler implements TaskEventHandler {
    @Override
    public void handle(TaskEvent event, TaskTransaction transaction) {
        if (event instanceof TaskEvent.Submitted submitted) {
            settle(transaction, transaction.task(submitted.task()));
        } else if (event instanceof TaskEvent.Reopened reopened) {
            settle(transaction, transaction.task(reopened.task()));
        } else if (event instanceof TaskEvent.AttemptsEnded ended) {
            settleFollowers(transaction, ended.task());
        } else if (event instanceof TaskEvent.Ranked ranked) {
            settleFollowers(transaction, ranked.task());
        } else if (event instanceof TaskEvent.Reviewed reviewed) {
            settleFollowers(transaction, reviewed.task());
        }
    }

    private static void settleFollowers(TaskTransaction transaction, long leader) {
        transaction.tables().tasks().followers(leader).forEach(follower -> settle(transaction, follower));
    }

    private static void settle(TaskTransaction transaction, Task follower) {
        if (follower.source().settled()) {
            return;
        }
        TaskReference after = requireNonNull(follower.source().after());
        Task leader = transaction.task(after.task());
        List<Attempt> awaited = after.attempt() == null ? leader.results() : leader.attempts(after);
        if (!awaited.stream().allMatch(Attempt::ended)
                || leader.evidence().status().awaited()) {
            return;
        }
        List<Attempt> kept = awaited.stream()
                .filter(attempt -> !leader.reviewIs(attempt, ReviewState.DISCARDED))
                .toList();
        if (kept.isEmpty()) {
            cancel(transaction, follower, "was discarded");
            return;
        }
        Optional<Attempt> chosen = kept.stream()
                .filter(attempt ->
                        leader.review(attempt).filter(ReviewJson::landed).isPresent())
                .findFirst();
        Attempt best = chosen.orElseGet(() -> leader.best(kept));
        SavedWork work = best.findings().work();
        if ((chosen.isPresent() || best.is(StateName.DONE)) && work != null) {
            transaction.tables().tasks().settle(follower.id(), work.commit());
            EvidenceJson evidence = EvidenceJsonMapper.of(leader, best);
            if (chosen.isEmpty() && evidence != null && evidence.needsTestEdits()) {
                transaction.warn(follower, "it builds on " + best.id() + ", which " + EvidenceJson.NEEDS_TEST_EDITS);
            }
            transaction.taskChanged(follower.id());
        } else if (kept.stream().allMatch(attempt -> attempt.plan().isEmpty())) {
            cancel(transaction, follower, "ended as " + best.state().name());
        }
    }

    private static void cancel(TaskTransaction transaction, Task follower, String what) {
        if (!follower.ended()) {
            transaction.cancel(
                    new TaskReference(follower.id(), null),
                    "it was to start from the result of " + follower.source().after() + ", which " + what);
        }
    }
}
