package dev.coppice.orchestrator.api;

import org.jspecify.annotations.Nullable;

/**
 * How one agent and model has done in the user's own tasks.
 *
 * @param attempts that ended by themselves
 * @param checked those of them whose task had a check, of which {@code passed} were done without needing their test edits
 * @param races those that were ranked against others, of which {@code first} led
 * @param medianSeconds null when unknown, as is {@code medianCostUsd}
 */
public record ScoreboardRowJson(
        String agent,
        @Nullable String model,
        int attempts,
        int checked,
        int passed,
        int races,
        int first,
        int accepted,
        @Nullable Double medianSeconds,
        @Nullable Double medianCostUsd) {
    public String name() {
        return agent + (model == null ? "" : ":" + model);
    }
}
