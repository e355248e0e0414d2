package dev.coppice.worker.egress;

import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.StreamFormat;
import dev.coppice.worker.spec.Verdict;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The gateway's first reason to end the agent, and when that is due. */
final class AgentStopRequest {
    private static final Duration TIME_TO_LEAVE = Duration.ofSeconds(10);

    private final StreamFormat format;
    private final CompletableFuture<Verdict> reason = new CompletableFuture<>();
    private long requestedAt = System.nanoTime();

    /** {@code earlier} is the reason that a server before this one has found. */
    AgentStopRequest(StreamFormat format, @Nullable Verdict earlier) {
        this.format = format;
        if (earlier != null) {
            reason.complete(earlier);
        }
    }

    CompletionStage<Verdict> requested() {
        return reason;
    }

    synchronized void request(Verdict verdict) {
        if (!reason.isDone()) {
            requestedAt = System.nanoTime();
            reason.complete(verdict);
        }
    }

    @Nullable
    Verdict reason() {
        return reason.getNow(null);
    }

    /** The reason, once the agent has had a moment to leave by itself, which keeps its conversation whole. */
    synchronized Optional<Verdict> due() {
        return Optional.ofNullable(reason())
                .filter(verdict -> verdict.ending() == Ending.OVER_BUDGET
                        || format == StreamFormat.TEXT
                        || System.nanoTime() - requestedAt > TIME_TO_LEAVE.toNanos());
    }
}
