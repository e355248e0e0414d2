package dev.coppice.orchestrator.http;

import dev.coppice.orchestrator.api.ReplyRequest;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.format.ExperimentTsvFormatter;
import dev.coppice.orchestrator.queue.Inbox;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.TaskFilter;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** The routes that show tasks, and reply to, cancel or retry them. */
public record TaskRoutes(
        TaskQueries tasks, TaskControls controls, RestrictedCallerGuard restricted, Function<String, TaskJson> cancel)
        implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/api/v1/tasks").handler(JsonResponses.json(200, this::list));
        router.get("/api/v1/tasks/:id")
                .handler(LongPoll.until(context -> tasks.hasEnded(id(context))))
                .handler(JsonResponses.json(200, context -> tasks.get(id(context))));
        router.post("/api/v1/tasks/:id/reply").handler(JsonResponses.json(200, this::reply));
        router.post("/api/v1/tasks/:id/cancel").handler(JsonResponses.json(200, context -> cancel.apply(id(context))));
        router.post("/api/v1/tasks/:id/retry")
                .handler(JsonResponses.json(
                        200, context -> controls.retry(id(context), RequestParser.environment(context))));
        router.get("/api/v1/tasks/:id/rounds.tsv")
                .handler(context -> JsonResponses.blocking(
                                context, ignored -> ExperimentTsvFormatter.tsv(tasks.get(id(context))))
                        .onSuccess(table -> context.response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, "text/tab-separated-values; charset=utf-8")
                                .end(table)));
    }

    private List<TaskJson> list(RoutingContext context) {
        int limit = RequestParser.number(context, "limit")
                .map(given -> (int) Math.min(Math.max(given, 0), Integer.MAX_VALUE))
                .orElse(Integer.MAX_VALUE);
        String repo = context.request().getParam("repo");
        Long before = RequestParser.number(context, "before").orElse(null);
        return RequestParser.flag(context, "needsMe")
                ? new Inbox(tasks).list(repo, limit, before)
                : tasks.list(new TaskFilter(null, null, repo, limit, before));
    }

    private TaskJson reply(RoutingContext context) {
        ReplyRequest reply = RequestParser.body(context, ReplyRequest.class);
        if (reply.restricted()) {
            restricted.requireAllowed(tasks.task(id(context)));
        }
        return controls.reply(
                id(context),
                Objects.requireNonNullElse(reply.text(), ""),
                reply.approve(),
                Objects.requireNonNullElse(reply.environment(), Map.of()));
    }

    private static String id(RoutingContext context) {
        return context.pathParam("id");
    }
}
