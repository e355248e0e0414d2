package dev.coppice.orchestrator.api;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How a task's attempts ranked when its evidence last changed.
 *
 * @param order the ids of its attempts, the best first
 * @param verdict a sentence or two
 */
public record TaskRankingJson(
        List<String> order, String verdict, @Nullable Reviewer reviewer) {
    /**
     * What the agent of {@code --review} said.
     *
     * @param choice the attempt that it prefers, if any
     * @param failed whether it gave no usable answer, of which {@code reason} then tells
     * @param costUsd of all its runs for the task; null when unknown
     */
    public record Reviewer(
            String agent,
            @Nullable String choice,
            boolean failed,
            String reason,
            @Nullable Double costUsd,
            boolean costEstimated) {
        public String describe() {
            return "The reviewer " + agent
                    + (failed
                            ? " left the rank as it was: "
                            : choice == null ? " chose none: " : " chose " + choice + ": ")
                    + reason;
        }
    }
}
