package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.schedule.ScheduleService;
import io.vertx.ext.web.Router;

/** The routes that add, list and remove schedules. */
public record ScheduleRoutes(ScheduleService schedules) implements RouteGroup {

    @Override
    public void mount(Router router) {
        router.post("/api/v1/schedules")
                .handler(JsonResponses.json(
                        201, context -> schedules.add(RequestParser.body(context, ScheduleRequest.class))));
        router.get("/api/v1/schedules").handler(JsonResponses.json(200, context -> schedules.list()));
        router.delete("/api/v1/schedules/:id")
                .handler(JsonResponses.json(200, context -> schedules.remove(context.pathParam("id"))));
    }
}
