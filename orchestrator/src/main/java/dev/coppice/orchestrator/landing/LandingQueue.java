package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingBatch;
import dev.coppice.orchestrator.task.LandingBatch.Entry;
import dev.coppice.orchestrator.task.LandingBatch.Stage;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.threads.DaemonThreads;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works through the stored batches, one at a time in each repository, and goes on where an earlier server was. */
public final class LandingQueue {
    private static final Logger LOG = LoggerFactory.getLogger(LandingQueue.class);

    private final TaskStore store;
    private final TaskQueries tasks;
    private final TaskRepositoryOpener repositories;
    private final TaskRefs refs;
    private final ConfigLoader settings;
    private final MergeCheckRunner check;
    private final AgentMergeRequester handover;
    private final ReviewRecorder reviews;
    private final Map<String, ExecutorService> threads = new ConcurrentHashMap<>();
    private final Set<String> woken = ConcurrentHashMap.newKeySet();
    private final Map<Long, Run> runs = new HashMap<>();
    /** In memory, since a cancel must work on a full disk. */
    private final Set<EntryId> cancelled = new HashSet<>();

    private boolean stopped;

    private record EntryId(long batch, AttemptId attempt) {}

    private record Run(LandingCancellation cancellation, CompletableFuture<Boolean> ended) {}

    public LandingQueue(
            TaskStore store,
            TaskQueries tasks,
            TaskRepositoryOpener repositories,
            TaskRefs refs,
            ConfigLoader settings,
            MergeCheckRunner check,
            AgentMergeRequester handover) {
        this.store = store;
        this.tasks = tasks;
        this.repositories = repositories;
        this.refs = refs;
        this.settings = settings;
        this.check = check;
        this.handover = handover;
        reviews = new ReviewRecorder(store);
    }

    /** Whatever changes this repository takes its turn here. */
    Executor threadOf(String repo) {
        return threads.computeIfAbsent(repo, same -> oneAtATime());
    }

    static ExecutorService oneAtATime() {
        return new ThreadPoolExecutor(
                0, 1, 1, TimeUnit.MINUTES, new LinkedBlockingQueue<>(), DaemonThreads.named("coppice-landing"));
    }

    List<LandingBatch> open() {
        return store.read(tables -> tables.batches().open());
    }

    LandingBatch get(long id) {
        return store.read(tables -> tables.batches().find(id))
                .orElseThrow(() -> Refusal.notFound("there is no landing " + id));
    }

    LandingBatch add(String repo, AcceptRequest options, boolean unattended, List<Entry> entries) {
        LandingBatch batch =
                store.change(transaction -> BatchTransitions.open(transaction, repo, options, unattended, entries));
        wake();
        return batch;
    }

    /** Takes up what an earlier server left. Blocks. */
    void recover() throws IOException, InterruptedException {
        for (LandingBatch batch : open()) {
            for (Entry entry : batch.in(Stage.WAITING)) {
                check.abandon(entry.attempt());
            }
            for (Entry entry : batch.in(Stage.REPAIRING)) {
                if (tasks.attempt(entry.attempt().toString()).turn().number() == entry.turn()) {
                    move(batch, entry, Stage.TO_REPAIR, entry.review());
                }
            }
        }
    }

    /** Blocks only to read the queue. */
    void wake() {
        for (String repo : open().stream().map(LandingBatch::repo).toList()) {
            if (woken.add(repo)) {
                threadOf(repo).execute(() -> drain(repo));
            }
        }
    }

    private void drain(String repo) {
        woken.remove(repo);
        try {
            boolean more = true;
            while (more) {
                more = open().stream()
                        .filter(batch -> batch.repo().equals(repo))
                        .anyMatch(this::step);
            }
        } catch (RuntimeException e) {
            LOG.error("cannot read the landing queue", e);
        }
    }

    /** Says whether there was anything to do. */
    private boolean step(LandingBatch batch) {
        Run run = new Run(new LandingCancellation(), new CompletableFuture<>());
        synchronized (this) {
            if (stopped) {
                return false;
            }
            runs.put(batch.id(), run);
        }
        try {
            return endCancelled(batch) || land(batch, run.cancellation()) || repair(batch);
        } finally {
            endCancelled(get(batch.id()));
            synchronized (this) {
                runs.remove(batch.id());
            }
            run.ended().complete(true);
            // A cancel may have come just before the run was gone.
            endCancelled(get(batch.id()));
        }
    }

    private boolean land(LandingBatch batch, LandingCancellation cancellation) {
        List<Entry> ready = BatchLandingRunner.ready(batch);
        if (ready.isEmpty()) {
            return false;
        }
        String target = ready.get(0).target();
        try {
            finishEarlierAdvance(batch, cancellation);
            new BatchLandingRunner(
                            store,
                            tasks,
                            repositories,
                            check,
                            settings.current().author(),
                            batch.id(),
                            target,
                            cancellation)
                    .run();
        } catch (IOException | InterruptedException | RuntimeException e) {
            // After a cancel, the rest of the batch is stacked again.
            if (cancellation.stopRequest().isEmpty() || e instanceof RepositoryWriter.CheckoutTouched) {
                ReviewJson review = cancellation.explain(e, target);
                BatchLandingRunner.ready(get(batch.id())).stream()
                        .filter(entry -> entry.target().equals(target))
                        .forEach(entry -> move(batch, entry, Stage.ENDED, review));
            }
        }
        refs.sweep();
        return true;
    }

    /** Git finishes moving a target though the server that started it has died. */
    private void finishEarlierAdvance(LandingBatch batch, LandingCancellation cancellation)
            throws IOException, InterruptedException {
        LandingBatch.Advance advance = batch.advance();
        if (advance != null) {
            RepositoryWriter repository = repositories.writer(Path.of(batch.repo()));
            repository.awaitAdvance(advance.commit(), cancellation);
            boolean moved = repository.git().isAncestor(advance.commit(), "refs/heads/" + advance.target());
            reviews.persist(transaction ->
                    BatchLandingRunner.finishAdvance(transaction, batch.id(), moved ? advance.results() : List.of()));
        }
    }

    /** Results that conflict in the same file take turns, or all but one would conflict again. */
    private boolean repair(LandingBatch batch) {
        Set<String> taken = new HashSet<>();
        batch.in(Stage.REPAIRING).forEach(entry -> taken.addAll(entry.review().conflicts()));
        boolean any = false;
        for (Entry entry : batch.in(Stage.TO_REPAIR)) {
            if (Collections.disjoint(taken, entry.review().conflicts())) {
                taken.addAll(entry.review().conflicts());
                any = true;
                move(batch, entry, Stage.REPAIRING, entry.review());
                try {
                    handover.repair(entry);
                } catch (IOException | RuntimeException e) {
                    UserMessage cause = e instanceof Refusal refusal
                            ? refusal.message()
                            : UserMessage.of(ExceptionExplainer.explain(e));
                    move(batch, entry, Stage.ENDED, notRepaired(entry, cause));
                }
            }
        }
        return any;
    }

    private static ReviewJson notRepaired(Entry entry, UserMessage cause) {
        ReviewJson failed = entry.review();
        String fault = failed.is(ReviewState.CONFLICT)
                ? "conflicts with " + entry.target() + " in " + TerminalText.firstFew(failed.conflicts())
                : "fails a check once it is merged with " + entry.target();
        return ReviewJson.failure(
                failed.state(),
                UserMessage.of(entry.attempt() + " did not land: it " + fault + "; ", cause),
                failed.target(),
                failed.conflicts(),
                failed.output());
    }

    private void move(LandingBatch batch, Entry entry, Stage stage, ReviewJson review) {
        reviews.persist(transaction ->
                BatchTransitions.move(transaction, batch.id(), entry.attempt(), same -> same.in(stage, review), null));
    }

    /** Returns what to wait for. */
    synchronized List<CompletableFuture<Boolean>> cancel(BiPredicate<LandingBatch, AttemptId> chosen) {
        List<CompletableFuture<Boolean>> ends = new ArrayList<>();
        for (LandingBatch batch : open()) {
            List<Entry> entries = batch.entries().stream()
                    .filter(entry -> !entry.is(Stage.ENDED) && chosen.test(batch, entry.attempt()))
                    .toList();
            entries.forEach(entry -> cancelled.add(new EntryId(batch.id(), entry.attempt())));
            Run run = runs.get(batch.id());
            if (!entries.isEmpty() && run != null) {
                run.cancellation().request();
                ends.add(run.ended());
            } else if (!entries.isEmpty()) {
                ends.add(CompletableFuture.supplyAsync(
                        () -> endCancelled(batch), work -> DaemonThreads.start("coppice-landing", work)));
            }
        }
        return ends;
    }

    /** Cancels what somebody waits for, and leaves the rest to the next server. */
    synchronized List<CompletableFuture<Boolean>> stop() {
        stopped = true;
        List<CompletableFuture<Boolean>> ends = new ArrayList<>(cancel((batch, attempt) -> batch.plain()));
        runs.values().forEach(run -> {
            run.cancellation().request();
            ends.add(run.ended());
        });
        return ends;
    }

    private boolean endCancelled(LandingBatch batch) {
        List<Entry> entries;
        synchronized (this) {
            entries = batch.entries().stream()
                    .filter(entry ->
                            !entry.is(Stage.ENDED) && cancelled.contains(new EntryId(batch.id(), entry.attempt())))
                    .toList();
        }
        entries.forEach(entry -> move(
                batch,
                entry,
                Stage.ENDED,
                ReviewJson.of(
                        ReviewState.BLOCKED,
                        (batch.entries().size() == 1 ? "" : entry.attempt() + " did not land: ")
                                + LandingCancellation.MESSAGE,
                        entry.target())));
        return !entries.isEmpty();
    }
}
