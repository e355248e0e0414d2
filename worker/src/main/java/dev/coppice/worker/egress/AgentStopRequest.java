package dev.coppice.worker.egress;

import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The gateway's first reason to end the agent, and when that is due. */
final class AgentStopRequest {
    private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(10);

    private final StreamFormat format;
    private @Nullable Verdict reason;
    private long requestedAt = System.nanoTime();
    private Consumer<Verdict> whenRequested = verdict -> {};

    /** {@code earlier} is the reason that a server before this one has found. */
    AgentStopRequest(StreamFormat format, @Nullable Verdict earlier) {
        this.format = format;
        reason = earlier;
    }

    synchronized void whenRequested(Consumer<Verdict> action) {
        whenRequested = action;
    }

    synchronized void request(Verdict verdict) {
        if (reason == null) {
            reason = verdict;
            requestedAt = System.nanoTime();
            whenRequested.accept(verdict);
        }
    }

    synchronized @Nullable Verdict reason() {
        return reason;
    }

    /** The reason, once the agent has had a moment to leave by itself, which keeps its conversation whole. */
    synchronized Optional<Verdict> due() {
        return Optional.ofNullable(reason)
                .filter(verdict -> verdict.ending() == Ending.OVER_BUDGET
                        || format == StreamFormat.TEXT
                        || System.nanoTime() - requestedAt > TIME_TO_LEAVE.toNanos());
    }
}
