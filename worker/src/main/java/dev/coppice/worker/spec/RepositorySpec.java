package dev.coppice.worker.spec;

import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a turn starts and where its result goes.
 *
 * @param base the task's base commit
 * @param baseBranch the name under which the sandbox shows the base, until a reply finds that branch moved on
 * @param start the commit that this turn builds on: the base, or the tip of the attempt's branch
 * @param branch the attempt's branch, or the name wanted for it
 * @param branchExists whether an earlier turn made {@code branch}, which then points at {@code start}
 * @param message of the commit that saves uncommitted work
 * @param include ignored files to copy from the user's checkout, relative to {@code root}
 * @param refs what else the sandbox is given: patterns of refs that the user lists, and ids of commits
 */
public record RepositorySpec(
        Path root,
        String base,
        @Nullable String baseBranch,
        String start,
        String branch,
        boolean branchExists,
        String message,
        CommitAuthor author,
        List<String> include,
        List<String> refs) {
    public RepositorySpec including(Collection<String> more) {
        return with(Stream.concat(include.stream(), more.stream()).distinct().toList(), refs);
    }

    public RepositorySpec showing(List<String> commits) {
        return with(include, Stream.concat(refs.stream(), commits.stream()).toList());
    }

    /** For importing commits beside the branch: a result at {@code start} then counts as no change, and moves nothing. */
    public RepositorySpec withoutBranch() {
        return new RepositorySpec(root, start, baseBranch, start, branch, false, message, author, List.of(), List.of());
    }

    RepositorySpec at(String savedBranch, String commit) {
        return new RepositorySpec(root, base, baseBranch, commit, savedBranch, true, message, author, include, refs);
    }

    private RepositorySpec with(List<String> files, List<String> shown) {
        return new RepositorySpec(root, base, baseBranch, start, branch, branchExists, message, author, files, shown);
    }
}
