package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.execution.ShellAndPreviewAssignments;
import dev.coppice.orchestrator.queue.AttachService;
import io.vertx.ext.web.Router;

/** The routes behind {@code coppice attach} and {@code coppice shell ID}. */
public record TerminalRoutes(AttachService takeovers, ShellAndPreviewAssignments sandboxes) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.post("/api/v1/tasks/:id/attach")
                .handler(JsonResponses.json(
                        200, context -> takeovers.attach(context.pathParam("id"), RequestParser.environment(context))));
        router.get("/api/v1/tasks/:id/sandbox")
                .handler(JsonResponses.json(200, context -> sandboxes.forShell(context.pathParam("id"))));
    }
}
