package dev.coppice.orchestrator.keys;

import java.util.concurrent.CompletableFuture;

/** Keeps the process from exiting between spending a refresh token and saving the next. */
final class RefreshShutdownGuard implements AutoCloseable {
    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final Thread hook = new Thread(released::join);

    /** False if the process is exiting already. */
    boolean hold() {
        try {
            Runtime.getRuntime().addShutdownHook(hook);
            return true;
        } catch (IllegalStateException exiting) {
            return false;
        }
    }

    @Override
    public void close() {
        released.complete(true);
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException exiting) {
            // The hook has started, and ends by itself now.
        }
    }
}
