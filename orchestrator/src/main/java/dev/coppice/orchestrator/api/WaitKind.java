package dev.coppice.orchestrator.api;

/** What an attempt waits for. A loop waits for the experiments of its {@code ROUND}. */
public enum WaitKind implements LowerCaseEnum {
    USAGE_LIMIT,
    OUTAGE,
    REFUSAL,
    MISSING_KEY,
    ROUND;

    public boolean needsUser() {
        return this == REFUSAL || this == MISSING_KEY;
    }
}
