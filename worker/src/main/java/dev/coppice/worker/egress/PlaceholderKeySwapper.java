package dev.coppice.worker.egress;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.coppice.worker.spec.ModelKey;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpServerRequest;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes the agent's credentials off a request, and puts the real one on. */
final class PlaceholderKeySwapper {
    private static final Set<String> HEADERS =
            Set.of("authorization", "x-api-key", "x-goog-api-key", "api-key", "x-auth-token", "cookie");
    private static final Set<String> PARAMETERS = Set.of("key", "api_key", "api-key", "access_token");

    /** A list of features, to which a subscription's login adds one. */
    private static final String FEATURES = "anthropic-beta";

    private final String placeholder;

    PlaceholderKeySwapper(String placeholder) {
        this.placeholder = placeholder;
    }

    boolean carriesPlaceholder(HttpServerRequest request) {
        Stream<String> parameters = parameters(request)
                .filter(PlaceholderKeySwapper::isCredential)
                .map(pair -> PercentCoding.decode(pair.substring(pair.indexOf('=') + 1)));
        return Stream.concat(request.headers().entries().stream().map(Map.Entry::getValue), parameters)
                .anyMatch(this::isPlaceholder);
    }

    MultiMap headers(HttpServerRequest request, ModelKey key) {
        MultiMap headers = MultiMap.caseInsensitiveMultiMap();
        HttpRelay.endToEnd(request.headers()).forEach((name, value) -> {
            if (!HEADERS.contains(name.toLowerCase(Locale.ROOT)) && !isPlaceholder(value)) {
                headers.add(name, value);
            }
        });
        key.headers()
                .forEach((name, value) -> headers.set(
                        name, name.equalsIgnoreCase(FEATURES) ? union(headers.getAll(name), value) : value));
        return headers.set("accept-encoding", "identity");
    }

    /** The query with its question mark, or nothing. */
    static String query(HttpServerRequest request) {
        String kept = parameters(request).filter(pair -> !isCredential(pair)).collect(Collectors.joining("&"));
        return kept.isEmpty() ? "" : "?" + kept;
    }

    private static String union(List<String> sent, String added) {
        return Stream.concat(sent.stream(), Stream.of(added))
                .flatMap(list -> Arrays.stream(list.split(",", -1)))
                .map(String::strip)
                .distinct()
                .collect(Collectors.joining(","));
    }

    private boolean isPlaceholder(String value) {
        byte[] bare = value.replaceFirst("(?i)^bearer +", "").getBytes(UTF_8);
        return !placeholder.isEmpty() && MessageDigest.isEqual(bare, placeholder.getBytes(UTF_8));
    }

    private static Stream<String> parameters(HttpServerRequest request) {
        return request.query() == null
                ? Stream.empty()
                : Arrays.stream(request.query().split("&", -1));
    }

    private static boolean isCredential(String pair) {
        return PARAMETERS.contains(PercentCoding.decode(pair.split("=", 2)[0]).toLowerCase(Locale.ROOT));
    }
}
