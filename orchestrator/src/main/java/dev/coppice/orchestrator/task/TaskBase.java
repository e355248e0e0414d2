package dev.coppice.orchestrator.task;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a task starts.
 *
 * @param branch the user's branch that the base was taken from, and that the result is meant for
 * @param after the task or attempt whose result is the base
 * @param settled false until {@code after} has ended; {@code base} is that task's own until then
 * @param dirty whether the base may be a snapshot of uncommitted work
 */
public record TaskBase(
        Path repo,
        String base,
        @Nullable String branch,
        @Nullable TaskReference after,
        boolean settled,
        boolean dirty) {
    /** Where a forge's branches are fetched to. A task that starts from one is meant for the branch of that name. */
    public static final String FETCHED = "refs/coppice/remote/";

    /** The source of a task that follows the one with this source. */
    public TaskBase followedAs(@Nullable TaskReference reference) {
        return new TaskBase(repo, base, branch, reference, false, false);
    }
}
