package dev.coppice.e2e.fleet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.coppice.e2e.harness.Installation;
import dev.coppice.e2e.harness.Loopback;
import dev.coppice.e2e.harness.Running;
import dev.coppice.e2e.harness.Waiting;
import io.temporal.testserver.TestServer;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Assumptions;

/** The real Temporal server that {@code COPPICE_TEMPORAL} names, on loopback. With {@code none}, the SDK's test server. */
final class Temporal implements AutoCloseable {
    private static final String PROGRAM = System.getenv("COPPICE_TEMPORAL");

    private final Installation owner = new Installation();
    private final int port = Loopback.freePort();
    private Closeable running;

    Temporal() {
        assertThat(PROGRAM)
                .as("run the tests with bin/test, which sets COPPICE_TEMPORAL")
                .isNotBlank();
        start();
    }

    static boolean isReal() {
        return !"none".equals(PROGRAM);
    }

    /** For what the SDK's server cannot serve. Says so if it is left out. */
    static boolean serves(String what) {
        if (!isReal()) {
            System.err.println("NOT RUN, for lack of a real Temporal server: " + what);
        }
        return isReal();
    }

    static void requireReal(String what) {
        Assumptions.assumeTrue(serves(what));
    }

    int port() {
        return port;
    }

    void start() {
        if (!isReal()) {
            running = TestServer.createPortBoundServer(port, true);
            return;
        }
        Running server = owner.start(
                owner.home(),
                new byte[0],
                List.of(
                        PROGRAM,
                        "server",
                        "start-dev",
                        "--headless",
                        "--ip",
                        "127.0.0.1",
                        "--port",
                        Integer.toString(port),
                        "--db-filename",
                        owner.home().resolve("temporal.db").toString(),
                        "--log-level",
                        "error"));
        running = () -> {
            server.handle().destroyForcibly();
            server.finish();
        };
        Waiting.eventually()
                .until(() -> !server.handle().isAlive() || server.out().contains("Server:"));
        assertThat(server.handle().isAlive()).as(server.err()).isTrue();
    }

    void kill() throws IOException {
        running.close();
    }

    /** All that the server has stored. */
    String contents() {
        return owner.exec("sh", "-c", "cat ~/temporal.db* | tr -cd '[:print:]'")
                .ok()
                .out();
    }

    @Override
    public void close() throws IOException {
        kill();
        owner.close();
    }
}
