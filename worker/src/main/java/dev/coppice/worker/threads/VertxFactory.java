package dev.coppice.worker.threads;

import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.time.Duration;

/** Makes all of Coppice's Vert.x instances. */
public final class VertxFactory {
    /** No agent waits longer for a silent model. */
    private static final Duration WRITE_TIMEOUT = Duration.ofMinutes(5);

    private VertxFactory() {}

    public static Vertx create(int eventLoops) {
        return create(eventLoops, WRITE_TIMEOUT);
    }

    /** An outgoing connection is closed when a write to it takes longer than {@code writeTimeout}. */
    public static Vertx create(int eventLoops, Duration writeTimeout) {
        return Vertx.builder()
                .withTransport(new WriteTimeoutTransport(writeTimeout))
                .with(new VertxOptions()
                        .setEventLoopPoolSize(eventLoops)
                        .setUseDaemonThread(true)
                        .setMaxWorkerExecuteTime(Duration.ofHours(1).toNanos())
                        .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)))
                .build();
    }
}
