package dev.coppice.worker.step;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.stream.Stream;

/**
 * When a step began, and where its part of each log does.
 *
 * @param nanos the kernel's monotonic clock, which all processes share and which stops during sleep
 */
record StepStart(long logOffset, long rawOffset, Instant at, long nanos) {
    /** Wall time would count a sleep of the machine, and monotonic time the wait for a server after the step ended. */
    Duration elapsed(Instant end) {
        return Stream.of(Duration.between(at, end), Duration.ofNanos(System.nanoTime() - nanos))
                .filter(time -> !time.isNegative())
                .min(Comparator.naturalOrder())
                .orElse(Duration.ZERO);
    }
}
