package dev.coppice.orchestrator.task;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a task starts.
 *
 * @param branch the user's branch that the base was taken from, and that the result is meant for
 * @param after the task or attempt whose result is the base
 * @param settled false until {@code after} has ended; {@code base} is that task's own until then
 */
public record Source(
        Path repo,
        String base,
        @Nullable String branch,
        @Nullable Reference after,
        boolean settled) {
    public Source from(String commit) {
        return new Source(repo, commit, branch, after, true);
    }
}
