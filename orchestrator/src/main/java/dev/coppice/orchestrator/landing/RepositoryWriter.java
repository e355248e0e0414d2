package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.filesystem.FileTrees;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.git.ListedWorktree;
import dev.coppice.worker.git.checkout.CheckoutBackup;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The changes that a user asks for in their own repository. Git runs no hook for any of them. Blocks. */
final class RepositoryWriter {
    private final Map<String, String> environment;
    private final HostGit git;

    RepositoryWriter(Path root, Map<String, String> environment) {
        if (!Files.isDirectory(root)) {
            throw Refusal.unavailable("the repository " + root + " is gone; put it back first");
        }
        this.environment = environment;
        this.git = HostGit.in(root, environment);
    }

    /** A failed move that has left the user something to look at, which even a cancel must tell of. */
    static final class CheckoutTouched extends IOException {
        CheckoutTouched(String message) {
            super(message);
        }
    }

    HostGit git() {
        return git;
    }

    /** Waits for any git that is moving a branch to this commit. */
    void awaitAdvance(String commit, LandingCancellation cancellation) throws InterruptedException {
        while (ProcessHandle.allProcesses()
                .map(process -> List.of(process.info().arguments().orElse(new String[0])))
                .anyMatch(words ->
                        words.contains(commit) && (words.contains("--ff-only") || words.contains("update-ref")))) {
            cancellation.check();
            Thread.sleep(100);
        }
    }

    Optional<String> tip(String branch) throws IOException {
        return git.ask("show-ref", "--verify", "--hash", "refs/heads/" + branch);
    }

    String requireTip(SavedWork work) throws IOException {
        return tip(work.branch())
                .orElseThrow(() -> Refusal.badInput("the branch " + work.branch()
                        + " is gone; bring it back with: git branch " + work.branch() + " " + work.commit()));
    }

    /** The worktree that has this branch checked out, if any. Refuses while one rebases or bisects it. */
    Optional<Path> checkoutOf(String branch) throws IOException {
        for (ListedWorktree worktree : ListedWorktree.all(git)) {
            if (("refs/heads/" + branch).equals(worktree.ref())) {
                return Optional.of(worktree.folder());
            } else if (worktree.detached() && isBusyWith(worktree.folder(), branch)) {
                throw Refusal.badInput(
                        branch + " is being rebased or bisected in " + worktree.folder() + "; finish that first");
            }
        }
        return Optional.empty();
    }

    private boolean isBusyWith(Path worktree, String branch) throws IOException {
        Optional<Path> own = HostGit.in(worktree, environment)
                .ask("rev-parse", "--absolute-git-dir")
                .map(Path::of);
        for (String note : List.of("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")) {
            if (own.isPresent()
                    && Files.exists(own.get().resolve(note))
                    && Files.readString(own.get().resolve(note))
                            .strip()
                            .replaceFirst("^refs/heads/", "")
                            .equals(branch)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Moves a branch forward, and its checkout with it, or changes nothing. It refuses where that would overwrite any
     * file that is not committed, an ignored one included.
     *
     * @return false if the branch no longer stands at {@code from}
     */
    boolean advance(String branch, String from, String to, LandingCancellation cancellation) throws IOException {
        Optional<Path> checkout = checkoutOf(branch).filter(Files::isDirectory);
        if (!tip(branch).equals(Optional.of(from))) {
            return false;
        }
        try {
            if (checkout.isEmpty()) {
                cancellation.check();
                git.run("update-ref", "-m", "coppice: accept", "refs/heads/" + branch, to, from);
            } else {
                fastForward(checkout.get(), branch, from, to, cancellation);
            }
            return true;
        } catch (CheckoutTouched e) {
            throw e;
        } catch (IOException e) {
            cancellation.check();
            if (!tip(branch).equals(Optional.of(from))) {
                return false;
            }
            throw Refusal.badInput(branch + " is unchanged, as git would not update it (" + said(e)
                    + "); commit, stash or move what is in the way, then accept again");
        }
    }

    /** The files that are changed or new in the checkout of a branch, if it has one. */
    Set<String> uncommittedOn(String branch) throws IOException {
        Optional<Path> checkout = checkoutOf(branch).filter(Files::isDirectory);
        return checkout.isEmpty()
                ? Set.of()
                : git
                        .at(checkout.get())
                        .entries(
                                "status",
                                "--porcelain",
                                "-z",
                                "--no-renames",
                                "--untracked-files=all",
                                "--ignore-submodules=all")
                        .stream()
                        .map(entry -> entry.substring(3))
                        .collect(Collectors.toSet());
    }

    private void fastForward(Path checkout, String branch, String from, String to, LandingCancellation cancellation)
            throws IOException {
        HostGit there = HostGit.in(checkout, environment);
        try (CheckoutBackup backup = CheckoutBackup.take(there, checkout, from, to)) {
            try {
                cancellation.during(() -> there.run(HostGit.fastForward(branch, to)));
            } catch (IOException e) {
                // Git moves the branch last, so only then is the checkout whole.
                if (!tip(branch).equals(Optional.of(to))) {
                    undo(backup, checkout, branch, e, cancellation);
                }
            }
        }
    }

    private static void undo(
            CheckoutBackup backup, Path checkout, String branch, IOException failure, LandingCancellation cancellation)
            throws IOException {
        boolean halfDone;
        try {
            halfDone = backup.restore();
        } catch (IOException e) {
            throw new CheckoutTouched(branch + " has not moved, but git stopped half-way (" + said(failure)
                    + ") and " + checkout + " could not be put back (" + TerminalText.line(e.toString(), 200)
                    + "); `git status` names the files, and `git restore` mends them");
        }
        if (backup.setAside().isPresent()) {
            throw new CheckoutTouched(
                    branch + " is unchanged and your checkout is as it was, since git stopped half-way ("
                            + said(failure) + "); files that a filter wrote or that you saved meanwhile are now in "
                            + backup.setAside().get());
        }
        cancellation.check();
        if (halfDone) {
            throw Refusal.unavailable(
                    branch + " is unchanged and your checkout is as it was, since git failed half-way (" + said(failure)
                            + "); remove the cause, then accept again");
        }
        throw failure;
    }

    private static String said(IOException failure) {
        String words =
                failure instanceof HostGit.Failure failed ? failed.errors() : String.valueOf(failure.getMessage());
        return TerminalText.line(words.replaceFirst("^(error|fatal): ", "").replaceFirst("(?s)Please .*", ""), 400);
    }

    /** Says what the user has added to a worktree, if anything. Ignored files count, since removal would take them. */
    Optional<String> addedWork(Path worktree) throws IOException {
        if (!Files.isDirectory(worktree)) {
            return Optional.empty();
        }
        HostGit there = HostGit.in(worktree, environment);
        if (Files.exists(Path.of(there.run("rev-parse", "--absolute-git-dir"), "locked"))) {
            return Optional.of(worktree + " is locked; run `git worktree unlock` on it first");
        }
        Optional<String> uncommitted = there
                .entries(
                        "status",
                        "--porcelain",
                        "-z",
                        "--ignored",
                        "--untracked-files=normal",
                        "--ignore-submodules=none")
                .stream()
                .findFirst()
                .map(entry -> worktree + " has files that are not committed, such as "
                        + TerminalText.line(entry.substring(3), 80) + "; move or delete them first");
        return uncommitted.isPresent() ? uncommitted : unwatched(worktree, there);
    }

    /** Git's status says nothing of files marked skip-worktree or assume-unchanged, nor of those in an empty submodule. */
    private static Optional<String> unwatched(Path worktree, HostGit there) throws IOException {
        for (String entry : there.entries("ls-files", "-z", "-v", "--stage")) {
            String name = entry.substring(entry.indexOf('\t') + 1);
            boolean hidden = entry.startsWith("160000", 2)
                    ? !FileTrees.children(worktree.resolve(name)).isEmpty()
                    : !entry.startsWith("H") && Files.exists(worktree.resolve(name), LinkOption.NOFOLLOW_LINKS);
            if (hidden) {
                return Optional.of(worktree + " may have changes that git does not look for, in "
                        + TerminalText.line(name, 80) + "; save them, then run `git worktree remove --force` on it");
            }
        }
        return Optional.empty();
    }
}
