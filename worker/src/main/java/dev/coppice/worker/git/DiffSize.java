package dev.coppice.worker.git;

import java.io.IOException;
import java.util.List;

/** The totals of a {@link GitDiff}. */
public record DiffSize(int files, long added, long deleted) {

    /** In a partial clone, this fetches the files that it needs. Blocks. */
    public static DiffSize of(HostGit git, String from, String to) throws IOException {
        GitDiff diff = GitDiff.between(git, from, to);
        try {
            return diff.size();
        } catch (IOException maybeMissingObjects) {
            // Only the repository itself knows its remote, and fetches what a diff reads.
            git.run("diff-tree", "-r", "--shortstat", from, to);
            return diff.size();
        }
    }

    DiffSize plus(DiffSize other) {
        return new DiffSize(files + other.files, added + other.added, deleted + other.deleted);
    }

    static DiffSize of(List<GitDiff.LineCount> counts) {
        return new DiffSize(
                counts.size(),
                counts.stream().mapToLong(GitDiff.LineCount::added).sum(),
                counts.stream().mapToLong(GitDiff.LineCount::deleted).sum());
    }
}
