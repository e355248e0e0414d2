package dev.coppice.orchestrator.app;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.filesystem.SocketPath;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** Where the server listens: loopback for the browser and programs, and a unix socket for the command line. */
final class HttpListeners {
    private static final String LOOPBACK = "127.0.0.1";

    private final Vertx vertx;
    private final List<HttpServer> servers = new ArrayList<>();
    private volatile String origin = "";

    HttpListeners(Vertx vertx) {
        this.vertx = vertx;
    }

    /** Of the loopback listener, once it listens. */
    String origin() {
        return origin;
    }

    /** With {@code anyPort}, a port that is taken gives way to a free one. */
    void onLoopback(Router router, int port, boolean anyPort) throws InterruptedException {
        try {
            origin = "http://" + LOOPBACK + ":"
                    + listen(router, SocketAddress.inetSocketAddress(port, LOOPBACK))
                            .actualPort();
        } catch (IOException e) {
            if (!anyPort) {
                throw Refusal.unavailable("cannot listen on port " + port + " (" + e.getMessage()
                        + "); free it, or set another `port` in config.yaml");
            }
            onLoopback(router, 0, false);
        }
    }

    void onSocket(Router router, Path socket) throws IOException, InterruptedException {
        try (SocketPath path = SocketPath.of(socket)) {
            listen(router, SocketAddress.domainSocketAddress(path.path().toString()));
        }
        Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
    }

    private HttpServer listen(Router router, SocketAddress address) throws IOException, InterruptedException {
        // A form's field can be a whole prompt.
        HttpServerOptions options =
                new HttpServerOptions().setHttp2ClearTextEnabled(false).setMaxFormAttributeSize(-1);
        try {
            HttpServer server = vertx.createHttpServer(options)
                    .requestHandler(router)
                    .listen(address)
                    .toCompletionStage()
                    .toCompletableFuture()
                    .get();
            servers.add(server);
            return server;
        } catch (ExecutionException e) {
            throw new IOException(requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }

    /** Lets the answers that are under way go out, the one to the request to stop among them. */
    void close() {
        Future.join(servers.stream()
                        .map(server -> server.shutdown(500, TimeUnit.MILLISECONDS))
                        .toList())
                .otherwiseEmpty()
                .toCompletionStage()
                .toCompletableFuture()
                .join();
    }
}
