package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.dispatch.Verifier;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.queue.Controls;
import dev.coppice.orchestrator.queue.ReviewBook;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.files.Daemons;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.Work;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lands results: on a local branch, or as a pull request. Those of one repository take turns. */
public final class Landings {
    private static final Logger LOG = LoggerFactory.getLogger(Landings.class);

    private final Parts parts;
    private final Function<TaskJson, Optional<String>> bestDone;
    private final Map<Path, ExecutorService> turns = new ConcurrentHashMap<>();
    private final ExecutorService publisher = oneAtATime();

    /** What landing takes. */
    public record Parts(
            Tasks tasks, ReviewBook book, Controls controls, Settings settings, Keyring keyring, Verifier verifier) {
        UserRepository repository(Task task) {
            return new UserRepository(task.source().repo(), keyring.environment());
        }
    }

    private interface Job {
        ReviewJson run() throws IOException, InterruptedException;
    }

    /** {@code bestDone} picks the attempt that {@code add --pr} publishes. */
    public Landings(Parts parts, Function<TaskJson, Optional<String>> bestDone) {
        this.parts = parts;
        this.bestDone = bestDone;
    }

    /** Clears up after an earlier server, whose accept either moved the target or did not. Blocks. */
    public void start() throws IOException, InterruptedException {
        for (AttemptId id : parts.book().unfinished()) {
            parts.verifier().abandon(id);
            parts.book()
                    .record(
                            id,
                            ReviewJson.of(
                                    ReviewJson.BLOCKED,
                                    "the server stopped before it had finished; run the command again",
                                    null));
        }
        wake();
    }

    /** Looks for pull requests to open. Does not block. */
    public void wake() {
        publisher.execute(() -> parts.book().publications().forEach(this::publish));
    }

    /** Refuses bad input, then returns at once. The attempt's review tells how it goes. */
    public TaskJson accept(String id, AcceptRequest request) throws IOException {
        parts.keyring().handOver(request.environment());
        Strategy strategy = Strategy.parse(request.strategy());
        if (request.pr() && strategy != Strategy.MERGE) {
            throw Refusal.badInput(
                    "a pull request is merged, squashed or rebased where it is reviewed; leave one option out");
        }
        AttemptId attemptId = parts.tasks().attempt(id).id();
        Task seen = parts.tasks().task(id);
        String target = target(seen, request.into());
        if (seen.attempt(attemptId).state().ended()) {
            parts.repository(seen).requireTip(workOf(seen, seen.attempt(attemptId)));
        }
        Task task = parts.book()
                .begin(
                        seen.id(),
                        List.of(attemptId),
                        ReviewJson.of(ReviewJson.WORKING, request.pr() ? "pushing" : "merging", target));
        Attempt attempt = task.attempt(attemptId);
        Job job = () -> request.pr()
                ? new PullRequest(parts, task, attempt, workOf(task, attempt), target).open()
                : new Acceptance(parts, task, attempt, workOf(task, attempt), target, strategy, request.skipCheck())
                        .run();
        turns.computeIfAbsent(task.source().repo(), repo -> oneAtATime()).execute(() -> finish(attemptId, target, job));
        return parts.tasks().get(id);
    }

    /** Has the attempt's agent merge the target into its branch. Blocks. */
    public TaskJson resolve(String id) throws IOException {
        Task task = parts.tasks().task(id);
        Attempt attempt = parts.tasks().attempt(id);
        workOf(task, attempt);
        String target =
                target(task, task.review(attempt).map(ReviewJson::target).orElse(null));
        UserRepository repository = parts.repository(task);
        String tip = repository.tip(target).orElseThrow();
        repository.git().pin(tip);
        if (parts.settings().latest().definition(attempt.contender().agent()).script()) {
            throw Refusal.badInput(
                    "a script cannot be asked to resolve a conflict; give it one that does: coppice reply "
                            + attempt.id() + " 'git merge " + tip + "; ...'");
        }
        String text = target + " has moved on, and your work conflicts with it. Run `git merge " + tip
                + "`, resolve every conflict so that the intent of both sides is kept, and commit the merge. Do not rebase.";
        return parts.controls().reply(id, text, false, Map.of());
    }

    private void publish(long taskId) {
        try {
            Optional<String> best = bestDone.apply(parts.tasks().get(Long.toString(taskId)));
            if (best.isPresent()) {
                AttemptId id = parts.tasks().attempt(best.get()).id();
                Task task = parts.book().begin(taskId, List.of(id), ReviewJson.of(ReviewJson.WORKING, "pushing", null));
                Attempt attempt = task.attempt(id);
                finish(
                        id,
                        task.source().branch(),
                        () -> new PullRequest(parts, task, attempt, workOf(task, attempt), target(task, null)).open());
            }
        } catch (RuntimeException e) {
            LOG.warn("cannot open a pull request for task {}", taskId, e);
        }
        parts.book().published(taskId);
    }

    private void finish(AttemptId id, @Nullable String target, Job job) {
        ReviewJson review;
        try {
            review = job.run();
        } catch (Refusal refusal) {
            review = ReviewJson.of(ReviewJson.BLOCKED, refusal.getMessage(), target);
        } catch (IOException | InterruptedException | RuntimeException e) {
            LOG.warn("cannot land {}", id, e);
            review = ReviewJson.of(ReviewJson.BLOCKED, TerminalText.line(Worker.explain(e), 600), target);
        }
        parts.book().record(id, review);
    }

    private String target(Task task, @Nullable String into) throws IOException {
        String target = into == null ? task.source().branch() : into;
        if (target == null) {
            throw Refusal.badInput("task " + task.id() + " did not start from a branch; name the target with --into");
        }
        if (target.indexOf('\0') >= 0 || parts.repository(task).tip(target).isEmpty()) {
            throw Refusal.badInput(
                    "there is no branch '" + TerminalText.line(target, 80) + "'; name the target with --into");
        }
        return target;
    }

    static Work workOf(Task task, Attempt attempt) {
        return task.work(attempt)
                .orElseThrow(() -> Refusal.badInput(
                        attempt.id() + " has no branch; `coppice show " + attempt.id() + "` says why"));
    }

    private static ExecutorService oneAtATime() {
        return new ThreadPoolExecutor(
                0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), Daemons.named("coppice-landing"));
    }
}
