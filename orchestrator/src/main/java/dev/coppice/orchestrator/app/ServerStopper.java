package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.queue.TaskControls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Does {@code coppice stop}. Blocks. */
final class ServerStopper {
    private static final Duration LONGEST_CANCEL = Duration.ofMinutes(2);

    private final List<Runnable> stopStarting;
    private final RunningAttempts attempts;
    private final TaskControls controls;
    private final ConfigLoader settings;
    private final CountDownLatch stopped = new CountDownLatch(1);

    /** Each of {@code stopStarting} keeps one part of the server from starting more work. */
    ServerStopper(List<Runnable> stopStarting, RunningAttempts attempts, TaskControls controls, ConfigLoader settings) {
        this.stopStarting = stopStarting;
        this.attempts = attempts;
        this.controls = controls;
        this.settings = settings;
    }

    /** Blocks until what is cancelled has ended, so that its work is on its branch. */
    void stop(boolean cancelRunning) {
        stopStarting.forEach(Runnable::run);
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
        attempts.all().forEach(id -> controls.cancel(id.toString()));
        long deadline = System.nanoTime()
                + settings.current().grace().plus(LONGEST_CANCEL).toNanos();
        while (!attempts.all().isEmpty() && System.nanoTime() < deadline) {
            LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
    }

    /** Says whether {@link #stop} was through within that time. */
    boolean awaitStop(Duration limit) throws InterruptedException {
        return stopped.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    }
}
