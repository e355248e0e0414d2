package dev.coppice.orchestrator.landing;

import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.forge.client.ForgeFailure;
import dev.coppice.orchestrator.task.AttemptTransitions;
import dev.coppice.worker.output.TerminalText;
import dev.coppice.worker.phase.ExceptionExplainer;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Phase;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.Verdict;
import dev.coppice.worker.threads.IoSupplier;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets another thread cancel a landing: between its steps, during its check, or during a command that may hang. */
final class LandingCancellation implements TurnObserver {

    static final String MESSAGE = "the accept was cancelled; accept again when you want it";

    private static final Logger LOG = LoggerFactory.getLogger(LandingCancellation.class);

    private boolean requested;
    private @Nullable Thread waiting;

    synchronized void request() {
        requested = true;
        if (waiting != null) {
            waiting.interrupt();
        }
    }

    /** Refuses to go on once it is cancelled. */
    synchronized void check() {
        if (requested) {
            throw Refusal.badInput(MESSAGE);
        }
    }

    /** How a landing that this exception has ended is shown. */
    ReviewJson explain(Exception failure, String target) {
        if (failure instanceof Refusal
                || failure instanceof ForgeFailure
                || failure instanceof RepositoryWriter.CheckoutTouched) {
            return ReviewJson.blocked(failure, target);
        }
        LOG.warn("cannot land on {}", target, failure);
        return ReviewJson.of(
                ReviewState.BLOCKED,
                stopRequest().isPresent()
                        ? MESSAGE
                        : target + " is unchanged: " + TerminalText.line(ExceptionExplainer.explain(failure), 600),
                target);
    }

    /** Only such a command is interrupted, so that tidying up after it is not. */
    <T> T during(IoSupplier<T> command) throws IOException {
        synchronized (this) {
            check();
            waiting = Thread.currentThread();
        }
        try {
            return command.get();
        } finally {
            synchronized (this) {
                waiting = null;
                Thread.interrupted();
            }
        }
    }

    @Override
    public synchronized Optional<Verdict> stopRequest() {
        return requested
                ? Optional.of(Verdict.of(Ending.CANCELLED, AttemptTransitions.CANCELLED_BY_USER))
                : Optional.empty();
    }

    @Override
    public void phaseStarted(Phase phase, @Nullable Instant deadline) {}

    @Override
    public void spent(ModelUsage spent) {}
}
