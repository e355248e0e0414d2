package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.CleanJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.worker.limits.DiskUse;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Does {@code coppice clean}: removes ended attempts' worktrees and homes, opened worktrees of tasks that are dealt with, and the
 * branches of those that have landed. Logs stay. Blocks.
 */
public record CleanupService(
        TaskQueries tasks,
        ReviewRecorder reviews,
        TaskRepositoryOpener repositories,
        TaskRefs refs,
        DiskReclaimer disk,
        OpenedWorktrees opened) {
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
                ResultBranchRemover remover = new ResultBranchRemover(repository, opened);
                for (AttemptBranchState branch :
                        hasLanded(repository, task) ? spentBranches(repository, task) : List.<AttemptBranchState>of()) {
                    Optional<String> reason = remover.reasonToKeep(branch);
                    reason.ifPresent(why -> kept.add("a branch of task " + task.id() + " stays: " + why));
                    if (reason.isEmpty()) {
                        remover.remove(branch);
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
        List<Long> ids = repositories
                .git(repo)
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
