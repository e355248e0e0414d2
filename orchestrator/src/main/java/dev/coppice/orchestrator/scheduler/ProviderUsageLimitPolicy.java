package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Hold;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** When one attempt meets its provider's limit, all of that agent's attempts wait, and the user hears of it once. */
final class ProviderUsageLimitPolicy {
    private static final Duration FIRST_WAIT = Duration.ofMinutes(1);
    private static final Duration LONGEST_GUESS = Duration.ofHours(1);
    private static final Duration SHORTEST_WAIT = Duration.ofSeconds(1);
    private static final Duration LONGEST_WAIT = Duration.ofDays(8);

    private ProviderUsageLimitPolicy() {}

    static WaitCause learn(TaskTransaction transaction, ChosenAgentAndModel choice, Verdict verdict) {
        Instant now = transaction.now();
        Hold.Scope scope = Hold.Scope.ofAgent(choice);
        // One that ran out long ago says nothing of today's limit.
        Optional<Hold> held = transaction
                .tables()
                .holds()
                .find(WaitKind.USAGE_LIMIT, scope)
                .filter(hold -> hold.until().plus(LONGEST_GUESS).isAfter(now));
        boolean active = held.filter(hold -> !hold.isDue(now)).isPresent();
        int hits = held.map(Hold::hits).orElse(0) + (active ? 0 : 1);
        Instant until = now.plus(wait(verdict.resumeAt(), hits, now));
        until = active && held.get().until().isAfter(until) ? held.get().until() : until;
        // As when a weekly limit follows an hourly one: the time that the user was told no longer holds.
        boolean news = held.isEmpty() || (!active && until.isAfter(now.plus(LONGEST_GUESS)));
        Hold hold = new Hold(
                WaitKind.USAGE_LIMIT,
                scope,
                held.map(Hold::since).orElse(now),
                until,
                hits,
                String.valueOf(verdict.reason()),
                !news);
        transaction.tables().holds().save(hold);
        return hold.cause();
    }

    /** Once the attempt that met the limit is stored, so that the notice shows it waiting. */
    static void announce(TaskTransaction transaction, Attempt attempt) {
        String agent = attempt.choice().agent();
        transaction
                .tables()
                .holds()
                .find(WaitKind.USAGE_LIMIT, Hold.Scope.ofAgent(attempt.choice()))
                .ifPresent(hold -> HoldEnforcer.announce(
                        transaction,
                        hold,
                        attempt,
                        agent + " waits until " + HoldEnforcer.localTime(transaction, hold.until())
                                + ", then goes on by itself (" + hold.reason() + ")"));
    }

    /** Doubles while the provider names no time, or keeps naming one that has passed. */
    private static Duration wait(@Nullable Instant resetAt, int hits, Instant now) {
        long factor = 1L << Math.min(hits - 1, 12);
        Duration guess = Collections.min(
                List.of((resetAt == null ? FIRST_WAIT : SHORTEST_WAIT).multipliedBy(factor), LONGEST_GUESS));
        Duration named = resetAt == null ? Duration.ZERO : Duration.between(now, resetAt);
        return Collections.min(List.of(Collections.max(List.of(named, guess)), LONGEST_WAIT));
    }
}
