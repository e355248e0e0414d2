package dev.coppice.worker.egress;

import io.vertx.core.http.HttpServerRequest;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Decides which of an agent's requests may go to its upstream with the user's key. */
final class GatewayRouteFilter {
    /** Headers and parameters that make some servers act on another method or path. Only their letters count. */
    private static final Set<String> OVERRIDES = Set.of(
            "xhttpmethodoverride",
            "xhttpmethod",
            "xmethodoverride",
            "httpmethod",
            "method",
            "xoriginalmethod",
            "xforwardedmethod",
            "xoriginalurl",
            "xoriginaluri",
            "xrewriteurl",
            "xforwardeduri",
            "xenvoyoriginalpath");

    private final List<GatewayRouteRule> rules;

    /** {@code route} is what the attempt lists, and {@code message} what the agent is told. */
    record Refusal(String route, String message) {}

    GatewayRouteFilter(List<String> entries) {
        rules = entries.stream().map(GatewayRouteRule::parse).toList();
    }

    boolean admits(String method, String path) {
        return rules.stream().anyMatch(rule -> rule.admits(method, path));
    }

    Optional<Refusal> refusal(HttpServerRequest request) {
        String method = request.method().name();
        String path = request.path();
        if (admits(method, path)) {
            return override(request)
                    .map(name ->
                            refuse(method, path, "it names another method or path in " + name + ". Leave that out."));
        }
        return Optional.of(refuse(
                method,
                path,
                GatewayRouteRule.canBeListed(method, path)
                        ? "the model gateway forwards only listed routes. To admit it, add '" + method + " " + path
                                + "' to the agent's routes in config.yaml"
                        : "no entry of the agent's routes can admit it. Use a common method, and a plain path without"
                                + " '..' or '//'."));
    }

    private static Refusal refuse(String method, String path, String why) {
        String route = (method + " " + path).replaceAll("[^ -~]", "?");
        // It is not cut short, since half of a secret in it could not be masked.
        String shown = route.length() > GatewayRouteRule.LONGEST_PATH ? "(a very long route)" : route;
        return new Refusal(shown, shown + " is refused: " + why);
    }

    static Optional<String> override(HttpServerRequest request) {
        Stream<String> parameters = Arrays.stream(
                        Objects.requireNonNullElse(request.query(), "").split("[&;]"))
                .map(pair -> PercentCoding.decode(pair.split("=", 2)[0]));
        return Stream.concat(request.headers().names().stream(), parameters)
                .filter(name -> OVERRIDES.contains(name.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "")))
                .map(RemoteTextSanitizer::line)
                .findFirst();
    }
}
