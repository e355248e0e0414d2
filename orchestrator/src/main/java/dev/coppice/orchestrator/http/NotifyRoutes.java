package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.notify.Notifier;
import io.vertx.ext.web.Router;

/** The routes that try the notification channels and list what they have not taken. */
public record NotifyRoutes(ConfigLoader settings, Notifier notifier) implements RouteGroup {

    @Override
    public void mount(Router router) {
        router.post("/api/v1/notifications/test").handler(JsonResponses.json(200, context -> {
            // Refuses a broken config.yaml, where the notifier would go on with the last good one.
            settings.fresh();
            return notifier.test();
        }));
        router.get("/api/v1/notifications/failures").handler(JsonResponses.json(200, context -> notifier.failures()));
    }
}
