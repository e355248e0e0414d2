package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.review.AttemptChangeCache;
import dev.coppice.orchestrator.review.AttemptComparisonService;
import dev.coppice.orchestrator.review.Scoreboard;
import io.vertx.ext.web.Router;
import java.nio.file.Path;

/** The routes that give a task's comparison, an attempt's patch, and the scoreboard. */
public record ComparisonAndPatchRoutes(
        TaskQueries tasks, AttemptChangeCache pending, AttemptComparisonService comparisons, Path temporaryFolder)
        implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/tasks/:id/diff")
                .handler(new PatchRoute(tasks, pending, comparisons.diffs(), temporaryFolder));
        router.get("/api/v1/scoreboard").handler(JsonResponses.json(200, context -> new Scoreboard(tasks).scores()));
        router.get("/api/v1/tasks/:id/comparison")
                .handler(JsonResponses.json(200, context -> comparisons.compare(tasks.get(context.pathParam("id")))));
    }
}
