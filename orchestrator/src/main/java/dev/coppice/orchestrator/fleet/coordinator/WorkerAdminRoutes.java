package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.orchestrator.http.RequestParser;
import dev.coppice.orchestrator.http.RouteGroup;
import io.vertx.ext.web.Router;

/** The routes with which the user lists, enrols and revokes workers. */
public record WorkerAdminRoutes(FleetCoordinator fleet) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/workers").handler(JsonResponses.json(200, context -> fleet.describe()));
        router.post("/api/v1/workers")
                .handler(JsonResponses.json(
                        201,
                        context -> fleet.enrol(requireNonNullElse(
                                RequestParser.body(context, FleetJson.Enrolment.class)
                                        .name(),
                                ""))));
        router.delete("/api/v1/workers/:name")
                .handler(JsonResponses.json(200, context -> fleet.revoke(context.pathParam("name"))));
    }
}
