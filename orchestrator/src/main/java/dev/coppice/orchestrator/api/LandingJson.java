package dev.coppice.orchestrator.api;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An accept that changed its target, which gained the difference from {@code from} to {@code commit}. The user may have
 * undone it since.
 *
 * @param strategy {@code merge}, {@code squash} or {@code rebase}; null, like {@code at}, if it was not recorded
 * @param base the commit that the attempt started from
 * @param landedAs the target's new tip
 */
public record LandingJson(
        String target,
        @Nullable String strategy,
        String base,
        String from,
        String commit,
        String landedAs,
        @Nullable Instant at) {

    public String describe() {
        return "accepted " + commit.substring(0, 10) + " into " + target + (strategy == null ? "" : " by " + strategy)
                + ", as " + landedAs.substring(0, 10);
    }
}
