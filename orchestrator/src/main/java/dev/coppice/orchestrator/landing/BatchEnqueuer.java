package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Queues accepted results as one batch, each after the result that it builds on. Blocks. */
record BatchEnqueuer(TaskQueries tasks, TaskRepositoryOpener repositories, LandingQueue queue) {

    LandingBatch enqueue(List<AttemptId> ids, AcceptRequest options, boolean unattended) throws IOException {
        Path repo = tasks.task(ids.get(0).toString()).source().repo();
        List<LandingBatch.Entry> entries = new ArrayList<>();
        for (AttemptId id : ids) {
            addAfterLeader(id, ids, options, entries);
            if (!tasks.task(id.toString()).source().repo().equals(repo)) {
                throw Refusal.badInput(
                        ids.get(0) + " and " + id + " belong to different repositories; accept those of one at a time");
            }
        }
        return queue.add(repo.toString(), options.pinned(options.commit(), options.from()), unattended, entries);
    }

    private void addAfterLeader(
            AttemptId id, List<AttemptId> all, AcceptRequest options, List<LandingBatch.Entry> entries)
            throws IOException {
        if (entries.stream().anyMatch(entry -> entry.attempt().equals(id))) {
            return;
        }
        AttemptId leader = tasks.lineage(id.toString()).followed().stream()
                .flatMap(followed -> all.stream().filter(other -> other.task() == followed.task()))
                .reduce((earlier, later) -> later)
                .orElse(null);
        if (leader != null) {
            addAfterLeader(leader, all, options, entries);
        }
        Task task = tasks.task(id.toString());
        Attempt attempt = task.attempt(id);
        String target = repositories.target(task, attempt, options.into());
        String tip = repositories.tipToLand(task, attempt);
        entries.add(new LandingBatch.Entry(
                id,
                target,
                tip,
                attempt.turn().number(),
                leader,
                LandingBatch.Stage.WAITING,
                0,
                null,
                BatchTransitions.waiting(target)));
    }
}
