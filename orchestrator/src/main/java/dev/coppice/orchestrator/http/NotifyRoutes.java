package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.notify.Notifier;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import java.util.function.Supplier;

/** The routes that try the notification channels and list what they have not taken. */
public final class NotifyRoutes {
    private final Notifier notifier;

    public NotifyRoutes(Notifier notifier) {
        this.notifier = notifier;
    }

    public void mount(Router router) {
        answer(router.post("/api/v1/notifications/test"), notifier::test);
        answer(router.get("/api/v1/notifications/failures"), notifier::failures);
    }

    private static void answer(Route route, Supplier<Object> result) {
        route.blockingHandler(
                context -> context.response()
                        .putHeader("Content-Type", "application/json")
                        .end(Json.write(result.get())),
                false);
    }
}
