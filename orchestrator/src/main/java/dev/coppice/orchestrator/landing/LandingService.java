package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.TaskReference;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;

/** Takes requests to land results: on a local branch through the landing queue, or as a pull request. */
public final class LandingService {
    public static final AcceptRequest AS_PULL_REQUEST =
            new AcceptRequest(null, null, null, null, null, null, false, false, true, null);
    private static final Duration LONGEST_CANCEL = Duration.ofSeconds(15);
    private static final int MOST_REPAIRS = 20;
    private static final int MOST_AT_ONCE = 200;

    private final TaskQueries tasks;
    private final ReviewRecorder reviews;
    private final UserEnvironment user;
    private final MergeCheckRunner check;
    private final ConfigLoader settings;
    private final LandingQueue queue;
    private final BatchEnqueuer batches;
    private final RunningPullRequestPushes pushes;
    private final BestResultAcceptor publisher;
    private final Function<TaskJson, ComparisonJson> ranking;
    private final ExecutorService background = LandingQueue.oneAtATime();

    /** {@code ranking} picks the attempt that a race stands for. */
    public LandingService(
            TaskStore store,
            TaskQueries tasks,
            TaskRefs refs,
            UserEnvironment user,
            ConfigLoader settings,
            AgentMergeRequester handover,
            MergeCheckRunner check,
            PushedBranchRecords branches,
            PullRequestOpenerFactory openers,
            Function<TaskJson, ComparisonJson> ranking) {
        this.tasks = tasks;
        this.reviews = new ReviewRecorder(store);
        this.user = user;
        this.settings = settings;
        this.check = check;
        this.ranking = ranking;
        TaskRepositoryOpener repositories = new TaskRepositoryOpener(user);
        queue = new LandingQueue(store, tasks, repositories, refs, settings, check, handover);
        batches = new BatchEnqueuer(tasks, repositories, queue);
        pushes = new RunningPullRequestPushes(tasks, reviews, repositories, refs, settings, branches, openers);
        publisher = new BestResultAcceptor(tasks, reviews, branches, batches, pushes, ranking);
    }

    /** Takes up an earlier server's queue. A push or a discard of its own either took place or did not. Blocks. */
    public void start() throws IOException, InterruptedException {
        queue.recover();
        List<LandingBatch> open = queue.open();
        for (AttemptId id : reviews.unfinished()) {
            if (open.stream()
                    .noneMatch(batch -> batch.entry(id)
                            .filter(entry -> entry.is(LandingBatch.Stage.WAITING))
                            .isPresent())) {
                check.abandon(id);
                reviews.record(
                        id,
                        ReviewJson.of(
                                ReviewState.BLOCKED,
                                "the server stopped before it had finished; look at `git status`, then run the command again",
                                null));
            }
        }
        wake();
    }

    /** Looks for results to land or to publish. Does not block. */
    public void wake() {
        background.execute(() -> {
            queue.wake();
            reviews.pendingPullRequests().forEach(publisher::publish);
        });
    }

    /** Refuses bad input, then returns at once. A task stands for its top-ranked attempt. The attempt's review tells how it goes. */
    public TaskJson accept(String id, AcceptRequest options) throws IOException {
        if (options.pr()) {
            requireSound(options, 1);
            pushes.start(chosen(id), options, queue.threadOf(tasks.get(id).repo()));
        } else {
            acceptAll(List.of(id), options);
        }
        return tasks.get(id);
    }

    /** Queues all of them or none. */
    public LandingBatchJson acceptAll(List<String> ids, AcceptRequest options) throws IOException {
        if (options.pr() || ids.isEmpty() || ids.size() > MOST_AT_ONCE) {
            throw Refusal.badInput(
                    options.pr()
                            ? "open one pull request at a time"
                            : "name between 1 and " + MOST_AT_ONCE + " results to land");
        }
        requireSound(options, ids.size());
        return BatchTransitions.view(
                batches.enqueue(ids.stream().map(this::chosen).distinct().toList(), options, false));
    }

    /** Whether a pull request is still to be opened or updated for the task. Blocks. */
    public boolean isPublishing(long task) {
        return reviews.pendingPullRequests().contains(task);
    }

    public LandingBatchJson batch(long id) {
        return BatchTransitions.view(queue.get(id));
    }

    /** Oldest first. */
    public List<LandingBatchJson> underWay() {
        return queue.open().stream().map(BatchTransitions::view).toList();
    }

    private void requireSound(AcceptRequest options, int count) {
        user.handOver(options.environment());
        MergeStrategy strategy = MergeStrategy.parse(options.strategy());
        String message = options.message();
        if (options.pr() && (strategy == MergeStrategy.REBASE || options.mostRepairs() != 0)) {
            throw Refusal.badInput("a pull request is rebased or repaired where it is reviewed; leave one option out");
        } else if (count > 1 && (message != null || options.commit() != null || options.from() != null)) {
            throw Refusal.badInput("a message and a commit are for one result; accept that one alone");
        } else if (message != null && strategy == MergeStrategy.REBASE) {
            throw Refusal.badInput("a rebase keeps each commit's own message; squash or merge instead");
        } else if (options.mostRepairs() < 0 || options.mostRepairs() > MOST_REPAIRS) {
            throw Refusal.badInput("a result can be repaired between 0 and " + MOST_REPAIRS + " times");
        }
        Optional.ofNullable(message).ifPresent(text -> RequestTextRules.prompt(text, "the message"));
        ResultToLand.requireCommitId(options.commit());
        ResultToLand.requireCommitId(options.from());
    }

    private AttemptId chosen(String id) {
        TaskJson task = tasks.get(id);
        return tasks.attempt(
                        task.named(id).size() > 1
                                ? ranking.apply(task).toAccept(task.ended()).id()
                                : id)
                .id();
    }

    /** Cancels the accepts of a task or an attempt, and waits a while for them to end. */
    public void cancel(String id) {
        TaskReference reference = TaskQueries.reference(id);
        await(
                pushes.cancel(reference::covers, PullRequestPushRunner.Stop.CANCEL),
                queue.cancel((batch, attempt) -> reference.covers(attempt)));
    }

    /** What has landed stays, and a repair that runs goes on as an ordinary turn. */
    public LandingBatchJson cancelBatch(long id) {
        await(List.of(), queue.cancel((batch, attempt) -> batch.id() == id));
        return batch(id);
    }

    /** Ends all that runs. The next server goes on with what nobody waits for. */
    public void stop() {
        await(pushes.cancel(attempt -> true, PullRequestPushRunner.Stop.SHUTDOWN), queue.stop());
    }

    private void await(List<CompletableFuture<Boolean>> pushEnds, List<CompletableFuture<Boolean>> batchEnds) {
        CompletableFuture.allOf(
                        Stream.concat(pushEnds.stream(), batchEnds.stream()).toArray(CompletableFuture[]::new))
                .completeOnTimeout(
                        null, settings.latest().grace().plus(LONGEST_CANCEL).toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }
}
