package dev.coppice.worker.egress;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.spec.NetworkMode;
import dev.coppice.worker.spec.Registry;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetSocket;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Serves CONNECT and absolute-form requests to the targets that the {@link TargetRouter} admits, and reads of the user's registries. */
final class FilteringProxy {
    /** Half of the socket's connections, so that a busy download cannot shut out the model. */
    static final int MOST_AT_ONCE = EgressServer.MOST_CONNECTIONS / 2;

    private static final Pattern URL = Pattern.compile("(?is)http://(?:[^/?#]*@)?([^/?#]*)([^#]*).*");

    private final TargetRouter router;
    private final OutboundConnector outbound;
    private final RegistryRules registries;
    private final RegistryTunnels tunnels;
    private final EgressEventListener listener;
    private final Consumer<HttpConnection> tunnelClosed;
    private int active;

    /** {@code tunnelClosed} stands in for the close handler of a connection, which Vert.x drops when it becomes a tunnel. */
    FilteringProxy(
            TargetRouter router,
            OutboundConnector outbound,
            RegistryRules registries,
            RegistryTunnels tunnels,
            EgressEventListener listener,
            Consumer<HttpConnection> tunnelClosed) {
        this.registries = registries;
        this.tunnels = tunnels;
        this.router = router;
        this.outbound = outbound;
        this.listener = listener;
        this.tunnelClosed = tunnelClosed;
    }

    void handle(HttpServerRequest request) {
        Matcher url = URL.matcher(request.uri());
        if (router.mode() == NetworkMode.HOST) {
            HttpRelay.answer(request, 403, "There is no proxy in network mode host. Connect directly.");
        } else if (active >= MOST_AT_ONCE) {
            HttpRelay.answer(request, 503, "This attempt has " + MOST_AT_ONCE + " connections open. Close some first.");
        } else if (request.method().equals(HttpMethod.CONNECT)) {
            serve(request, request.uri(), true, target -> tunnel(request, target));
        } else if (url.matches()) {
            String path = url.group(2).startsWith("/") ? url.group(2) : "/" + url.group(2);
            serve(request, url.group(1), false, target -> forward(request, target, false, path));
        } else {
            HttpRelay.answer(request, 400, "The proxy takes http:// URLs, and CONNECT for everything else.");
        }
    }

    /** For a request inside a tunnel that {@link RegistryTunnels} has ended. */
    private void handleOpened(HttpServerRequest request) {
        request.pause();
        if (!request.uri().startsWith("/")
                || request.method().equals(HttpMethod.TRACE)
                || request.method().equals(HttpMethod.CONNECT)) {
            HttpRelay.answer(request, 405, "That is not forwarded to a package registry.");
        } else {
            serve(
                    request,
                    requireNonNullElse(request.getHeader("host"), ""),
                    request.isSSL(),
                    target -> forward(request, target, request.isSSL(), request.uri()));
        }
    }

    private void serve(
            HttpServerRequest request, String authority, boolean tunnelled, Function<HostAndPort, Future<Void>> carry) {
        HostAndPort target = HostAndPort.parse(authority, tunnelled ? 443 : 80).orElse(null);
        if (target == null) {
            String shown = RemoteTextSanitizer.host(authority);
            listener.hostRefused(shown);
            HttpRelay.answer(
                    request,
                    403,
                    shown + " is refused: it is not a plain host name or address. Spell it in the usual way,"
                            + " and admit a local service with --allow HOST:PORT");
            return;
        }
        active++;
        carry.apply(target).onComplete(ended -> active--).onFailure(failure -> fail(request, target, failure));
    }

    private void fail(HttpServerRequest request, HostAndPort target, Throwable failure) {
        if (failure instanceof TargetRouter.Refused) {
            listener.hostRefused(target.label());
            // For a CONNECT, most tools show the status line and drop the body.
            request.response().setStatusMessage(RemoteTextSanitizer.cause(failure));
            HttpRelay.answer(request, 403, String.valueOf(failure.getMessage()));
        } else {
            HttpRelay.answer(
                    request, 502, "Cannot reach " + target.authority() + ": " + RemoteTextSanitizer.cause(failure));
        }
    }

    /** A registry's tunnel is opened if a token must be added, or if nothing but reading is allowed there. */
    private Future<Void> tunnel(HttpServerRequest request, HostAndPort target) {
        List<Registry> there = registries.at(target);
        Supplier<Future<NetSocket>> opened = () -> tunnels.open(there.get(0).usesTls(), this::handleOpened);
        Future<NetSocket> connected = registries.hasCredentialsAt(target)
                ? opened.get()
                : outbound.find(() -> router.admit(target, true))
                        .compose(
                                route -> outbound.tunnel(route).onSuccess(far -> listener.hostReached(target.label())),
                                failure -> failure instanceof TargetRouter.Refused && !there.isEmpty()
                                        ? opened.get()
                                        : Future.failedFuture(failure));
        return connected.compose(far -> {
            if (request.response().closed()) {
                return far.close();
            }
            request.resume();
            return request.toNetSocket()
                    .map(near -> near.closeHandler(closed -> tunnelClosed.accept(request.connection())))
                    .compose(near -> Future.join(near.pipeTo(far), far.pipeTo(near)))
                    .otherwiseEmpty()
                    .<Void>mapEmpty()
                    .onComplete(ended -> far.close());
        });
    }

    private Future<Void> forward(HttpServerRequest request, HostAndPort target, boolean tls, String uri) {
        Optional<RegistryRules.Read> read = registries.read(target, tls, request, uri);
        Map<String, String> credentials =
                read.map(RegistryRules.Read::credentials).orElse(Map.of());
        if (!HttpRelay.canSend(credentials)) {
            return Future.failedFuture("your token for it holds a character that a header cannot carry");
        }
        MultiMap headers = HttpRelay.endToEnd(request.headers());
        credentials.forEach(headers::set);
        boolean verified = read.map(RegistryRules.Read::verified).orElse(true);
        return outbound.find(() -> read.isPresent() ? router.trust(target, tls) : router.admit(target, tls))
                .compose(route -> (tls
                                ? outbound.registryRequest(route, verified, request.method(), uri)
                                : outbound.plainRequest(route, request.method(), uri))
                        .compose(upstream -> {
                            listener.hostReached(target.label());
                            HttpRelay.copyHead(request, headers, upstream);
                            if (request.response().closed()) {
                                return upstream.connection().close();
                            }
                            request.response()
                                    .closeHandler(
                                            ignored -> upstream.connection().close());
                            ReplayableRequestBody body = new ReplayableRequestBody(
                                    request, new ReplayableRequestBody.Allowance(0), chunk -> {});
                            body.sendTo(upstream);
                            return upstream.response()
                                    .compose(response -> passBack(request, route, credentials, response))
                                    .onComplete(ended -> body.abandon());
                        }));
    }

    private static Future<Void> passBack(
            HttpServerRequest request,
            ConnectionRoute route,
            Map<String, String> credentials,
            HttpClientResponse response) {
        List<String> secrets = Stream.concat(route.secrets().stream(), ResponseCredentialMasker.secretsIn(credentials))
                .toList();
        ResponseCredentialMasker mask = new ResponseCredentialMasker(secrets);
        if (!credentials.isEmpty()) {
            // A session would open all that the token does.
            response.headers().remove("set-cookie");
        }
        if (route.hop() != null && response.statusCode() == 407) {
            return Future.failedFuture("the proxy " + route.hop() + " refused the credentials in HTTP_PROXY (407)");
        }
        if (secrets.isEmpty() || response.statusCode() < 400) {
            return HttpRelay.stream(response, request, mask, chunk -> {});
        }
        // Some servers quote the whole request in their error pages.
        return ReceivedErrorResponse.read(response, mask)
                .andThen(read -> read.result().sendTo(request))
                .mapEmpty();
    }
}
