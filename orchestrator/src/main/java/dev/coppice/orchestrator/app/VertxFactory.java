package dev.coppice.orchestrator.app;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.time.Duration;

/** Makes the Vert.x instance of a server, a worker or a shell. */
final class VertxFactory {
    private VertxFactory() {}

    static Vertx create() {
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(2)
                .setUseDaemonThread(true)
                .setMaxWorkerExecuteTime(Duration.ofHours(1).toNanos())
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    }
}
