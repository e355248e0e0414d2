package dev.coppice.e2e.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits long enough for a loaded machine. A test that passes never uses it all. */
public final class Waiting {
    static final Duration PATIENCE = Duration.ofMinutes(3);

    private Waiting() {}

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }
}
