package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Hold;
import dev.coppice.orchestrator.task.WaitCause;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The first attempt whose key or model is refused fails. Those like it wait, and one asks again now and then, which is free. */
final class RefusedKeyOrModelPolicy {
    private static final Duration FIRST_WAIT = Duration.ofMinutes(10);
    private static final int MOST_MULTIPLE = 6;

    private RefusedKeyOrModelPolicy() {}

    /** Empty if the attempt fails. */
    static Optional<WaitCause> learn(TaskTransaction transaction, Attempt attempt, Verdict verdict) {
        Instant now = transaction.now();
        Hold.Scope scope = verdict.ending() == Ending.MODEL_REFUSED
                ? Hold.Scope.ofModel(attempt.choice())
                : Hold.Scope.ofAccount(attempt.choice());
        Optional<Hold> held = transaction.tables().holds().find(WaitKind.REFUSAL, scope);
        if (held.isPresent() && !HoldEnforcer.isProbe(attempt, held.get())) {
            return Optional.empty();
        }
        int hits = held.map(Hold::hits).orElse(0) + 1;
        Hold hold = new Hold(
                WaitKind.REFUSAL,
                scope,
                held.map(Hold::since).orElse(now),
                now.plus(FIRST_WAIT.multipliedBy(Math.min(hits, MOST_MULTIPLE))),
                hits,
                held.map(Hold::reason)
                        .orElse("held back until you resume the queue (`coppice resume`), since " + attempt.id()
                                + " failed: " + verdict.reason()),
                held.filter(Hold::announced).isPresent());
        transaction.tables().holds().save(hold);
        return held.map(earlier -> hold.cause());
    }
}
