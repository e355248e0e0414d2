package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskLookup;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.git.HostGit;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Removes what Coppice made: never anything that the user has added to. Blocks. */
public record ResultCleanup(
        TaskLookup tasks,
        ReviewRecorder reviews,
        TaskRepositoryOpener repositories,
        TaskRefs refs,
        DiskReclaimer disk,
        OpenedWorktrees opened) {
    /** Drops an attempt's branch and worktrees, or those of a whole task. If any is refused, none is touched. */
    public TaskJson discard(String id) throws IOException {
        synchronized (opened) {
            return drop(id);
        }
    }

    private TaskJson drop(String id) throws IOException {
        Task seen = tasks.task(id);
        TaskReference named = TaskLookup.reference(id);
        List<AttemptId> ids = seen.attempts(named).stream()
                // Of several attempts, the one that was chosen goes only when it is named.
                .filter(attempt -> seen.attempts(named).size() == 1
                        || (seen.landings(attempt).isEmpty()
                                && !seen.review(attempt).map(ReviewJson::landed).orElse(false)))
                .filter(attempt -> !seen.reviewIs(attempt, ReviewState.DISCARDED))
                .map(Attempt::id)
                .toList();
        Task task = reviews.begin(seen.id(), ids, ReviewJson.of(ReviewState.WORKING, "discarding", null));
        Map<AttemptId, ReviewJson> done = new HashMap<>();
        try {
            Map<AttemptId, List<AttemptBranchState>> branches = new HashMap<>();
            for (AttemptId attempt : ids) {
                branches.put(attempt, removableBranches(task, attempt));
            }
            for (AttemptId attempt : ids) {
                Optional<SavedWork> work = task.work(task.attempt(attempt));
                for (AttemptBranchState branch : branches.getOrDefault(attempt, List.of())) {
                    remove(repositories.writer(task), branch);
                }
                refs.dropWork(task, task.attempt(attempt));
                String undo = work.map(gone -> "; `git branch " + gone.branch() + " "
                                + gone.commit().substring(0, 12) + "` brings it back")
                        .orElse("");
                done.put(attempt, ReviewJson.of(ReviewState.DISCARDED, "discarded " + attempt + undo, null));
            }
        } finally {
            disk.drop(done.keySet());
            ids.forEach(attempt -> reviews.finish(
                    attempt, done.getOrDefault(attempt, task.reviews().get(attempt.number()))));
        }
        refs.sweep();
        return tasks.get(id);
    }

    private List<AttemptBranchState> removableBranches(Task task, AttemptId id) throws IOException {
        Optional<SavedWork> work = task.work(task.attempt(id));
        if (work.isEmpty() || !Files.isDirectory(task.source().repo())) {
            return List.of();
        }
        List<AttemptBranchState> branches =
                AttemptBranchState.of(repositories.writer(task), work.get(), reviews.turns(id));
        for (AttemptBranchState branch : branches) {
            Optional<String> reason = reasonToKeep(repositories.writer(task), branch);
            if (reason.isPresent()) {
                throw Refusal.badInput(id + " is not discarded: " + reason.get());
            }
        }
        return branches;
    }

    private Optional<String> reasonToKeep(RepositoryWriter repository, AttemptBranchState branch) throws IOException {
        if (branch.hasUsersCommits()) {
            return Optional.of(branch.name() + " has commits of yours; delete the branch with git if you mean to");
        }
        Optional<Path> checkout = repository.checkoutOf(branch.name());
        if (checkout.isEmpty()) {
            return Optional.empty();
        }
        return opened.isOurs(checkout.get())
                ? opened.reasonToKeep(repository, checkout.get())
                : Optional.of("its branch is checked out in " + checkout.get() + "; switch to another there first");
    }

    private static void remove(RepositoryWriter repository, AttemptBranchState branch) throws IOException {
        Optional<Path> checkout = repository.checkoutOf(branch.name());
        if (checkout.isPresent()) {
            repository.git().run("worktree", "remove", checkout.get().toString());
        }
        repository.git().run("update-ref", "--no-deref", "-d", "refs/heads/" + branch.name(), branch.tip());
    }

    /** Removes ended attempts' worktrees and homes, opened worktrees of tasks that are dealt with, and the branches of those that have landed. Logs stay. */
    public CleanJson clean() throws IOException {
        synchronized (opened) {
            CleanJson cleaned = closeOpened(disk.reclaimAll());
            List<String> kept = new ArrayList<>(cleaned.kept());
            int branches = 0;
            for (String repo : tasks.repos()) {
                branches += removeLandedBranches(repo, kept);
            }
            refs.sweep();
            return new CleanJson(
                    cleaned.worktrees(),
                    branches,
                    cleaned.freedBytes(),
                    cleaned.diskBytes(),
                    cleaned.freeBytes(),
                    kept.stream().distinct().toList());
        }
    }

    /** Returns how many went, and adds to {@code kept} why others stay. */
    private int removeLandedBranches(String repo, List<String> kept) {
        int removed = 0;
        try {
            for (Task task : withBranches(Path.of(repo))) {
                RepositoryWriter repository = repositories.writer(task);
                for (AttemptBranchState branch :
                        hasLanded(repository, task) ? spentBranches(repository, task) : List.<AttemptBranchState>of()) {
                    Optional<String> reason = reasonToKeep(repository, branch);
                    reason.ifPresent(why -> kept.add("a branch of task " + task.id() + " stays: " + why));
                    if (reason.isEmpty()) {
                        remove(repository, branch);
                        removed++;
                    }
                }
            }
        } catch (IOException | Refusal e) {
            kept.add("the branches in " + repo + " stay: " + TerminalText.line(String.valueOf(e.getMessage()), 300));
        }
        return removed;
    }

    /** Goes by the branches' names, so that a long history costs nothing. Some may be another data folder's. */
    private List<Task> withBranches(Path repo) throws IOException {
        if (!Files.isDirectory(repo)) {
            return List.of();
        }
        List<Long> ids = HostGit.in(repo, repositories.keyring().environment())
                .ask("for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/coppice")
                .orElse("")
                .lines()
                .flatMap(name -> TaskReference.parse(name.replaceFirst("-.*", "")).stream())
                .map(TaskReference::task)
                .distinct()
                .toList();
        return tasks.existing(ids).stream()
                .filter(task -> task.source().repo().equals(repo))
                .toList();
    }

    /** Whether a result was accepted, and no accept has been undone since. */
    private static boolean hasLanded(RepositoryWriter repository, Task task) throws IOException {
        List<ReviewJson> accepted = task.attempts().stream()
                .flatMap(attempt -> task.review(attempt).stream())
                .filter(review -> review.is(ReviewState.ACCEPTED))
                .toList();
        boolean landed = task.group() == TaskStatus.FINISHED && !accepted.isEmpty();
        for (ReviewJson review : accepted) {
            landed = landed
                    && review.commit() != null
                    && repository
                            .git()
                            .ask("merge-base", "--is-ancestor", review.commit(), "refs/heads/" + review.target())
                            .isPresent();
        }
        return landed;
    }

    /** Those that were accepted or have lost. One that the user has tried to land, or has sent for review, is neither. */
    private List<AttemptBranchState> spentBranches(RepositoryWriter repository, Task task) throws IOException {
        List<AttemptBranchState> branches = new ArrayList<>();
        for (Attempt attempt : task.attempts()) {
            Optional<SavedWork> work = task.work(attempt);
            if (work.isPresent() && (task.review(attempt).isEmpty() || task.reviewIs(attempt, ReviewState.ACCEPTED))) {
                branches.addAll(AttemptBranchState.of(repository, work.get(), reviews.turns(attempt.id())));
            }
        }
        return branches;
    }

    private CleanJson closeOpened(CleanJson reclaimed) throws IOException {
        List<String> kept = new ArrayList<>(reclaimed.kept());
        int removed = reclaimed.worktrees();
        long freed = reclaimed.freedBytes();
        for (Path folder : opened.all()) {
            long size = DiskUse.bytes(folder);
            Optional<String> reason = opened.close(folder.toRealPath());
            reason.ifPresent(kept::add);
            removed += reason.isEmpty() ? 1 : 0;
            freed += reason.isEmpty() ? size : 0;
        }
        return new CleanJson(removed, 0, freed, reclaimed.diskBytes(), reclaimed.freeBytes(), kept);
    }
}
