package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.scheduler.QueueControls;
import io.vertx.ext.web.Router;

/** The routes that show, pause and resume the queue. */
public record QueueRoutes(QueueControls queue) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/queue").handler(JsonResponses.json(200, context -> queue.queue()));
        router.post("/api/v1/queue/pause").handler(JsonResponses.json(200, context -> queue.pause()));
        router.post("/api/v1/queue/resume")
                .handler(JsonResponses.json(200, context -> queue.resume(RequestParser.environment(context))));
    }
}
