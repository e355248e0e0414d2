package dev.coppice.orchestrator.forge;

import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.landing.PushedBranchRecords;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread's task, as one poll finds it.
 *
 * @param attempt the one that has the pull request, or else the best
 * @param pushed its branch, once that has a pull request
 * @param busy whether a turn, a push or a landing is under way
 */
record FollowedTask(Task task, Attempt attempt, @Nullable PushedBranch pushed, boolean busy) {
    /** Blocks. */
    static FollowedTask read(TaskStore store, LandingService landings, PushedBranchRecords branches, long id) {
        // Read on both sides of the task, since a turn may end or a push may finish in between.
        boolean publishing = landings.isPublishing(id);
        Task task = store.read(tables -> tables.tasks().get(id));
        boolean busy = publishing
                || landings.isPublishing(id)
                || !task.ended()
                || task.attempts().stream().anyMatch(one -> task.reviewIs(one, ReviewState.WORKING));
        PushedBranch pushed = branches.followed(id).orElse(null);
        return new FollowedTask(task, pushed == null ? best(task) : task.attempt(pushed.attempt()), pushed, busy);
    }

    private static Attempt best(Task task) {
        List<Attempt> kept = task.results().stream()
                .filter(one -> !task.reviewIs(one, ReviewState.DISCARDED))
                .toList();
        return task.best(kept.isEmpty() ? task.results() : kept);
    }

    PushedBranch.@Nullable Followed pullRequest() {
        return pushed == null ? null : pushed.followed();
    }

    boolean reviewIs(ReviewState state) {
        return task.reviewIs(attempt, state);
    }
}
