package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.execution.ResultSandboxSpecs;
import dev.coppice.orchestrator.queue.TerminalTakeovers;
import io.vertx.ext.web.Router;

/** The routes behind {@code coppice attach} and {@code coppice shell ID}. */
public record TerminalRoutes(TerminalTakeovers takeovers, ResultSandboxSpecs sandboxes) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.post("/api/v1/tasks/:id/attach")
                .handler(JsonResponses.json(
                        200, context -> takeovers.attach(context.pathParam("id"), JsonResponses.environment(context))));
        router.get("/api/v1/tasks/:id/sandbox")
                .handler(JsonResponses.json(200, context -> sandboxes.forShell(context.pathParam("id"))));
    }
}
