package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.Task;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records what the user does with results. Every call blocks. */
public final class ReviewRecorder {
    private static final Logger LOG = LoggerFactory.getLogger(ReviewRecorder.class);
    private static final Duration STORE_RETRY = Duration.ofSeconds(2);

    private final TaskStore store;

    public ReviewRecorder(TaskStore store) {
        this.store = store;
    }

    /** Reserves ended attempts, so that no reply or second action comes between. Returns the task as it was before. */
    public Task begin(long task, List<AttemptId> ids, ReviewJson working) {
        return store.change(transaction -> {
            Task before = transaction.task(task);
            for (AttemptId id : ids) {
                before.requireIdle(before.attempt(id), "try again");
                transaction.tables().reviews().save(id, working);
            }
            transaction.taskChanged(task);
            return before;
        });
    }

    public void record(AttemptId id, ReviewJson review) {
        store.apply(transaction -> record(transaction, id, review, null, null));
    }

    /** Ends a reservation. A null review takes the record away. */
    void finish(AttemptId id, @Nullable ReviewJson review) {
        persist(transaction -> record(transaction, id, review, null, null));
    }

    /** What has happened in git must not be forgotten, so on a full disk this waits for room. */
    void persist(Consumer<TaskTransaction> change) {
        while (true) {
            try {
                store.apply(change);
                return;
            } catch (RuntimeException e) {
                LOG.error("cannot store what became of a result", e);
                LockSupport.parkNanos(STORE_RETRY.toNanos());
            }
        }
    }

    static void record(
            TaskTransaction transaction,
            AttemptId id,
            @Nullable ReviewJson review,
            @Nullable LandingTarget target,
            @Nullable LandingJson landing) {
        if (target != null) {
            transaction.tables().landings().setTarget(id, target);
        }
        if (landing != null) {
            transaction.tables().landings().addLanding(id, landing);
        }
        if (review == null) {
            transaction.tables().reviews().clear(id);
        } else {
            transaction.tables().reviews().save(id, review);
        }
        if (review != null && review.landed()) {
            transaction.tables().tasks().setReviewed(id.task(), true);
        }
        transaction.taskChanged(id.task());
        transaction.publish(new TaskEvent.Reviewed(id.task()));
    }

    /** Refuses while the attempt runs or lands. */
    public void setTarget(AttemptId id, LandingTarget target) {
        store.apply(transaction -> {
            Task task = transaction.task(id.task());
            task.requireIdle(task.attempt(id), "try again");
            transaction.tables().landings().setTarget(id, target);
            transaction.taskChanged(id.task());
        });
    }

    /** What each turn of an attempt left, oldest first. */
    public List<ResultLineage.TurnCommit> turns(AttemptId id) {
        return store.read(tables -> tables.landings().turns(id));
    }

    /** What an earlier server left half done. */
    public List<AttemptId> unfinished() {
        return store.read(tables -> tables.reviews().in(ReviewState.WORKING));
    }

    /** Tasks that have ended, and are announced once their pull request or landing has been tried. */
    public List<Long> pendingPullRequests() {
        return store.read(tables -> tables.pendingPullRequests().tasks());
    }

    public void published(long id) {
        store.apply(transaction -> {
            transaction.tables().pendingPullRequests().remove(id);
            transaction.publish(new TaskEvent.Published(id));
        });
    }
}
