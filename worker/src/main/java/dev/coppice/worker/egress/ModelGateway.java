package dev.coppice.worker.egress;

import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.ModelKey;
import dev.coppice.worker.spec.ModelKeySource;
import dev.coppice.worker.spec.NetworkMode;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Takes the agent's requests for its model, and starts a {@link ModelExchange} for each that may pass. */
final class ModelGateway {
    private static final Duration SILENCE_CHECK = Duration.ofSeconds(30);
    private static final long KEPT_FOR_RESENDING = 16L * 1024 * 1024;

    private final Vertx vertx;
    private final GatewaySpec spec;
    private final ModelKeySource keys;
    private final TargetRouter router;
    private final OutboundConnector outbound;
    private final MeterProcessHandle meter;
    private final Path ledger;
    private final EgressEventListener listener;
    private final PlaceholderKeySwapper credentials;
    private final GatewayRouteFilter routes;
    private final HostAndPort target;
    private final boolean tls;
    private final String prefix;
    private final ReplayableRequestBody.Allowance allowance = new ReplayableRequestBody.Allowance(KEPT_FOR_RESENDING);
    private final Set<ModelExchange> open = new HashSet<>();

    ModelGateway(
            Vertx vertx,
            GatewaySpec spec,
            Egress.Options options,
            TargetRouter router,
            OutboundConnector outbound,
            MeterProcessHandle meter,
            EgressEventListener listener) {
        this.meter = meter;
        this.ledger = options.ledger();
        this.vertx = vertx;
        this.spec = spec;
        this.keys = options.keys();
        this.router = router;
        this.outbound = outbound;
        this.listener = listener;
        credentials = new PlaceholderKeySwapper(options.placeholder());
        routes = new GatewayRouteFilter(spec.routes());
        URI upstream = spec.upstream();
        tls = "https".equalsIgnoreCase(upstream.getScheme());
        target = HostAndPort.parse(Objects.requireNonNullElse(upstream.getRawAuthority(), ""), tls ? 443 : 80)
                .filter(parsed -> tls || "http".equalsIgnoreCase(upstream.getScheme()))
                .orElseThrow(() -> new IllegalArgumentException(
                        "the agent's upstream must be of the form http[s]://HOST[:PORT][/PATH]"));
        prefix = upstream.getRawPath().replaceFirst("/+$", "");
    }

    void handle(HttpServerRequest request) {
        boolean webSocket = request.headers().contains("upgrade", "websocket", true);
        // A client that tries a WebSocket first falls back to a POST of the same path, but only after a 426.
        Optional<GatewayRouteFilter.Refusal> refusal =
                webSocket && routes.admits("POST", request.path()) ? Optional.empty() : routes.refusal(request);
        if (router.mode() == NetworkMode.HOST && !credentials.carriesPlaceholder(request)) {
            answer(request, 403, "The request does not carry this attempt's placeholder key.");
        } else if (refusal.isPresent()) {
            listener.routeRefused(refusal.get().route());
            answer(request, 403, refusal.get().message());
        } else if (webSocket) {
            answer(request, 426, "The model gateway does not carry WebSockets. Use HTTP.");
        } else {
            ModelExchange exchange = new ModelExchange(this, request, allowance, spec.prices(), listener);
            open.add(exchange);
            long timer = vertx.setPeriodic(SILENCE_CHECK.toMillis(), tick -> exchange.cutIfSilent());
            exchange.run().onComplete(ended -> {
                vertx.cancelTimer(timer);
                open.remove(exchange);
            });
        }
    }

    void cutAll() {
        List.copyOf(open).forEach(ModelExchange::cut);
    }

    Future<Optional<ModelKey>> currentKey() {
        return vertx.executeBlocking(keys::current, false);
    }

    Future<Optional<ModelKey>> replaceKey(ModelKey refused) {
        return vertx.executeBlocking(() -> keys.replace(refused), false);
    }

    Future<ConnectionRoute> route() {
        return outbound.find(() -> router.trust(target, tls));
    }

    /** The upstream's side of a request, by way of the meter, with its head set and nothing sent. */
    Future<HttpClientRequest> connect(
            ConnectionRoute route, HttpServerRequest request, ModelKey key, boolean generation) {
        if (key.headers().containsValue("") || !HttpRelay.canSend(key.headers())) {
            return Future.failedFuture(new ModelExchange.BadSetting(
                    "the key is empty, or holds a line break or another character that a header cannot carry"));
        }
        MeterRequest call = new MeterRequest(
                route.target(),
                route.addresses().stream().map(InetAddress::getHostAddress).toList(),
                route.hop(),
                tls,
                request.path(),
                generation,
                spec.prices(),
                ledger.toString());
        MultiMap headers = credentials.headers(request, key).set(MeterRequest.HEADER, call.encode());
        String uri = prefix + request.path() + PlaceholderKeySwapper.query(request);
        return Future.fromCompletionStage(meter.socket(), vertx.getOrCreateContext())
                .compose(socket -> outbound.meterRequest(socket, request.method(), uri))
                .map(upstream -> {
                    HttpRelay.copyHead(request, headers, upstream);
                    return upstream;
                });
    }

    String upstreamName() {
        return target.authority();
    }

    /** An error in a shape that the clients of every provider can show. */
    static void answer(HttpServerRequest request, int status, String message) {
        if (status == 503 && !request.response().headWritten()) {
            request.response().putHeader("retry-after", "2").putHeader("x-should-retry", "true");
        }
        JsonObject error = JsonObject.of("type", "api_error", "message", "Coppice: " + message);
        HttpRelay.answer(
                request,
                status,
                "application/json",
                JsonObject.of("type", "error", "error", error).encode());
    }
}
