package dev.coppice.orchestrator.outbound;

import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import org.jspecify.annotations.Nullable;

/** Reads the wait that a {@code Retry-After} header asks for. */
public final class RetryAfterParser {
    private static final Duration LONGEST_RETRY_AFTER = Duration.ofDays(1);

    private RetryAfterParser() {}

    /** Reads seconds, with or without a fraction, or a date. Anything else asks for no wait. */
    public static Duration parse(@Nullable String header, Instant now) {
        String value = header == null ? "" : header.strip();
        try {
            long millis = value.matches("\\d+(\\.\\d+)?")
                    ? (long) Math.ceil(Double.parseDouble(value) * 1000)
                    : Duration.between(now, DateTimeFormatter.RFC_1123_DATE_TIME.parse(value, Instant::from))
                            .toMillis();
            return Duration.ofMillis(Math.max(0, Math.min(millis, LONGEST_RETRY_AFTER.toMillis())));
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}
