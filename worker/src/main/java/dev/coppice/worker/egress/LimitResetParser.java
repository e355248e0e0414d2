package dev.coppice.worker.egress;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.MultiMap;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds when a limit lifts, in whichever of its many forms a provider says so. */
final class LimitResetParser {
    private static final Duration FARTHEST = Duration.ofDays(40);
    private static final String NUMBER = "[0-9]{1,12}(?:\\.[0-9]{1,12})?";
    private static final Pattern SPAN_PART = Pattern.compile("(" + NUMBER + ")(ms|s|m|h|d)");
    private static final Pattern IN_PROSE = Pattern.compile("(?i)(?:try again|retry) in ([0-9][0-9.mshd]{1,40})");
    private static final Pattern ON_DATE = Pattern.compile("regain access on ([0-9-]{10}) at ([0-9:]{5}) UTC");
    private static final Map<String, Long> MILLIS =
            Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L, "d", 86_400_000L);

    private LimitResetParser() {}

    static boolean isSubscriptionLimit(MultiMap headers) {
        return "rejected".equals(headers.get("anthropic-ratelimit-unified-status"));
    }

    /** When Gemini's daily quotas start afresh. */
    static Instant nextPacificMidnight(Instant now) {
        ZoneId pacific = ZoneId.of("America/Los_Angeles");
        return now.atZone(pacific)
                .toLocalDate()
                .plusDays(1)
                .atStartOfDay(pacific)
                .toInstant();
    }

    /** When Anthropic's cap on spending starts afresh. */
    static Instant nextMonth(Instant now) {
        return now.atZone(ZoneOffset.UTC)
                .toLocalDate()
                .withDayOfMonth(1)
                .plusMonths(1)
                .atStartOfDay(ZoneOffset.UTC)
                .toInstant();
    }

    /** The most exact source wins. A time in the past means now, and one beyond any billing month is not believed. */
    static Optional<Instant> of(MultiMap headers, JsonNode error, Instant now) {
        String message = error.path("message").asText("");
        String subscription = isSubscriptionLimit(headers) ? header(headers, "anthropic-ratelimit-unified-reset") : "";
        Matcher date = ON_DATE.matcher(message);
        Matcher prose = IN_PROSE.matcher(message);
        return Stream.of(
                        after(Instant.EPOCH, subscription + "s"),
                        after(Instant.EPOCH, error.path("resets_at").asText() + "s"),
                        after(now, error.path("resets_in_seconds").asText() + "s"),
                        date.find() ? iso(date.group(1) + "T" + date.group(2) + ":00Z") : Optional.<Instant>empty(),
                        after(now, header(headers, "retry-after-ms") + "ms"),
                        after(now, header(headers, "retry-after") + "s"),
                        timestamp(header(headers, "retry-after"), DateTimeFormatter.RFC_1123_DATE_TIME),
                        after(now, error.findPath("retryDelay").asText()),
                        prose.find() ? after(now, prose.group(1).replaceFirst("\\.$", "")) : Optional.<Instant>empty(),
                        emptyBuckets(headers, now))
                .flatMap(Optional::stream)
                .filter(time -> time.isBefore(now.plus(FARTHEST)))
                .map(time -> time.isBefore(now) ? now : time)
                .findFirst();
    }

    /** When the last of the allowances that are used up is full again. */
    private static Optional<Instant> emptyBuckets(MultiMap headers, Instant now) {
        return headers.names().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .filter(name -> name.contains("ratelimit") && name.contains("remaining"))
                .filter(name -> header(headers, name).equals("0"))
                .map(name -> header(headers, name.replace("remaining", "reset")))
                .flatMap(reset -> iso(reset).or(() -> after(now, reset)).stream())
                .max(Comparator.naturalOrder());
    }

    /** Reads spans such as {@code 20s}, {@code 1.5s} and {@code 6m0s}. */
    private static Optional<Instant> after(Instant start, String span) {
        if (!span.matches("(?:" + SPAN_PART.pattern() + "){1,5}")) {
            return Optional.empty();
        }
        double millis = SPAN_PART
                .matcher(span)
                .results()
                .mapToDouble(part -> Double.parseDouble(part.group(1)) * MILLIS.getOrDefault(part.group(2), 0L))
                .sum();
        return Optional.of(start.plusMillis(Math.round(millis)));
    }

    private static Optional<Instant> iso(String text) {
        return timestamp(text, DateTimeFormatter.ISO_OFFSET_DATE_TIME);
    }

    private static Optional<Instant> timestamp(String text, DateTimeFormatter format) {
        try {
            return Optional.of(format.parse(text, Instant::from));
        } catch (DateTimeException e) {
            return Optional.empty();
        }
    }

    private static String header(MultiMap headers, String name) {
        return Objects.requireNonNullElse(headers.get(name), "").strip();
    }
}
