package dev.coppice.worker.limits;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;

/** Polls each sandbox less often when there are many, so that polling leaves them the processor. */
public final class PollThrottle {
    /** One for the whole program, since all its sandboxes share the processor. */
    public static final PollThrottle SHARED = new PollThrottle();

    private static final int SANDBOXES_AT_FULL_RATE = 8;
    private static final int LARGEST_FACTOR = 5;

    private final AtomicInteger watched = new AtomicInteger();

    PollThrottle() {}

    public void beginWatch() {
        watched.incrementAndGet();
    }

    public void endWatch() {
        watched.decrementAndGet();
    }

    public Duration stretch(Duration interval) {
        int sandboxes =
                Math.max(SANDBOXES_AT_FULL_RATE, Math.min(watched.get(), SANDBOXES_AT_FULL_RATE * LARGEST_FACTOR));
        return interval.multipliedBy(sandboxes).dividedBy(SANDBOXES_AT_FULL_RATE);
    }
}
