package dev.coppice.orchestrator.task;

import org.jspecify.annotations.Nullable;

/**
 * The branch on a remote that an attempt's result went to.
 *
 * @param commit the latest of that branch which the attempt's work is known to hold, or was squashed into
 * @param squashOf the attempt's commit at the last push, if it is pushed squashed
 * @param followed set once it has a pull request on a forge that is polled
 */
public record PushedBranch(
        AttemptId attempt,
        String name,
        String target,
        String commit,
        @Nullable String squashOf,
        @Nullable Followed followed) {

    /** A pull request, in a project as {@link IssueReference} names it. */
    public record Followed(String project, long number, String url) {}

    public PushedBranch at(String other) {
        return new PushedBranch(attempt, name, target, other, squashOf, followed);
    }

    public PushedBranch with(Followed pullRequest) {
        return new PushedBranch(attempt, name, target, commit, squashOf, pullRequest);
    }
}
