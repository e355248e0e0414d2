package dev.coppice.worker.egress;

import dev.coppice.worker.threads.Futures;
import dev.coppice.worker.threads.VertxFactory;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** The meter's process. It serves on the socket that its argument names, until its standard input ends. */
public final class MeterMain {
    /** The line that it prints once it listens. */
    static final String READY = "ready";

    /** What a server that lives sends before it closes the input. */
    static final int RELEASED = '\n';

    /** A provider that never answers must not keep the process for ever. */
    private static final int LAST_MINUTES = 10;

    private MeterMain() {}

    public static void main(String[] arguments) throws IOException {
        Vertx vertx = VertxFactory.create(1);
        Path socket = Path.of(arguments[0]);
        MeterServer server = new MeterServer(socket, new SystemHostNetwork());
        Futures.waitFor(vertx.deployVerticle(server));
        System.out.println(READY);

        boolean crashed = System.in.read() != RELEASED;
        Files.deleteIfExists(socket);
        server.finish(crashed)
                .completeOnTimeout(null, LAST_MINUTES, TimeUnit.MINUTES)
                .join();
        System.exit(0);
    }
}
