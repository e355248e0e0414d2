package dev.coppice.orchestrator.scheduler;

import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskTransaction;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.WaitCause;
import java.time.Duration;
import java.time.Instant;

/** How work waits for a key or secret that the server does not have. */
public final class MissingKeyWaits {
    private static final Duration RETRY = Duration.ofMinutes(1);

    private MissingKeyWaits() {}

    public static WaitCause cause(TurnSecretsAndSetup.Missing missing, Instant now) {
        return new WaitCause.MissingKey(missing.reason(), missing.variables(), now.plus(RETRY));
    }

    /** The user is told once a day for each agent and cause. */
    public static void announce(TaskTransaction transaction, Attempt attempt, TurnSecretsAndSetup.Missing missing) {
        String today = transaction.localNow().toLocalDate() + " " + missing.reason();
        if (transaction.tables().values().set("key-missing:" + attempt.choice().agent(), today)) {
            transaction.publish(new TaskEvent.HeldBack(attempt.id().task(), missing.reason()));
        }
    }
}
