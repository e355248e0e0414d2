package dev.coppice.orchestrator.task;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's part in a loop.
 *
 * @param base the best commit when its round began
 * @param value set once it is measured, which may be before its round is decided
 */
public record Experiment(
        int round,
        String base,
        @Nullable Outcome outcome,
        @Nullable Double value,
        @Nullable String reason) {
    /** What the loop made of it. */
    public enum Outcome {
        KEPT,
        ROLLED_BACK,
        REJECTED,
        FAILED;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public Experiment measured(double measured) {
        return new Experiment(round, base, null, measured, null);
    }

    public Experiment judged(Outcome verdict, @Nullable String why) {
        return new Experiment(round, base, verdict, value, why);
    }
}
