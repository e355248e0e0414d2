package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import java.util.List;
import java.util.Optional;

/** Remembers the remote branches that attempts were pushed to, and their pull requests. Blocks. */
public record PushedBranchRecords(TaskStore store) {
    public Optional<PushedBranch> of(AttemptId id) {
        return ofTask(id.task()).stream()
                .filter(branch -> branch.attempt().equals(id))
                .findFirst();
    }

    /** The first of a task's that has a pull request which is followed. */
    public Optional<PushedBranch> followed(long task) {
        return ofTask(task).stream().filter(branch -> branch.followed() != null).findFirst();
    }

    private List<PushedBranch> ofTask(long task) {
        return store.read(tables -> tables.pushes().of(task));
    }

    void save(PushedBranch branch) {
        store.apply(transaction -> {
            transaction.tables().pushes().save(branch);
            if (branch.followed() != null) {
                transaction.publish(new TaskEvent.PullRequestOpened(
                        branch.attempt().task(), branch.followed().project()));
            }
        });
    }

    /** Its pull request is over, or no longer followed, and with that the task is dealt with. */
    public static void close(TaskTransaction transaction, PushedBranch branch, String how) {
        Task task = transaction.task(branch.attempt().task());
        String url = requireNonNull(branch.followed()).url();
        transaction.tables().pushes().remove(branch.attempt());
        ReviewJson review = new ReviewJson(
                ReviewState.PULL_REQUEST, how + ": " + url, null, branch.target(), null, List.of(), null, url);
        // What the user has done with it here says more.
        if (task.review(task.attempt(branch.attempt()))
                .filter(ReviewJson::decided)
                .isEmpty()) {
            ReviewRecorder.record(transaction, branch.attempt(), review, null, null);
        }
    }
}
