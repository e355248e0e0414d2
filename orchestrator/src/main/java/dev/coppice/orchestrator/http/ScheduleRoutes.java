package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.schedule.Schedules;
import io.vertx.ext.web.Router;

/** The routes that add, list and remove schedules. */
final class ScheduleRoutes {
    private ScheduleRoutes() {}

    static void mount(Router router, Schedules schedules) {
        router.post("/api/v1/schedules")
                .handler(Replies.json(201, context -> schedules.add(Replies.body(context, ScheduleRequest.class))));
        router.get("/api/v1/schedules").handler(Replies.json(200, context -> schedules.list()));
        router.delete("/api/v1/schedules/:id")
                .handler(Replies.json(200, context -> schedules.remove(context.pathParam("id"))));
    }
}
