package dev.coppice.worker.egress;

import static java.util.Objects.requireNonNull;

import dev.coppice.worker.spec.ModelUsage;
import dev.coppice.worker.spec.Price;
import dev.coppice.worker.spec.Tokens;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Counts and prices one answer's tokens. Providers report running totals; the listener gets what was added. */
final class AnswerCostCounter {
    private enum Count {
        /** With the cached parts for OpenAI and Gemini, without them for Anthropic. */
        INPUT,
        READ_WITHIN_INPUT,
        WRITTEN_WITHIN_INPUT,
        CACHE_READ,
        CACHE_WRITE,
        /** A part of {@link #CACHE_WRITE}, at twice the price of input. */
        WRITTEN_FOR_AN_HOUR,
        TOOL_INPUT,
        OUTPUT,
        THOUGHTS
    }

    private static final Map<String, Count> FIELDS = Map.ofEntries(
            Map.entry("usage.input_tokens", Count.INPUT),
            Map.entry("usage.output_tokens", Count.OUTPUT),
            Map.entry("usage.cache_read_input_tokens", Count.CACHE_READ),
            Map.entry("usage.cache_creation_input_tokens", Count.CACHE_WRITE),
            Map.entry("usage.cache_creation.ephemeral_1h_input_tokens", Count.WRITTEN_FOR_AN_HOUR),
            Map.entry("usage.input_tokens_details.cached_tokens", Count.READ_WITHIN_INPUT),
            Map.entry("usage.input_tokens_details.cache_write_tokens", Count.WRITTEN_WITHIN_INPUT),
            Map.entry("usage.inputTokens", Count.INPUT),
            Map.entry("usage.outputTokens", Count.OUTPUT),
            Map.entry("usage.cacheReadInputTokens", Count.CACHE_READ),
            Map.entry("usage.cacheWriteInputTokens", Count.CACHE_WRITE),
            Map.entry("usage.prompt_tokens", Count.INPUT),
            Map.entry("usage.completion_tokens", Count.OUTPUT),
            Map.entry("usage.prompt_tokens_details.cached_tokens", Count.READ_WITHIN_INPUT),
            Map.entry("usage.prompt_tokens_details.cache_write_tokens", Count.WRITTEN_WITHIN_INPUT),
            Map.entry("usageMetadata.promptTokenCount", Count.INPUT),
            Map.entry("usageMetadata.cachedContentTokenCount", Count.READ_WITHIN_INPUT),
            Map.entry("usageMetadata.toolUsePromptTokenCount", Count.TOOL_INPUT),
            Map.entry("usageMetadata.candidatesTokenCount", Count.OUTPUT),
            Map.entry("usageMetadata.thoughtsTokenCount", Count.THOUGHTS));
    private static final Set<String> MODEL_FIELDS = Set.of("model", "modelVersion");
    private static final Set<String> SPEED_FIELDS = Set.of("service_tier", "usage.speed");
    /** The usual surcharges. They vary a little by model, so such a cost is an estimate. */
    private static final Map<String, Double> SPEED_FACTORS =
            Map.of("priority", 2.0, "fast", 2.0, "ultrafast", 6.0, "flex", 0.5);

    private final Map<String, Price> prices;
    private final String path;
    private final Supplier<String> askedModel;
    private final UsageListener listener;
    private final Map<Count, Long> counts = new EnumMap<>(Count.class);
    private String answeringModel = "";
    private double speedFactor = 1;
    private Tokens reported = new Tokens(0, 0);
    private double reportedCost;
    private boolean changed;
    private boolean guessed;

    /** {@code prices} are the user's, which come before the list's. */
    AnswerCostCounter(Map<String, Price> prices, String path, Supplier<String> askedModel, UsageListener listener) {
        this.prices = prices;
        this.path = path;
        this.askedModel = askedModel;
        this.listener = listener;
    }

    static boolean reads(String field) {
        return FIELDS.containsKey(field) || MODEL_FIELDS.contains(field) || SPEED_FIELDS.contains(field);
    }

    void note(String field, String value) {
        if (MODEL_FIELDS.contains(field)) {
            answeringModel = RemoteTextSanitizer.line(value);
        } else if (SPEED_FIELDS.contains(field)) {
            speedFactor = SPEED_FACTORS.getOrDefault(value, 1.0);
        } else if (value.matches("[0-9]{1,12}")) {
            counts.merge(requireNonNull(FIELDS.get(field)), Long.parseLong(value), Math::max);
            changed = true;
        }
    }

    /** For a whole answer, in case its provider has reported nothing. */
    void estimate(long input, long output) {
        if (counts.isEmpty()) {
            counts.putAll(Map.of(Count.INPUT, input, Count.OUTPUT, output));
            guessed = true;
            changed = true;
            report();
        }
    }

    void report() {
        if (!changed) {
            return;
        }
        changed = false;
        long readWithin = Math.min(count(Count.READ_WITHIN_INPUT), count(Count.INPUT));
        long writtenWithin = Math.min(count(Count.WRITTEN_WITHIN_INPUT), count(Count.INPUT) - readWithin);
        long fresh = count(Count.INPUT) - readWithin - writtenWithin + count(Count.TOOL_INPUT);
        // Some routers give both providers' fields, and then the input already holds what was cached.
        long read = readWithin > 0 ? readWithin : count(Count.CACHE_READ);
        long written = writtenWithin > 0 ? writtenWithin : count(Count.CACHE_WRITE);
        long forAnHour = Math.min(written, count(Count.WRITTEN_FOR_AN_HOUR));
        Tokens total = new Tokens(fresh + read + written, count(Count.OUTPUT) + count(Count.THOUGHTS));

        String model = answeringModel.isEmpty() ? askedModel.get() : answeringModel;
        Optional<Price> known = price(total.input());
        Price price =
                known.orElseGet(() -> ListPrices.KNOWN.dearest(model, path)).times(speedFactor, speedFactor);
        double cost = (fresh * price.input()
                        + read * price.cacheRead()
                        + (written - forAnHour) * price.cacheWrite()
                        + forAnHour * Math.max(price.cacheWrite(), 2 * price.input())
                        + total.output() * price.output())
                / 1e6;
        if (!total.equals(reported) || cost != reportedCost) {
            if (known.isEmpty()) {
                listener.priceUnknown(model);
            }
            Tokens added = new Tokens(total.input() - reported.input(), total.output() - reported.output());
            listener.used(new ModelUsage(added, cost - reportedCost, guessed || known.isEmpty() || speedFactor != 1));
            reported = total;
            reportedCost = cost;
        }
    }

    private Optional<Price> price(long input) {
        return usersPrice(answeringModel)
                .or(() -> usersPrice(askedModel.get()))
                .or(() -> Optional.ofNullable(prices.get("*")))
                .or(() -> ListPrices.KNOWN
                        .find(answeringModel)
                        .or(() -> ListPrices.KNOWN.find(askedModel.get()))
                        .map(entry -> entry.price(input)));
    }

    /** The longest prefix, of which the exact name is the longest of all. */
    private Optional<Price> usersPrice(String model) {
        return prices.entrySet().stream()
                .filter(entry ->
                        model.startsWith(entry.getKey()) || model.startsWith(entry.getKey(), model.indexOf('/') + 1))
                .max(Comparator.comparingInt(entry -> entry.getKey().length()))
                .map(Map.Entry::getValue);
    }

    private long count(Count kind) {
        return counts.getOrDefault(kind, 0L);
    }
}
