package dev.coppice.worker.spec;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * An ending with its explanation.
 *
 * @param resumeAt when a limit lifts, if the provider said
 */
public record Verdict(
        Ending ending, @Nullable String reason, @Nullable Instant resumeAt) {
    public static Verdict of(Ending ending, @Nullable String reason) {
        return new Verdict(ending, reason, null);
    }
}
