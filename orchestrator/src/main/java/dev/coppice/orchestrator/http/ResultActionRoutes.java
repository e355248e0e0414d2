package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.AcceptRequest;
import dev.coppice.orchestrator.api.LandingsRequest;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.landing.AgentMergeRequester;
import dev.coppice.orchestrator.landing.CleanupService;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.landing.OpenedWorktrees;
import dev.coppice.orchestrator.landing.ResultDiscarder;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Objects;

/** The routes that land, open and drop results. */
public record ResultActionRoutes(
        LandingService landings,
        AgentMergeRequester conflicts,
        OpenedWorktrees opened,
        ResultDiscarder discarder,
        CleanupService cleanup,
        UserEnvironment user)
        implements RouteGroup {

    @Override
    public void mount(Router router) {
        router.post("/api/v1/tasks/:id/accept")
                .handler(JsonResponses.json(
                        202,
                        context -> landings.accept(
                                context.pathParam("id"), RequestParser.body(context, AcceptRequest.class))));
        router.post("/api/v1/landings").handler(JsonResponses.json(202, context -> {
            LandingsRequest request = RequestParser.body(context, LandingsRequest.class);
            return landings.acceptAll(
                    Objects.requireNonNullElse(request.ids(), List.<String>of()).stream()
                            .map(String::valueOf)
                            .toList(),
                    Objects.requireNonNullElse(request.options(), AcceptRequest.PLAIN));
        }));
        router.get("/api/v1/landings/:id").handler(JsonResponses.json(200, context -> landings.batch(number(context))));
        router.post("/api/v1/landings/:id/cancel")
                .handler(JsonResponses.json(200, context -> landings.cancelBatch(number(context))));
        router.post("/api/v1/tasks/:id/resolve").handler(JsonResponses.json(200, context -> {
            user.handOver(RequestParser.environment(context));
            return conflicts.handOver(context.pathParam("id"), context.request().getParam("into"));
        }));
        router.post("/api/v1/tasks/:id/open")
                .handler(JsonResponses.json(200, context -> opened.open(context.pathParam("id"))));
        router.post("/api/v1/tasks/:id/discard")
                .handler(JsonResponses.json(200, context -> discarder.discard(context.pathParam("id"))));
        router.post("/api/v1/clean").handler(JsonResponses.json(200, context -> cleanup.clean()));
    }

    public static long number(RoutingContext context) {
        String id = context.pathParam("id");
        if (!id.matches("\\d{1,15}")) {
            throw Refusal.badInput("a landing's id is a number");
        }
        return Long.parseLong(id);
    }
}
