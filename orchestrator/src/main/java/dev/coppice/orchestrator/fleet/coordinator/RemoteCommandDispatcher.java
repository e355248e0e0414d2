package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Has workers run the checks and measurements of their tasks. A check changes nothing, so a lost one is simply run again. */
public final class RemoteCommandDispatcher {
    private static final Duration POLL = Duration.ofMillis(200);

    private final FleetStore store;

    private final JobClaims jobs;
    private final WorkerRegistry registry;
    private final Map<String, CompletableFuture<Optional<TurnResult>>> awaited = new ConcurrentHashMap<>();
    private final Set<String> cancelled = ConcurrentHashMap.newKeySet();

    /** Whoever waited for a check of an earlier server is gone, and asks anew if need be. */
    public RemoteCommandDispatcher(FleetStore store, JobClaims jobs, WorkerRegistry registry) {
        this.store = store;
        this.jobs = jobs;
        this.registry = registry;
        store.read(FleetTables::open).stream()
                .filter(WorkerJob::isCheck)
                .forEach(job -> close(job.id(), Optional.empty()));
    }

    TurnResult run(Assignment assignment, boolean waitForWorker, TurnObserver observer)
            throws IOException, InterruptedException {
        String pool = requireNonNull(assignment.options().request().on());
        String description = Json.write(jobs.description(assignment));
        observer.phaseStarted(Phase.CHECK, null);
        while (true) {
            WorkerJob job = new WorkerJob(
                    assignment.id() + "-" + UUID.randomUUID(),
                    assignment.attempt().id(),
                    0,
                    pool,
                    null,
                    WorkerJob.Standing.OPEN,
                    0,
                    0);
            CompletableFuture<Optional<TurnResult>> answer = new CompletableFuture<>();
            awaited.put(job.id(), answer);
            store.write(tables -> tables.insert(job, description));
            try {
                Optional<TurnResult> result = await(job, answer, waitForWorker, observer);
                if (result.isPresent()) {
                    return result.get();
                }
            } finally {
                close(job.id(), Optional.empty());
            }
        }
    }

    private Optional<TurnResult> await(
            WorkerJob job, CompletableFuture<Optional<TurnResult>> answer, boolean waitForWorker, TurnObserver observer)
            throws InterruptedException {
        while (true) {
            try {
                return answer.get(POLL.toMillis(), TimeUnit.MILLISECONDS);
            } catch (TimeoutException | ExecutionException notYet) {
                boolean untaken = jobs.find(job.id()).map(WorkerJob::holder).isEmpty();
                if (untaken && observer.stopRequest().isPresent()) {
                    return Optional.of(TurnResult.of(Ending.CANCELLED, AttemptTransitions.CANCELLED_BY_USER));
                } else if (observer.stopRequest().isPresent()) {
                    cancelled.add(job.id());
                } else if (untaken && !waitForWorker && !registry.serves(job.pool())) {
                    throw Refusal.unavailable(UserMessage.of(
                            "no worker with the label " + job.pool() + " can run the check; start one, or accept ",
                            MessageTerms.WITHOUT_CHECK));
                }
            }
        }
    }

    /** Whether the worker that runs this check is to end it. */
    boolean isCancelled(String id) {
        return cancelled.contains(id);
    }

    /** With no result, it was lost. */
    void close(String id, Optional<TurnResult> result) {
        cancelled.remove(id);
        store.write(tables -> tables.mark(id, WorkerJob.Standing.CLOSED));
        Optional.ofNullable(awaited.remove(id)).ifPresent(answer -> answer.complete(result));
    }
}
