package dev.coppice.orchestrator.scheduler;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.agents.AgentChoice;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TurnSecrets;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.store.AttemptTable;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Records how turns are started, wait and end, on this machine and on workers. Every call blocks. */
public final class TurnWorkQueue implements WorkQueue {
    private static final Set<Ending> SERVED =
            Set.of(Ending.DONE, Ending.NO_CHANGES, Ending.CHECK_FAILED, Ending.PLANNED);

    private final TaskStore store;
    private final DailySpending spending;
    private final ConfigLoader settings;
    private final String bootId;

    public TurnWorkQueue(TaskStore store, DailySpending spending, ConfigLoader settings, String bootId) {
        this.settings = settings;
        this.store = store;
        this.spending = spending;
        this.bootId = bootId;
    }

    /** Whether the machine has restarted since this attempt's turn was launched. */
    public boolean rebootedSince(Attempt attempt) {
        return !bootId.equals(requireNonNull(attempt.turn().launch()).bootId());
    }

    @Override
    public void refresh(TaskTransaction transaction) {
        transaction
                .tables()
                .attempts()
                .due(transaction.now())
                .forEach(attempt -> transaction.save(AttemptTransitions.wake(attempt)));
        HoldEnforcer.apply(transaction);
        ProviderOutagePolicy.announceLasting(transaction, settings.current().outageWait());
    }

    @Override
    public void wake(TaskTransaction transaction, Predicate<WaitCause> causes) {
        transaction.tables().attempts().in(StateName.WAITING).stream()
                .filter(attempt ->
                        attempt.state() instanceof AttemptState.Waiting waiting && causes.test(waiting.cause()))
                .forEach(attempt -> transaction.save(AttemptTransitions.wake(attempt)));
    }

    @Override
    public List<AttemptId> startWithoutSlot(TaskTransaction transaction, Config config) {
        List<AttemptId> ids = transaction.tables().attempts().toCollect().stream()
                .map(Attempt::id)
                .toList();
        ids.forEach(id -> start(transaction, id));
        return ids;
    }

    @Override
    public Optional<Candidate> next(TaskTransaction transaction, Config config, boolean newTasks) {
        return line(transaction, config, null, newTasks, 1).stream()
                .findFirst()
                .map(attempt -> new Candidate(
                        attempt.id(),
                        transaction.tables().tasks().priority(attempt.id().task()),
                        attempt.startedAt() != null));
    }

    /** The first attempts of a pool, or with null of this machine, that nothing holds, and whose agent is below its own cap. */
    public List<Attempt> line(
            TaskTransaction transaction, Config config, @Nullable String pool, boolean newTasks, int limit) {
        HoldEnforcer.apply(transaction);
        AttemptTable attempts = transaction.tables().attempts();
        Set<String> full = new HashSet<>();
        config.agents().forEach((name, agent) -> {
            if (agent.parallel() != null && attempts.running(name) >= agent.parallel()) {
                full.add(name);
            }
        });
        return attempts.next(pool, full, newTasks, limit);
    }

    @Override
    public void start(TaskTransaction transaction, AttemptId id) {
        transaction.save(
                AttemptTransitions.start(transaction.tables().attempts().get(id), bootId));
    }

    @Override
    public List<AttemptId> running(Tables tables) {
        return tables.attempts().runningHere();
    }

    @Override
    public int slotsInUse(Tables tables) {
        return running(tables).size();
    }

    @Override
    public Map<AttemptId, String> stopReasons(Tables tables) {
        return tables.attempts().stopping().stream()
                .collect(Collectors.toMap(
                        Attempt::id, attempt -> attempt.stopReason().orElseThrow()));
    }

    public void entered(AttemptId id, Phase phase, @Nullable Instant deadline) {
        store.progress(
                id.task(),
                tables -> tables.attempts()
                        .save(AttemptTransitions.enter(
                                tables.attempts().get(id),
                                phase,
                                deadline,
                                store.now().toInstant())));
    }

    public void keepChoice(AttemptId id, AgentChoice choice) {
        store.progress(
                id.task(),
                tables -> tables.attempts().save(tables.attempts().get(id).with(choice)));
    }

    /** What the running turn has cost so far, which counts toward the daily cap at once. */
    public void spending(AttemptId id, double costUsd) {
        boolean grew = costUsd > spending.runningCost(id);
        spending.running(id, costUsd);
        if (grew) {
            store.progressed(id.task());
        }
    }

    /** The provider serves this agent, so whatever waited for that goes on. */
    public void answered(AttemptId id) {
        if (store.read(
                tables -> tables.queue().holds().stream().anyMatch(hold -> hold.kind() != WaitKind.USAGE_LIMIT))) {
            store.apply(transaction -> {
                AgentChoice choice = transaction.tables().attempts().get(id).choice();
                HoldEnforcer.lift(transaction, hold -> HoldEnforcer.endsWithAnswer(hold, choice));
            });
        }
    }

    /** Lets a claimed attempt wait for a key or secret. */
    public void awaitKey(AttemptId id, TurnSecrets.Missing missing, boolean hasSandbox) {
        store.apply(transaction -> {
            Attempt attempt = AttemptTransitions.await(
                    transaction.tables().attempts().get(id),
                    MissingKeyWaits.cause(missing, transaction.now()),
                    hasSandbox,
                    transaction.now());
            transaction.save(attempt);
            if (attempt.is(StateName.WAITING)) {
                MissingKeyWaits.announce(transaction, attempt, missing);
            }
        });
    }

    /** Stores a turn's result, its cost and all that follows from its ending together. */
    public void finish(AttemptId id, TurnResult result) {
        store.apply(transaction -> finish(transaction, id, result));
    }

    public void finish(TaskTransaction transaction, AttemptId id, TurnResult result) {
        Task task = transaction.task(id.task());
        Attempt before = task.attempt(id);
        Verdict verdict = result.verdict();
        Optional<WaitCause> wait = learn(transaction, before, verdict);
        TurnResult judged = result.with(judge(before, result, wait.isPresent()));
        Attempt after = AttemptTransitions.finish(
                before,
                spending.completed(before, judged),
                task.options().repair(),
                wait.orElse(null),
                transaction.now());
        spending.charge(transaction, before, after);
        transaction.save(after);
        ProviderUsageLimitPolicy.announce(transaction, after);
        HoldEnforcer.apply(transaction);
    }

    private Verdict judge(Attempt attempt, TurnResult result, boolean waits) {
        Verdict verdict = result.verdict();
        if (verdict.ending() == Ending.OUTAGE && !waits) {
            return Verdict.of(
                    Ending.FAILED,
                    ProviderOutagePolicy.failure(verdict, settings.current().outageWait()));
        }
        // Gemini CLI, for one, drops a conversation that is stopped during a model call.
        boolean notResumed = attempt.session().isPresent()
                && verdict.ending() == Ending.FAILED
                && result.phase() == Phase.AGENT
                && result.findings().errorLines() != null
                && result.findings().spent().equals(attempt.findings().spent());
        return notResumed
                ? Verdict.of(
                        Ending.NOT_RESUMED,
                        "it made no progress in its earlier conversation, so it starts a new one: " + verdict.reason())
                : verdict;
    }

    /** Brings the holds up to what a turn has found, and returns what its attempt waits for. */
    private Optional<WaitCause> learn(TaskTransaction transaction, Attempt attempt, Verdict verdict) {
        AgentChoice choice = attempt.choice();
        if (verdict.ending() == Ending.LIMITED) {
            return Optional.of(ProviderUsageLimitPolicy.learn(transaction, choice, verdict));
        }
        boolean served = SERVED.contains(verdict.ending());
        HoldEnforcer.lift(
                transaction,
                hold -> hold.scope().covers(choice)
                        && hold.isDue(transaction.now())
                        && (hold.kind() == WaitKind.USAGE_LIMIT || (served && HoldEnforcer.isProbe(attempt, hold))));
        if (verdict.ending() == Ending.OUTAGE) {
            return ProviderOutagePolicy.learn(
                    transaction, attempt, verdict, settings.current().outageWait());
        }
        return verdict.ending().isRefusal()
                ? ProviderRefusalPolicy.learn(transaction, attempt, verdict)
                : Optional.empty();
    }

    /** For the result of a turn that was given up as lost. */
    public void finishLate(TaskTransaction transaction, AttemptId id, TurnResult result) {
        Attempt before = transaction.tables().attempts().get(id);
        Attempt after = AttemptTransitions.deliveredLate(before, result);
        spending.charge(transaction, before, after);
        transaction.tables().tasks().setReviewed(id.task(), false);
        transaction.save(after);
    }
}
