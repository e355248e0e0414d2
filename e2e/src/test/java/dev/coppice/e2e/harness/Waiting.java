package dev.coppice.e2e.harness;

import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits long enough for a loaded machine. A test that passes never uses it all. */
public final class Waiting {
    static final Duration TIMEOUT = Duration.ofMinutes(3);

    private Waiting() {}

    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(100))
                .pollInSameThread()
                .dontCatchUncaughtExceptions();
    }

    /** For a test that needs time itself to pass. */
    public static void pause(Duration length) {
        eventually().pollDelay(length).until(() -> true);
    }

    /** For a test of today's spending, which starts again at midnight. Waits out the day's last two minutes. */
    public static void avoidMidnight() {
        LocalTime late = LocalTime.of(23, 58);
        eventually().until(() -> LocalTime.now(ZoneId.systemDefault()).isBefore(late));
    }
}
