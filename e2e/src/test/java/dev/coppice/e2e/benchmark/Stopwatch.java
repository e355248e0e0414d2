package dev.coppice.e2e.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Times in milliseconds. An agent's moments come from the wall clock, which a sandbox shares with the host. */
final class Stopwatch {
    /** The command with which an agent notes the time. */
    static final String STAMP = "date +stamp=%s.%N";

    private static final Pattern STAMPED = Pattern.compile("stamp=(\\d+)\\.(\\d{9})");

    private Stopwatch() {}

    static Instant stampIn(String output) {
        Matcher stamp = STAMPED.matcher(output);
        assertThat(stamp.find()).as("a stamp in %s", output).isTrue();
        return Instant.ofEpochSecond(Long.parseLong(stamp.group(1)), Long.parseLong(stamp.group(2)));
    }

    static double between(Instant start, Instant end) {
        return Duration.between(start, end).toNanos() / 1e6;
    }

    static double time(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
