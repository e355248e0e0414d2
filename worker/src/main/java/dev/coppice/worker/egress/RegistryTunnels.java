package dev.coppice.worker.egress;

import dev.coppice.worker.spec.RegistryAccess;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.PfxOptions;
import io.vertx.core.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Ends a tunnel to a registry at a server of the proxy's own, so that each request in it can be judged. */
final class RegistryTunnels {
    private final Vertx vertx;
    private final Path socket;
    private final @Nullable Path certificates;
    private final Function<HttpServerOptions, HttpServer> newServer;
    private final Map<Boolean, Future<SocketAddress>> servers = new HashMap<>();
    private @Nullable NetClient client;

    /** Its sockets lie beside {@code socket}. */
    RegistryTunnels(
            Vertx vertx, Path socket, @Nullable Path certificates, Function<HttpServerOptions, HttpServer> newServer) {
        this.vertx = vertx;
        this.socket = socket;
        this.certificates = certificates;
        this.newServer = newServer;
    }

    Future<NetSocket> open(boolean tls, Handler<HttpServerRequest> handler) {
        NetClient connector = client == null ? vertx.createNetClient() : client;
        client = connector;
        return servers.computeIfAbsent(tls, same -> listen(tls, handler))
                .compose(connector::connect)
                .map(far -> far.pause().exceptionHandler(HttpRelay::logLost));
    }

    private Future<SocketAddress> listen(boolean tls, Handler<HttpServerRequest> handler) {
        HttpServerOptions options = HttpRelay.serverOptions().setSsl(tls);
        if (tls && certificates == null) {
            return Future.failedFuture("this registry was added after the turn began");
        }
        if (certificates != null) {
            options.setKeyCertOptions(new PfxOptions()
                    .setPath(certificates.resolve(RegistryAccess.KEY_STORE).toString())
                    .setPassword(RegistryAccess.PASSWORD));
        }
        // No longer than the main socket's name, which is known to fit.
        Path own = socket.resolveSibling(tls ? "tls" : "plain");
        SocketAddress address = SocketAddress.domainSocketAddress(own.toString());
        return vertx.executeBlocking(() -> Files.deleteIfExists(own), false)
                .compose(cleared ->
                        newServer.apply(options).requestHandler(handler).listen(address))
                .map(address);
    }
}
