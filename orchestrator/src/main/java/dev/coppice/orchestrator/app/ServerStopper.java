package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.error.Refusal;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Does {@code coppice stop}. Blocks. */
final class ServerStopper {
    private static final Duration LONGEST_CANCEL = Duration.ofMinutes(2);

    private final FeatureWiring services;
    private final TaskWiring core;
    private final CountDownLatch stopped = new CountDownLatch(1);

    ServerStopper(FeatureWiring services) {
        this.services = services;
        this.core = services.core();
    }

    /** Blocks until what is cancelled has ended, so that its work is on its branch. */
    void stop(boolean cancelRunning) {
        core.dispatcher().stopStarting();
        core.fleet().stopStarting();
        services.landing().forges().stop();
        services.landing().landings().stop();
        try {
            if (cancelRunning) {
                cancelRunning();
            }
        } catch (Refusal fault) {
            throw fault.at("the server stops, but cannot cancel its attempts: ");
        } finally {
            // It starts nothing any more, so it must make way for the next.
            stopped.countDown();
        }
    }

    private void cancelRunning() {
        core.runningAttempts().forEach(id -> core.controls().cancel(id.toString()));
        long deadline = System.nanoTime()
                + services.settings().current().grace().plus(LONGEST_CANCEL).toNanos();
        while (!core.runningAttempts().isEmpty() && System.nanoTime() < deadline) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    /** Says whether {@link #stop} was through within that time. */
    boolean awaitStop(Duration limit) throws InterruptedException {
        return stopped.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
