package dev.coppice.orchestrator.forge.client;

import java.io.IOException;

/** A request to a forge that failed. The message names the cause and the fix, and holds no token. */
public final class ForgeFailure extends IOException {
    private static final int SERVER_ERROR = -1;

    private final int status;

    /** For a failure that any other request would meet too: no connection, a rate limit or a refused token. */
    ForgeFailure(String message) {
        this(message, 0);
    }

    /** For an answer that is about this one request. */
    ForgeFailure(String message, int status) {
        super(message);
        this.status = status;
    }

    /** The forge's own 5xx. It may be an outage, or a fault with one issue. */
    static ForgeFailure serverError(int status) {
        return new ForgeFailure("the forge answers HTTP " + status + "; Coppice keeps trying", SERVER_ERROR);
    }

    public boolean affectsAll() {
        return status == 0;
    }

    public boolean isServerError() {
        return status == SERVER_ERROR;
    }

    /** It says nothing of what was asked for, so the request must be made again. */
    public boolean isTemporary() {
        return affectsAll() || isServerError();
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
