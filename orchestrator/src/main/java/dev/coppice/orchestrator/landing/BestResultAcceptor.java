package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.TaskOptions;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lands or pushes the best result of a task that has ended, as its {@code --land} or {@code --pr} asks. Blocks. */
record BestResultAcceptor(
        TaskQueries tasks,
        ReviewRecorder reviews,
        PushedBranchRecords branches,
        BatchEnqueuer batches,
        RunningPullRequestPushes pushes,
        Function<TaskJson, ComparisonJson> ranking) {
    private static final Logger LOG = LoggerFactory.getLogger(BestResultAcceptor.class);

    void publish(long taskId) {
        try {
            TaskJson task = tasks.get(Long.toString(taskId));
            // The user may have landed one while the evidence was gathered.
            boolean open = task.results().stream()
                    .noneMatch(attempt ->
                            attempt.review() != null && attempt.review().is(ReviewState.ACCEPTED));
            Optional<AttemptJson> best = open ? toPublish(task) : Optional.empty();
            if (best.isPresent() && publish(tasks.attempt(best.get().id()).id())) {
                return;
            }
        } catch (RuntimeException e) {
            LOG.warn("cannot publish task {}", taskId, e);
        }
        reviews.published(taskId);
    }

    /** Once one attempt has the pull request, no other takes its place. */
    private Optional<AttemptJson> toPublish(TaskJson task) {
        Optional<PushedBranch> followed = branches.followed(Long.parseLong(task.id()));
        return followed.isEmpty()
                ? ranking.apply(task).best()
                : task.named(followed.get().attempt().toString()).stream()
                        .filter(attempt -> attempt.state() == StateName.DONE)
                        .findFirst();
    }

    /**
     * Nobody waits for this, so a refusal goes on the attempt, unless the user is already dealing with that.
     *
     * @return whether the landing queue has taken it, and will announce the task
     */
    private boolean publish(AttemptId id) {
        TaskOptions options = tasks.task(id.toString()).options();
        try {
            if (options.land()) {
                batches.enqueue(
                        List.of(id),
                        new AcceptRequest(
                                null,
                                null,
                                tasks.attempt(id.toString()).turn().commit(),
                                null,
                                null,
                                options.repair(),
                                false,
                                false,
                                false,
                                null),
                        true);
                return true;
            }
            pushes.start(id, LandingService.AS_PULL_REQUEST, Runnable::run);
        } catch (IOException | Refusal e) {
            reviews.begin(id.task(), List.of(id), ReviewJson.blocked(e, null));
        }
        return false;
    }
}
