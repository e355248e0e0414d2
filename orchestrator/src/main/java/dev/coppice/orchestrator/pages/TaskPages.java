package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.http.Services;
import dev.coppice.webui.page.Html;
import dev.coppice.webui.view.AttemptView;
import dev.coppice.webui.view.FormPage;
import dev.coppice.webui.view.TaskPage;
import dev.coppice.webui.view.TaskView;
import io.vertx.core.MultiMap;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A task's page, what can be done there, and the form that adds one. */
final class TaskPages {
    private final Services services;

    TaskPages(Services services) {
        this.services = services;
    }

    /** Opens the attempt that {@code id} names. For a task: one that is done, else one that runs, else the last. */
    static TaskPage open(TaskJson json, String id) {
        TaskView task = TaskViews.of(json, Instant.now());
        List<AttemptView> attempts = task.attempts();
        AttemptView open = attempts.stream()
                .filter(attempt -> attempt.id().equals(id))
                .findFirst()
                .or(() -> attempts.stream()
                        .filter(attempt -> attempt.state().name().equals("done"))
                        .findFirst())
                .or(() -> attempts.stream().filter(attempt -> !attempt.ended()).findFirst())
                .orElse(attempts.get(attempts.size() - 1));
        return new TaskPage(task, open);
    }

    Reply show(RoutingContext context) {
        String id = context.pathParam("id");
        return Reply.ok(Html.task(open(services.tasks().get(id), id)));
    }

    Reply cancel(RoutingContext context) {
        String id = context.pathParam("id");
        services.controls().cancel(id);
        return new Reply.SeeOther("/tasks/" + id);
    }

    Reply retry(RoutingContext context) {
        List<AttemptJson> attempts =
                services.controls().retry(context.pathParam("id"), Map.of()).attempts();
        return new Reply.SeeOther("/tasks/" + attempts.get(attempts.size() - 1).id());
    }

    Reply emptyForm() {
        List<String> latestRepo =
                services.tasks().recentRepos().stream().limit(1).toList();
        return Reply.ok(Html.form(form(Map.of("repo", latestRepo), null)));
    }

    Reply add(RoutingContext context) {
        MultiMap fields = context.request().formAttributes();
        Map<String, List<String>> typed =
                fields.names().stream().collect(Collectors.toMap(name -> name, fields::getAll));
        try {
            TaskJson task = services.submissions().submit(new TaskForm(form(typed, null)).request());
            return new Reply.SeeOther("/tasks/" + task.id());
        } catch (Refusal refusal) {
            return new Reply.Page(refusal.kind().status(), Html.form(form(typed, refusal.getMessage())));
        }
    }

    private FormPage form(Map<String, List<String>> typed, @Nullable String error) {
        List<String> agents = List.copyOf(services.settings().latest().agents().keySet());
        return new FormPage(typed, agents, services.tasks().recentRepos(), error);
    }
}
