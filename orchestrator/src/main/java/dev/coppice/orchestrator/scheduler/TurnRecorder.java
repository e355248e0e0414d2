package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.spec.Verdict;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Stores how running turns go on and end, on this machine and on workers. Every call blocks. */
public final class TurnRecorder {
    private static final Set<Ending> SERVED =
            Set.of(Ending.DONE, Ending.NO_CHANGES, Ending.CHECK_FAILED, Ending.PLANNED);

    private final TaskStore store;
    private final DailySpending spending;
    private final ConfigLoader settings;

    public TurnRecorder(TaskStore store, DailySpending spending, ConfigLoader settings) {
        this.store = store;
        this.spending = spending;
        this.settings = settings;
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

    public void keepChoice(AttemptId id, ChosenAgentAndModel choice) {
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
        if (store.read(tables -> tables.holds().all().stream().anyMatch(hold -> hold.kind() != WaitKind.USAGE_LIMIT))) {
            store.apply(transaction -> {
                ChosenAgentAndModel choice =
                        transaction.tables().attempts().get(id).choice();
                HoldEnforcer.lift(transaction, hold -> HoldEnforcer.endsWithAnswer(hold, choice));
            });
        }
    }

    /** Lets a claimed attempt wait for a key or secret. */
    public void awaitKey(AttemptId id, TurnSecretsAndSetup.Missing missing, boolean hasSandbox) {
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
        ChosenAgentAndModel choice = attempt.choice();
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
                ? RefusedKeyOrModelPolicy.learn(transaction, attempt, verdict)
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
