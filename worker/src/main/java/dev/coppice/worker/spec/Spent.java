package dev.coppice.worker.spec;

import org.jspecify.annotations.Nullable;

/** Model use. No tokens means that none were seen; no cost beside some tokens means that the price is unknown. */
public record Spent(@Nullable Tokens tokens, @Nullable Double costUsd) {
    public static final Spent NOTHING = new Spent(null, null);

    /** A sum with an unknown part is unknown. */
    public Spent plus(Spent other) {
        if (equals(NOTHING) || other.equals(NOTHING)) {
            return equals(NOTHING) ? other : this;
        }
        return new Spent(
                tokens == null || other.tokens == null ? null : tokens.plus(other.tokens),
                costUsd == null || other.costUsd == null ? null : costUsd + other.costUsd);
    }
}
