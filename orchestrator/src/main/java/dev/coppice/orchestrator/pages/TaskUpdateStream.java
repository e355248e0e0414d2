package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Tells open pages, as server-sent events, that a task changed. Events carry nothing, so a burst becomes one, and a
 * slow reader costs no memory. The first is sent at once, for whatever the page missed before it connected.
 */
final class TaskUpdateStream {
    private static final long TICK_MILLIS = 200;

    /** Often enough that a proxy does not take the stream for dead. */
    private static final int TICKS_BETWEEN_PINGS = 100;

    private final Set<Reader> readers = ConcurrentHashMap.newKeySet();

    /** May be called on any thread. */
    void changed(String taskId) {
        for (Reader reader : readers) {
            if (reader.onlyTask == null || reader.onlyTask.equals(taskId) || taskId.equals(TaskUpdateFeed.QUEUE)) {
                reader.stale.set(true);
            }
        }
    }

    void open(RoutingContext context) {
        Reader reader = new Reader(context.request().getParam("task"), context.response());
        context.response()
                .setChunked(true)
                .putHeader("Content-Type", "text/event-stream")
                .putHeader("X-Accel-Buffering", "no");
        readers.add(reader);
        Vertx vertx = context.vertx();
        long timer = vertx.setPeriodic(1, TICK_MILLIS, id -> reader.tick());
        context.addEndHandler(end -> {
            vertx.cancelTimer(timer);
            readers.remove(reader);
        });
    }

    private static final class Reader {
        private final @Nullable String onlyTask;
        private final HttpServerResponse response;
        private final AtomicBoolean stale = new AtomicBoolean(true);
        private long ticks;

        Reader(@Nullable String onlyTask, HttpServerResponse response) {
            this.onlyTask = onlyTask;
            this.response = response;
        }

        void tick() {
            if (response.closed() || response.writeQueueFull()) {
                return;
            }
            if (stale.getAndSet(false)) {
                response.write("data: changed\n\n");
            } else if (++ticks % TICKS_BETWEEN_PINGS == 0) {
                response.write(":\n\n");
            }
        }
    }
}
