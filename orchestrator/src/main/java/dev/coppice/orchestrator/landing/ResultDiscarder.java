package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Does {@code coppice discard}. Blocks. */
public record ResultDiscarder(
        TaskQueries tasks,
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
        TaskReference named = TaskQueries.reference(id);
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
                    new ResultBranchRemover(repositories.writer(task), opened).remove(branch);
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
            Optional<String> reason = new ResultBranchRemover(repositories.writer(task), opened).reasonToKeep(branch);
            if (reason.isPresent()) {
                throw Refusal.badInput(id + " is not discarded: " + reason.get());
            }
        }
        return branches;
    }
}
