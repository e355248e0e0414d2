package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.BatchRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.submit.Submissions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** The routes that add tasks, and list the templates for them. */
public record SubmissionRoutes(Submissions submissions, TaskTemplates templates) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/templates").handler(JsonResponses.json(200, context -> templates.list()));
        router.post("/api/v1/batches")
                .handler(JsonResponses.json(
                        201,
                        context -> submissions.submitOnce(
                                RequestParser.body(context, BatchRequest.class), idempotencyKey(context))));
        router.post("/api/v1/tasks")
                .handler(JsonResponses.json(
                        201,
                        context -> submissions.submitOnce(
                                RequestParser.body(context, TaskRequest.class), idempotencyKey(context))));
    }

    private static @Nullable String idempotencyKey(RoutingContext context) {
        return context.request().getHeader("Idempotency-Key");
    }
}
