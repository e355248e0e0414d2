package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pushes that are under way, at most one for each attempt. */
final class RunningPullRequestPushes {
    private final TaskQueries tasks;
    private final ReviewRecorder reviews;
    private final TaskRepositoryOpener repositories;
    private final TaskRefs refs;
    private final ConfigLoader settings;
    private final PushedBranchRecords branches;
    private final PullRequestOpenerFactory openers;
    private final Map<AttemptId, PullRequestPushRunner> runs = new HashMap<>();

    RunningPullRequestPushes(
            TaskQueries tasks,
            ReviewRecorder reviews,
            TaskRepositoryOpener repositories,
            TaskRefs refs,
            ConfigLoader settings,
            PushedBranchRecords branches,
            PullRequestOpenerFactory openers) {
        this.tasks = tasks;
        this.reviews = reviews;
        this.repositories = repositories;
        this.refs = refs;
        this.settings = settings;
        this.branches = branches;
        this.openers = openers;
    }

    /** Refuses what cannot be pushed, and otherwise reserves the attempt. Blocks. */
    void start(AttemptId id, AcceptRequest options, Executor executor) throws IOException {
        Task task = tasks.task(id.toString());
        Attempt attempt = task.attempt(id);
        String target = target(task, attempt, options.into());
        String tip = repositories.tipToLand(task, attempt);
        PullRequestPushRunner run = new PullRequestPushRunner(
                reviews,
                refs,
                openers,
                ResultToLand.of(
                        tasks, id, tip, target, options, settings.current().author(), true));
        // Under the lock, so that whoever sees it working can cancel it.
        synchronized (runs) {
            run.reserve();
            runs.values().removeIf(earlier -> earlier.ended().isDone());
            runs.put(id, run);
        }
        executor.execute(run);
    }

    /** That of an open pull request, or of an issue's task, need not be a branch here. */
    private String target(Task task, Attempt attempt, @Nullable String into) throws IOException {
        Optional<String> known = branches.of(attempt.id())
                .filter(branch -> branch.followed() != null)
                .map(PushedBranch::target)
                .or(() -> Optional.ofNullable(task.options().issue() == null ? null : task.target(attempt)));
        return into == null && known.isPresent() ? known.get() : repositories.target(task, attempt, into);
    }

    /** Returns what to wait for. */
    List<CompletableFuture<Boolean>> cancel(Predicate<AttemptId> chosen, PullRequestPushRunner.Stop cause) {
        synchronized (runs) {
            return runs.entrySet().stream()
                    .filter(run -> chosen.test(run.getKey()))
                    .map(run -> run.getValue().stop(cause))
                    .toList();
        }
    }
}
