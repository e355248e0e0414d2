package dev.coppice.orchestrator.pages;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ScheduleJson;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.schedule.ScheduleService;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.ScheduleView;
import dev.coppice.webui.view.SchedulesPage;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The list of schedules. {@link TaskFormRoutes} adds and edits them. */
public record SchedulePageRoutes(ScheduleService schedules) implements RouteGroup {
    @Override
    public void mount(Router router) {
        router.get("/schedules")
                .handler(PageResponse.from(context -> list(context.request().getParam("saved"))));
        router.post("/schedules/:id/remove").handler(PageResponse.from(this::remove));
    }

    /** Warnings take a look into the repository and at the keys, so only the schedule that was {@code saved} gets them. */
    private PageResponse list(@Nullable String saved) {
        Map<String, ScheduleRequest> requests = schedules.requests();
        return PageResponse.ok(PageRenderer.schedules(new SchedulesPage(
                schedules.list().stream()
                        .flatMap(schedule -> Stream.ofNullable(requests.get(schedule.id()))
                                .map(request -> view(schedule, requireNonNull(request.task()))))
                        .toList(),
                saved != null && requests.containsKey(saved) ? schedules.warnings(saved) : List.of())));
    }

    private PageResponse remove(RoutingContext context) {
        schedules.remove(context.pathParam("id"));
        return new PageResponse.Done();
    }

    private static ScheduleView view(ScheduleJson schedule, TaskRequest request) {
        return new ScheduleView(
                schedule.id(),
                TerminalText.plain(schedule.title()),
                schedule.repo(),
                TerminalText.plain(requireNonNullElse(request.prompt(), "")),
                TaskFormPrefill.settings(request),
                schedule.cron(),
                schedule.zone(),
                schedule.next(),
                schedule.lastTask(),
                schedule.lastErrorForPages());
    }
}
