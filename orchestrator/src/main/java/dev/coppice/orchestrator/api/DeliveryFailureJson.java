package dev.coppice.orchestrator.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A notification that has not reached a channel.
 *
 * @param channel the kind and the place in the {@code notify:} list, such as {@code slack (entry 2)}
 * @param task the task's id, if the event has one
 * @param nextTryAt null once it is given up
 */
public record DeliveryFailureJson(
        String id,
        String channel,
        String event,
        @Nullable String task,
        Instant createdAt,
        int tries,
        String error,
        boolean givenUp,
        @Nullable Instant nextTryAt) {}
