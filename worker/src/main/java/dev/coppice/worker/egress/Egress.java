package dev.coppice.worker.egress;

import dev.coppice.worker.filesystem.SocketPath;
import dev.coppice.worker.spec.GatewaySpec;
import dev.coppice.worker.spec.ModelKeySource;
import dev.coppice.worker.spec.NetworkSpec;
import dev.coppice.worker.spec.RegistryAccess;
import dev.coppice.worker.spec.RemoteMcpOrHookEndpoint;
import dev.coppice.worker.threads.Futures;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A sandbox's only way out: one unix socket that carries the model gateway and the filtering proxy. */
public final class Egress implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Egress.class);

    /**
     * What one attempt may reach.
     *
     * @param placeholder the key that the agent holds; in network mode {@code host} it must be hard to guess
     * @param proxyVariables the user's {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY}, in either case
     * @param ledger where the meter writes the bills
     */
    public record Options(
            NetworkSpec network,
            @Nullable GatewaySpec gateway,
            ModelKeySource keys,
            Map<String, RemoteMcpOrHookEndpoint> servers,
            RegistryAccess registries,
            String placeholder,
            Map<String, String> proxyVariables,
            Path ledger) {
        @Override
        public String toString() {
            return "Options[" + network + "]";
        }
    }

    private final Vertx vertx;
    private final Path socket;
    private final SocketPath name;
    private final EgressServer server;
    private final String deployment;
    private final AtomicBoolean closed = new AtomicBoolean();

    private Egress(Vertx vertx, Path socket, SocketPath name, EgressServer server, String deployment) {
        this.name = name;
        this.vertx = vertx;
        this.socket = socket;
        this.server = server;
        this.deployment = deployment;
    }

    /** Blocks until the socket listens. The gateway starts closed. */
    public static Egress open(
            Vertx vertx, Path socket, Options options, EgressEventListener listener, MeterProcessHandle meter)
            throws IOException {
        return open(vertx, socket, options, listener, meter, new SystemHostNetwork());
    }

    static Egress open(
            Vertx vertx,
            Path socket,
            Options options,
            EgressEventListener listener,
            MeterProcessHandle meter,
            HostNetwork network)
            throws IOException {
        Files.createDirectories(socket.toAbsolutePath().getParent());
        Files.deleteIfExists(socket);
        // It stays, since the servers for registries are started only when they are needed.
        SocketPath name = SocketPath.of(socket);
        try {
            EgressServer server = new EgressServer(name.path(), options, listener, meter, network);
            return new Egress(vertx, socket, name, server, Futures.waitFor(vertx.deployVerticle(server)));
        } catch (IOException e) {
            name.close();
            throw new IOException("Cannot serve the sandbox's network at " + socket + ": " + e.getMessage(), e);
        }
    }

    /** Opens or closes the gateway. Closing it cuts the model's streams, and leaves the proxy as it is. */
    public void serveModel(boolean open) {
        server.serveModel(open);
    }

    /** Opens the gateway until {@code end} gives a reason. That is then its answer to every call, which no agent retries. */
    public void serveModelUntil(CompletionStage<String> end) {
        server.serveModelUntil(end);
    }

    /** Cuts the sandbox's side of every stream and tunnel. Off the event loop it waits, so that the listener has received all usage. */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        try (name) {
            Files.deleteIfExists(socket);
        } catch (IOException e) {
            LOG.warn("Cannot remove {}: {}", socket, e.toString());
        }
        try {
            Future<?> stopped = Future.any(server.stopped(), vertx.undeploy(deployment));
            if (!Context.isOnEventLoopThread()) {
                Futures.waitFor(stopped);
            }
        } catch (IOException e) {
            LOG.warn("The server at {} did not stop cleanly: {}", socket, e.getMessage());
        }
    }
}
