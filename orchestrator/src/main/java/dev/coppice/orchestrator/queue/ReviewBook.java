package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records what the user does with results. Every call blocks. */
public final class ReviewBook {
    private final Ledger ledger;

    public ReviewBook(Ledger ledger) {
        this.ledger = ledger;
    }

    /** Reserves ended attempts, so that no reply or second action comes between. Returns the task as it was before. */
    public Task begin(long task, List<AttemptId> ids, ReviewJson working) {
        return ledger.change(transaction -> {
            Task before = transaction.task(task);
            for (AttemptId id : ids) {
                requireIdle(before, before.attempt(id), "try again");
                transaction.tables().reviews().save(id, working);
            }
            transaction.save(task, List.of());
            return before;
        });
    }

    static void requireIdle(Task task, Attempt attempt, String then) {
        if (!attempt.state().ended()) {
            throw Refusal.badInput(
                    attempt.id() + " is still " + attempt.state().label() + "; wait for it or cancel it, then " + then);
        }
        if (task.awaitsVerdict(attempt)) {
            throw Refusal.badInput(
                    attempt.id() + " is still to be judged; wait for its round or cancel the loop, then " + then);
        }
        if (task.reviewIs(attempt, ReviewJson.WORKING)) {
            throw Refusal.badInput(attempt.id() + " is being accepted or discarded; wait for that, then " + then);
        }
    }

    /** Null takes the record away. */
    public void record(AttemptId id, @Nullable ReviewJson review) {
        ledger.apply(transaction -> {
            if (review == null) {
                transaction.tables().reviews().clear(id);
            } else {
                transaction.tables().reviews().save(id, review);
            }
            if (review != null && review.landed()) {
                transaction.tables().tasks().setReviewed(id.task(), true);
            }
            transaction.save(id.task(), List.of());
            transaction.settleFollowers(id.task());
        });
    }

    /** What an earlier server left half done. */
    public List<AttemptId> unfinished() {
        return ledger.read(tables -> tables.reviews().in(ReviewJson.WORKING));
    }

    /** Tasks that have ended, and are announced once their pull request has been tried. */
    public List<Long> publications() {
        return ledger.read(tables -> tables.reviews().publications());
    }

    public void published(long id) {
        ledger.apply(transaction -> {
            transaction.tables().reviews().removePublication(id);
            // If a reply has come since, its own ending is announced.
            if (transaction.task(id).ended()) {
                transaction.announceEnding(transaction.task(id));
            }
        });
    }
}
