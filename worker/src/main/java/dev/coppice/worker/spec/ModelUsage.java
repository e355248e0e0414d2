package dev.coppice.worker.spec;

import org.jspecify.annotations.Nullable;

/**
 * Model use. No tokens means that none were seen; no cost beside some tokens means that the price is unknown.
 *
 * @param estimated whether some of the cost is at a rate that was guessed, or a call broke off before it told its use
 */
public record ModelUsage(@Nullable Tokens tokens, @Nullable Double costUsd, boolean estimated) {
    public static final ModelUsage NOTHING = new ModelUsage(null, null, false);

    private static final double HIGHEST_COST = 1_000_000;

    /** For a figure that an agent or a worker states. One that is absurd counts as unknown, or it would spoil every sum. */
    public static @Nullable Double plausibleCost(@Nullable Double stated) {
        return stated != null && stated >= 0 && stated <= HIGHEST_COST ? stated : null;
    }

    /** A sum with an unknown part is unknown. */
    public ModelUsage plus(ModelUsage other) {
        if (equals(NOTHING) || other.equals(NOTHING)) {
            return equals(NOTHING) ? other : this;
        }
        return new ModelUsage(
                tokens == null || other.tokens == null ? null : tokens.plus(other.tokens),
                costUsd == null || other.costUsd == null ? null : costUsd + other.costUsd,
                estimated || other.estimated);
    }
}
