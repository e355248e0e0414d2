package dev.coppice.orchestrator.forge.client;

import java.io.IOException;

/** A request to a forge that failed. The message names the cause and the fix, and holds no token. */
public final class ForgeFailure extends IOException {
    private final int status;

    /** For a failure that any other request would meet too: an outage, a rate limit or a refused token. */
    ForgeFailure(String message) {
        this(message, 0);
    }

    /** For an answer that is about this one request. */
    ForgeFailure(String message, int status) {
        super(message);
        this.status = status;
    }

    public boolean affectsAll() {
        return status == 0;
    }

    public boolean isGone() {
        return status == 404 || status == 410;
    }

    /** Another token might be let through. */
    public boolean isForbidden() {
        return status == 403;
    }

    int status() {
        return status;
    }
}
