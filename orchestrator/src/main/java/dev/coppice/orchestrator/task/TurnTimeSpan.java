package dev.coppice.orchestrator.task;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The time that one turn of an attempt took.
 *
 * @param latest whether no turn of the attempt has started since
 * @param standing its state, or an experiment's verdict, as {@code TaskJson.standingOf} gives it
 */
public record TurnTimeSpan(
        AttemptId id,
        int turn,
        boolean latest,
        String title,
        String agent,
        String standing,
        Instant start,
        @Nullable Instant end) {}
