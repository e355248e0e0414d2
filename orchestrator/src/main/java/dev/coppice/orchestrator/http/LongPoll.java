package dev.coppice.orchestrator.http;

import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;

/** Holds a request until something has happened, without holding a thread. */
final class LongPoll {
    private static final Duration LONGEST = Duration.ofSeconds(20);
    private static final long INTERVAL_MILLIS = 100;

    private final RoutingContext context;
    private final JsonResponses.Work<Boolean> ready;
    private final long since = System.nanoTime();

    private LongPoll(RoutingContext context, JsonResponses.Work<Boolean> ready) {
        this.context = context;
        this.ready = ready;
    }

    /** With {@code ?wait=true}, passes the request on to the next handler only once it is ready or has waited long. */
    static Handler<RoutingContext> until(JsonResponses.Work<Boolean> ready) {
        return context -> {
            if (RequestParser.flag(context, "wait")) {
                new LongPoll(context, ready).look();
            } else {
                context.next();
            }
        };
    }

    private void look() {
        JsonResponses.blocking(context, ready).onSuccess(isReady -> {
            if (isReady || System.nanoTime() - since > LONGEST.toNanos()) {
                context.next();
            } else if (!context.response().closed()) {
                context.vertx().setTimer(INTERVAL_MILLIS, timer -> look());
            }
        });
    }
}
