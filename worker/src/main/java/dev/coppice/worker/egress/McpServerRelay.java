package dev.coppice.worker.egress;

import dev.coppice.worker.spec.ModelKey;
import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Passes the agent's requests to the user's remote MCP servers, with the headers that only the gateway knows. */
record McpServerRelay(
        Map<String, RemoteMcpOrHookEndpoint> servers,
        PlaceholderKeySwapper credentials,
        TargetRouter router,
        OutboundConnector outbound) {
    /** The older transport names such a path of its own for the client's messages. */
    private static final Pattern MESSAGES = Pattern.compile("(/[\\w-]+)*/messages?/?");

    private static final Set<HttpMethod> METHODS = Set.of(HttpMethod.GET, HttpMethod.POST, HttpMethod.DELETE);

    void handle(HttpServerRequest request) {
        RemoteMcpOrHookEndpoint server = servers.get(request.getHeader(RemoteMcpOrHookEndpoint.HEADER));
        if (server == null || !credentials.carriesPlaceholder(request)) {
            HttpRelay.answer(request, 403, "This attempt has no such server.");
        } else if (request.path().equals(RemoteMcpOrHookEndpoint.PATH) && METHODS.contains(request.method())) {
            URI url = server.url();
            forward(
                    request,
                    server,
                    (url.getRawPath().isEmpty() ? "/" : url.getRawPath())
                            + (url.getRawQuery() == null ? "" : "?" + url.getRawQuery()));
        } else if (request.method().equals(HttpMethod.POST)
                && server.url().getRawPath().matches(".*/sse/?")
                && MESSAGES.matcher(request.path()).matches()) {
            forward(request, server, request.uri());
        } else {
            HttpRelay.answer(request, 404, "Only the server's own address is forwarded.");
        }
    }

    private void forward(HttpServerRequest request, RemoteMcpOrHookEndpoint server, String uri) {
        boolean tls = server.url().getScheme().equals("https");
        Optional<HostAndPort> target = HostAndPort.parse(server.url().getRawAuthority(), tls ? 443 : 80);
        if (target.isEmpty() || !HttpRelay.canSend(server.headers())) {
            HttpRelay.answer(request, 502, "The server's address or one of its headers cannot be sent.");
            return;
        }
        ResponseCredentialMasker mask = new ResponseCredentialMasker(
                ResponseCredentialMasker.secretsIn(server.headers()).toList());
        MultiMap headers =
                credentials.headers(request, new ModelKey("", server.headers())).remove(RemoteMcpOrHookEndpoint.HEADER);
        outbound.find(() -> router.trust(target.get(), tls))
                .compose(route -> outbound.decodedRequest(route, tls, request.method(), uri))
                .compose(upstream -> {
                    request.response().closeHandler(ignored -> upstream.reset());
                    HttpRelay.copyHead(request, headers, upstream);
                    request.pipeTo(upstream);
                    return upstream.response().compose(response -> answer(request, response, mask));
                })
                .onFailure(failure -> HttpRelay.answer(
                        request,
                        502,
                        "Cannot reach " + target.get().authority() + ": "
                                + mask.text(RemoteTextSanitizer.cause(failure))));
    }

    private Future<Void> answer(HttpServerRequest request, HttpClientResponse response, ResponseCredentialMasker mask) {
        // A challenge would have the agent try to sign in at the gateway.
        response.headers().remove("set-cookie").remove("www-authenticate");
        return response.statusCode() / 100 == 2
                ? HttpRelay.stream(response, request, mask, chunk -> {})
                : ReceivedErrorResponse.read(response, mask)
                        .onSuccess(error -> error.sendTo(request))
                        .mapEmpty();
    }
}
