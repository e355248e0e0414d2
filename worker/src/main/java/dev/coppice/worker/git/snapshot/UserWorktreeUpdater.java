package dev.coppice.worker.git.snapshot;

import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ListedWorktree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A worktree that Coppice made for the user, and that moves with its branch while it is clean. */
public final class UserWorktreeUpdater {
    private static final String MARK = "coppice-follows";

    private UserWorktreeUpdater() {}

    public static void mark(HostGit worktree) throws IOException {
        Files.write(markOf(worktree), new byte[0]);
    }

    /** Moves the checkout of {@code ref} and the ref, or neither. No file of the user's is overwritten, not even an ignored one. */
    static boolean advance(HostGit git, String ref, String from, String to) throws IOException {
        List<Path> checkouts = ListedWorktree.all(git).stream()
                .filter(worktree -> ref.equals(worktree.ref()))
                .map(ListedWorktree::folder)
                .toList();
        if (checkouts.size() != 1 || !Files.isDirectory(checkouts.get(0))) {
            return false;
        }
        HostGit there = git.at(checkouts.get(0));
        return Files.exists(markOf(there))
                && there.run("rev-parse", "HEAD").equals(from)
                && there.run("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=none")
                        .isEmpty()
                && there.with("GIT_REFLOG_ACTION", AttemptBranch.REFLOG_MESSAGE)
                        .ask(HostGit.fastForward(ref.substring("refs/heads/".length()), to))
                        .isPresent();
    }

    private static Path markOf(HostGit worktree) throws IOException {
        return Path.of(worktree.run("rev-parse", "--absolute-git-dir"), MARK);
    }
}
