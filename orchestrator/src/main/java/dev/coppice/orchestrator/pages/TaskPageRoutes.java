package dev.coppice.orchestrator.pages;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.settings.AgentDefinition;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.TaskPage;
import dev.coppice.webui.view.TaskView;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** A task's page, and what can be done there. */
public record TaskPageRoutes(
        TaskQueries tasks, TaskControls controls, Consumer<String> canceller, ConfigLoader settings)
        implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/tasks/:id").handler(PageResponse.from(this::show));
        router.post("/tasks/:id/continue").handler(PageRoutes.form()).handler(PageResponse.from(this::reply));
        router.post("/tasks/:id/cancel").handler(PageResponse.from(this::cancel));
        router.post("/tasks/:id/retry").handler(PageResponse.from(this::retry));
    }

    /** The attempt that {@code id} names. For a task: one that is done, else one that runs, else the last. */
    static AttemptJson opened(TaskJson task, String id) {
        List<AttemptJson> attempts = task.attempts();
        return attempts.stream()
                .filter(attempt -> attempt.id().equals(id))
                .findFirst()
                .or(() -> attempts.stream()
                        .filter(attempt -> task.improve() != null || attempt.state() == StateName.DONE)
                        .findFirst())
                .or(() -> attempts.stream().filter(attempt -> !attempt.ended()).findFirst())
                .orElse(attempts.get(attempts.size() - 1));
    }

    private PageResponse show(RoutingContext context) {
        TaskJson task = tasks.get(context.pathParam("id"));
        AttemptJson attempt = opened(task, context.pathParam("id"));
        TaskView view = TaskViews.of(task, tasks);
        AgentDefinition agent = settings.latest()
                .agents()
                .get(tasks.attempt(attempt.id()).choice().agent());
        return PageResponse.ok(PageRenderer.task(new TaskPage(
                view,
                view.attempt(attempt.id()),
                TurnViews.of(attempt, agent != null && agent.script()),
                task.improve() == null
                        ? List.of()
                        : LoopViews.settings(
                                requireNonNull(tasks.task(task.id()).options().goal())))));
    }

    private PageResponse cancel(RoutingContext context) {
        String id = context.pathParam("id");
        canceller.accept(id);
        return new PageResponse.SeeOther("/tasks/" + id);
    }

    private PageResponse retry(RoutingContext context) {
        List<AttemptJson> attempts =
                controls.retry(context.pathParam("id"), Map.of()).attempts();
        return new PageResponse.SeeOther(
                "/tasks/" + attempts.get(attempts.size() - 1).id());
    }

    private PageResponse reply(RoutingContext context) {
        MultiMap fields = context.request().formAttributes();
        String text = TaskFormReader.withPlainNewlines(Objects.requireNonNullElse(fields.get("text"), ""));
        controls.reply(context.pathParam("id"), text, fields.contains("approve"), Map.of());
        return new PageResponse.Done();
    }
}
