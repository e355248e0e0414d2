package dev.coppice.orchestrator.config.value;

import dev.coppice.worker.output.TerminalText;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations such as {@code 90s}, {@code 1h30m}, {@code 30 min} and {@code 1.5h}. */
@ExpectedFormat(
        value = "a time, such as 30m",
        pattern = "^( *[0-9]+(\\.[0-9]+)? *(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?))+ *$",
        examples = {"90s", "30m", "1h30m"})
public final class Durations {
    private static final Pattern PART = Pattern.compile("\\G\\s*(\\d{1,9}(?:\\.\\d{1,9})?)\\s*([a-z]+)\\s*");
    private static final Duration LONGEST = Duration.ofDays(3650);

    private Durations() {}

    /** Throws IllegalArgumentException with the cause and the fix. */
    public static Duration parse(String text) {
        String plain = text.replace('\u00A0', ' ').strip().toLowerCase(Locale.ROOT);
        if (plain.matches("\\d+(\\.\\d+)?")) {
            throw new IllegalArgumentException(
                    "'" + plain + "' has no unit; write " + plain + "s, " + plain + "m or " + plain + "h");
        }
        Matcher part = PART.matcher(plain);
        double millis = 0;
        int end = 0;
        while (part.find() && unit(part.group(2)) > 0) {
            millis += Double.parseDouble(part.group(1)) * unit(part.group(2));
            end = part.end();
        }
        if (end == 0 || end < plain.length()) {
            throw new IllegalArgumentException(
                    "'" + TerminalText.line(text, 40) + "' is not a duration; write it like 90s, 30m or 1h30m");
        }
        if (millis > LONGEST.toMillis()) {
            throw new IllegalArgumentException("'" + plain + "' is more than ten years; give a shorter time");
        }
        return Duration.ofMillis(Math.round(millis));
    }

    /** Text that {@link #parse} reads as the same duration. */
    public static String write(Duration duration) {
        String millis = duration.toMillisPart() == 0 ? "" : duration.toMillisPart() + "ms";
        return duration.toSeconds() + "s" + millis;
    }

    private static long unit(String name) {
        return switch (name) {
            case "ms" -> 1;
            case "s", "sec", "secs", "second", "seconds" -> 1000;
            case "m", "min", "mins", "minute", "minutes" -> 60_000;
            case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
            case "d", "day", "days" -> 86_400_000;
            default -> 0;
        };
    }
}
