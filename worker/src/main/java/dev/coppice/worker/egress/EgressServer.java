package dev.coppice.worker.egress;

import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Listens on one attempt's socket, and hands each request to the gateway, the relay or the proxy. All runs on one event loop. */
final class EgressServer extends VerticleBase {
    static final int MOST_CONNECTIONS = 512;

    private final Path socket;
    private final Egress.Options options;
    private final EgressEventListener listener;
    private final MeterProcessHandle meter;
    private final HostNetwork network;
    private final Promise<Void> stopped = Promise.promise();
    private final AtomicBoolean servingModel = new AtomicBoolean();
    private final Set<HttpConnection> connections = new HashSet<>();
    private volatile @Nullable ModelGateway gateway;
    private volatile @Nullable String ended;
    private @Nullable HttpServer server;

    EgressServer(
            Path socket,
            Egress.Options options,
            EgressEventListener listener,
            MeterProcessHandle meter,
            HostNetwork network) {
        this.meter = meter;
        this.socket = socket;
        this.options = options;
        this.listener = listener;
        this.network = network;
    }

    @Override
    public Future<?> start() {
        TargetRouter router =
                new TargetRouter(options.network(), new CorporateProxy(options.proxyVariables()), network);
        OutboundConnector outbound =
                new OutboundConnector(vertx, network, options.registries().certificates(), MOST_CONNECTIONS);
        FilteringProxy proxy = new FilteringProxy(
                router,
                outbound,
                new RegistryRules(options.registries().registries()),
                new RegistryTunnels(vertx, socket, options.registries().certificates(), this::newServer),
                listener,
                connections::remove);
        McpServerRelay relay = new McpServerRelay(
                options.servers(), new PlaceholderKeySwapper(options.placeholder()), router, outbound);
        GatewaySpec spec = options.gateway();
        gateway = spec == null ? null : new ModelGateway(vertx, spec, options, router, outbound, meter, listener);
        server = newServer(HttpRelay.serverOptions()).requestHandler(request -> dispatch(request, proxy, relay));
        return server.listen(SocketAddress.domainSocketAddress(socket.toString()));
    }

    private HttpServer newServer(HttpServerOptions http) {
        return vertx.createHttpServer(http).connectionHandler(this::accept).exceptionHandler(HttpRelay::logLost);
    }

    @Override
    public Future<?> stop() {
        Future<Void> closed = server == null ? Future.succeededFuture() : server.close();
        return closed.andThen(result -> {
            cutModelStreams();
            serveModel(false);
            stopped.handle(result);
        });
    }

    /**
     * Completes once the sandbox can send nothing more. Undeploying takes longer if a host has stopped reading, since its socket
     * closes only when the write has timed out.
     */
    Future<Void> stopped() {
        return stopped.future();
    }

    /** Synchronized, so that the meter never hears of a release before its retain. */
    synchronized void serveModel(boolean open) {
        if (servingModel.getAndSet(open) == open || gateway == null) {
            return;
        }
        if (open) {
            meter.retain();
        } else {
            meter.release();
            context.runOnContext(ignored -> cutModelStreams());
        }
    }

    synchronized void serveModelUntil(CompletionStage<String> end) {
        end.thenAccept(reason -> {
            ended = reason;
            serveModel(false);
        });
        serveModel(ended == null);
    }

    private void cutModelStreams() {
        ModelGateway model = gateway;
        if (model != null) {
            model.cutAll();
        }
    }

    private void accept(HttpConnection connection) {
        connection.exceptionHandler(HttpRelay::logLost).closeHandler(closed -> connections.remove(connection));
        connections.add(connection);
        if (connections.size() > MOST_CONNECTIONS) {
            connection.close();
        }
    }

    private void dispatch(HttpServerRequest request, FilteringProxy proxy, McpServerRelay relay) {
        request.pause();
        ModelGateway model = gateway;
        String endReason = ended;
        if (request.method().equals(HttpMethod.TRACE)) {
            // Its answer would repeat the credentials that are added on the way.
            HttpRelay.answer(request, 405, "TRACE is not forwarded.");
        } else if (request.method().equals(HttpMethod.CONNECT) || !request.uri().startsWith("/")) {
            proxy.handle(request);
        } else if (request.headers().contains(RemoteMcpOrHookEndpoint.HEADER) && servingModel.get()) {
            relay.handle(request);
        } else if (model == null) {
            ModelGateway.answer(request, 404, "This attempt's agent has no model gateway.");
        } else if (endReason != null) {
            ModelGateway.answer(request, 400, endReason);
        } else if (!servingModel.get()) {
            ModelGateway.answer(request, 503, "The model gateway serves only while the agent runs.");
        } else {
            model.handle(request);
        }
    }
}
