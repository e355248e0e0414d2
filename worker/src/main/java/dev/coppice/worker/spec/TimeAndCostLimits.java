package dev.coppice.worker.spec;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The time and cost limits of a turn.
 *
 * @param phase for setup and for the check, each
 * @param agent what is left of the agent's time
 * @param grace between TERM and KILL
 * @param stall how long the agent may be silent
 * @param maxCostUsd for all turns together
 */
public record TimeAndCostLimits(
        Duration phase,
        Duration agent,
        Duration grace,
        @Nullable Duration stall,
        @Nullable Double maxCostUsd) {}
