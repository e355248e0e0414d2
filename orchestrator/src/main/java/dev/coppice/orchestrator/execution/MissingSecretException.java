package dev.coppice.orchestrator.execution;

import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;

/** A key or secret is missing, so nothing was started. */
public final class MissingSecretException extends Exception {
    private final transient TurnSecretsAndSetup.Missing missing;
    private final boolean hasSandbox;

    MissingSecretException(TurnSecretsAndSetup.Missing missing, boolean hasSandbox) {
        super(missing.reason());
        this.missing = missing;
        this.hasSandbox = hasSandbox;
    }

    public TurnSecretsAndSetup.Missing missing() {
        return missing;
    }

    /** Whether the turn had begun under an earlier server, and is still to be collected. */
    public boolean hasSandbox() {
        return hasSandbox;
    }
}
