package dev.coppice.worker.ports;

import dev.coppice.worker.attempt.AttemptFolder;
import dev.coppice.worker.filesystem.BundledFiles;
import dev.coppice.worker.filesystem.SocketPath;
import dev.coppice.worker.image.SandboxRootSystem;
import dev.coppice.worker.spec.SandboxPaths;
import dev.coppice.worker.threads.Futures;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Brings a port of a sandbox to the host's loopback. The sandbox connects outwards, to a socket that it cannot replace: one of its own could be a link to any socket of the user's. */
public final class PublishedPort implements AutoCloseable {
    private static final String SCRIPT = "publish.sh";

    private final Vertx vertx;
    private final int inside;
    private final PortRelay relay;
    private final String deployment;

    private PublishedPort(Vertx vertx, int inside, PortRelay relay, String deployment) {
        this.vertx = vertx;
        this.inside = inside;
        this.relay = relay;
        this.deployment = deployment;
    }

    /** Listens at once, and with {@code onHost} 0 on any free port. Blocks. */
    public static PublishedPort open(Vertx vertx, int onHost, int inside) throws IOException {
        PortRelay relay = new PortRelay(onHost);
        try {
            return new PublishedPort(vertx, inside, relay, Futures.waitFor(vertx.deployVerticle(relay)));
        } catch (IOException e) {
            throw new IOException(
                    "cannot listen on port " + onHost + " (" + e.getMessage()
                            + "); free it, or name another, as in --publish 8000:" + inside,
                    e);
        }
    }

    /** The words to put before the sandbox's command. */
    public static List<String> prefix(List<PublishedPort> ports, Path turnFiles, SandboxRootSystem system)
            throws IOException {
        Files.writeString(turnFiles.resolve(SCRIPT), BundledFiles.text(PublishedPort.class, SCRIPT));
        List<String> words = new ArrayList<>(system.helper("bash"));
        words.addAll(List.of(
                SandboxPaths.TURN_FILES.resolve(SCRIPT).toString(),
                String.join("\n", system.helper("socat")),
                ports.stream().map(port -> Integer.toString(port.inside)).collect(Collectors.joining(" "))));
        return words;
    }

    /** Call it before the sandbox starts. Blocks. */
    public void serve(AttemptFolder folder) throws IOException {
        try (SocketPath socket = SocketPath.of(folder.socket().resolveSibling("port-" + inside))) {
            Futures.waitFor(relay.serve(socket.path()));
        }
    }

    public int onHost() {
        return relay.port();
    }

    public int inside() {
        return inside;
    }

    /** Whether anything listens inside. Blocks. */
    public boolean isUp() throws IOException {
        return Futures.waitFor(relay.probe());
    }

    /** The time since the host last sent anything. */
    public Duration idle() {
        return relay.idle();
    }

    @Override
    public void close() throws IOException {
        Futures.waitFor(vertx.undeploy(deployment));
    }
}
