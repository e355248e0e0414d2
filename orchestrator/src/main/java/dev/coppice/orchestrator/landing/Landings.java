package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.config.value.RequestText;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskLookup;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.PushedBranch;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.worker.spec.SavedWork;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes requests to land results: on a local branch through the landing queue, or as a pull request. */
public final class Landings {
    private static final Logger LOG = LoggerFactory.getLogger(Landings.class);
    public static final AcceptRequest AS_PULL_REQUEST =
            new AcceptRequest(null, null, null, null, null, null, false, false, true, null);
    private static final Duration LONGEST_CANCEL = Duration.ofSeconds(15);
    private static final int MOST_REPAIRS = 20;
    private static final int MOST_AT_ONCE = 200;

    private final TaskLookup tasks;
    private final ReviewRecorder reviews;
    private final TaskRepositories repositories;
    private final MergeCheck check;
    private final PullRequests pullRequests;
    private final TaskRefs refs;
    private final Settings settings;
    private final LandingQueue queue;
    private final Function<TaskJson, ComparisonJson> ranking;
    private final Map<AttemptId, PullRequestRun> pushes = new HashMap<>();
    private final ExecutorService publisher = LandingQueue.oneAtATime();

    /** {@code ranking} picks the attempt that a race stands for. */
    public Landings(
            TaskStore store,
            ConflictHandover handover,
            MergeCheck check,
            PullRequests pullRequests,
            Function<TaskJson, ComparisonJson> ranking) {
        this.tasks = handover.tasks();
        this.reviews = handover.reviews();
        this.repositories = handover.repositories();
        this.refs = handover.refs();
        this.settings = handover.settings();
        this.check = check;
        this.pullRequests = pullRequests;
        this.ranking = ranking;
        queue = new LandingQueue(store, tasks, repositories, check, handover);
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
        publisher.execute(() -> {
            queue.wake();
            reviews.publications().forEach(this::publish);
        });
    }

    /** Refuses bad input, then returns at once. A race stands for its first. The attempt's review tells how it goes. */
    public TaskJson accept(String id, AcceptRequest options) throws IOException {
        if (options.pr()) {
            requireSound(options, 1);
            push(chosen(id), options, queue.threadOf(tasks.get(id).repo()));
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
                enqueue(ids.stream().map(this::chosen).distinct().toList(), options, false));
    }

    public LandingBatchJson batch(long id) {
        return BatchTransitions.view(queue.get(id));
    }

    /** Oldest first. */
    public List<LandingBatchJson> underWay() {
        return queue.open().stream().map(BatchTransitions::view).toList();
    }

    private void requireSound(AcceptRequest options, int count) {
        repositories.keyring().handOver(options.environment());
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
        Optional.ofNullable(message).ifPresent(text -> RequestText.prompt(text, "the message"));
        LandingRequest.requireCommitId(options.commit());
        LandingRequest.requireCommitId(options.from());
    }

    private AttemptId chosen(String id) {
        TaskJson task = tasks.get(id);
        return tasks.attempt(
                        task.named(id).size() > 1
                                ? ranking.apply(task).toAccept(task.ended()).id()
                                : id)
                .id();
    }

    private LandingBatch enqueue(List<AttemptId> ids, AcceptRequest options, boolean unattended) throws IOException {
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
        task.requireIdle(attempt, "try again");
        String tip = repositories.writer(task).requireTip(workOf(task, attempt));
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

    private void push(AttemptId id, AcceptRequest options, Executor executor) throws IOException {
        Task task = tasks.task(id.toString());
        Attempt attempt = task.attempt(id);
        String target = pullRequestTarget(task, attempt, options.into());
        task.requireIdle(attempt, "try again");
        String tip = repositories.writer(task).requireTip(workOf(task, attempt));
        PullRequestRun run = new PullRequestRun(
                reviews,
                refs,
                pullRequests,
                check,
                LandingRequest.of(
                        tasks, id, tip, target, options, settings.current().author(), true));
        // Under the lock, so that whoever sees it working can cancel it.
        synchronized (pushes) {
            run.reserve();
            pushes.values().removeIf(earlier -> earlier.ended().isDone());
            pushes.put(id, run);
        }
        executor.execute(run);
    }

    /** That of an open pull request, or of an issue's task, need not be a branch here. */
    private String pullRequestTarget(Task task, Attempt attempt, @Nullable String into) throws IOException {
        Optional<String> known = pullRequests
                .branches()
                .of(attempt.id())
                .filter(branch -> branch.followed() != null)
                .map(PushedBranch::target)
                .or(() -> Optional.ofNullable(task.options().issue() == null ? null : task.target(attempt)));
        return into == null && known.isPresent() ? known.get() : repositories.target(task, attempt, into);
    }

    /** Cancels the accepts of a task or an attempt, and waits a while for them to end. */
    public void cancel(String id) {
        TaskReference reference = TaskLookup.reference(id);
        Predicate<AttemptId> chosen = attempt -> attempt.task() == reference.task() && reference.covers(attempt);
        await(chosen, queue.cancel((batch, attempt) -> chosen.test(attempt)));
    }

    /** Whether {@link #cancel} ended it. */
    public static boolean wasCancelled(ReviewJson review) {
        return review.is(ReviewState.BLOCKED) && review.message().equals(LandingCancellation.MESSAGE);
    }

    /** What has landed stays, and a repair that runs goes on as an ordinary turn. */
    public LandingBatchJson cancelBatch(long id) {
        await(attempt -> false, queue.cancel((batch, attempt) -> batch.id() == id));
        return batch(id);
    }

    /** Ends all that runs. The next server goes on with what nobody waits for. */
    public void stop() {
        synchronized (pushes) {
            pushes.values().forEach(PullRequestRun::noteServerStop);
        }
        await(attempt -> true, queue.stop());
    }

    private void await(Predicate<AttemptId> pushesToCancel, List<CompletableFuture<Boolean>> ends) {
        List<PullRequestRun> cancelled;
        synchronized (pushes) {
            cancelled = pushes.entrySet().stream()
                    .filter(run -> pushesToCancel.test(run.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
        }
        cancelled.forEach(PullRequestRun::cancel);
        CompletableFuture.allOf(Stream.concat(ends.stream(), cancelled.stream().map(PullRequestRun::ended))
                        .toArray(CompletableFuture[]::new))
                .completeOnTimeout(
                        null, settings.latest().grace().plus(LONGEST_CANCEL).toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    private void publish(long taskId) {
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
        Optional<PushedBranch> followed = pullRequests.branches().followed(Long.parseLong(task.id()));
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
                enqueue(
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
            push(id, AS_PULL_REQUEST, Runnable::run);
        } catch (IOException | Refusal e) {
            reviews.begin(
                    id.task(), List.of(id), ReviewJson.of(ReviewState.BLOCKED, String.valueOf(e.getMessage()), null));
        }
        return false;
    }

    static SavedWork workOf(Task task, Attempt attempt) {
        return task.work(attempt)
                .orElseThrow(() -> Refusal.badInput(
                        attempt.id() + " has no branch; `coppice show " + attempt.id() + "` says why"));
    }
}
