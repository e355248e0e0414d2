package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.ScheduleJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.http.RequestParser;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.queue.Inbox;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.schedule.ScheduleService;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.orchestrator.task.TaskStatus;
import dev.coppice.orchestrator.task.TurnTimeSpan;
import dev.coppice.webui.page.PageRenderer;
import dev.coppice.webui.view.BoardPage;
import dev.coppice.webui.view.BoardTimeline;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.webui.view.TaskView;
import dev.coppice.worker.output.TerminalText;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The board: the queue, the last day, and the newest few tasks of every group or a longer page of one. */
public record BoardPageRoutes(
        TaskQueries tasks,
        TaskControls controls,
        BoardHeaderRoutes queue,
        LastLogLineReader actions,
        Supplier<List<LandingBatchJson>> landings,
        ScheduleService schedules)
        implements RouteGroup {
    private static final int ROWS_AMONG_GROUPS = 10;
    private static final int ROWS_ALONE = 50;

    private static final int MOST_BARS = 200;
    private static final Duration TIMELINE_REACH = Duration.ofHours(24);

    @Override
    public void mount(Router router) {
        router.get("/").handler(PageResponse.from(this::show));
        router.get("/actions").handler(PageResponse.from(context -> new PageResponse.Data(actions.read())));
        router.get("/endings")
                .handler(PageResponse.from(context -> new PageResponse.Data(RecentEndings.after(
                        RequestParser.number(context, "since").orElse(null), tasks))));
        router.post("/failures/dismiss").handler(PageRoutes.form()).handler(PageResponse.from(this::dismiss));
    }

    private PageResponse show(RoutingContext context) {
        String search = context.request().getParam("q", "").strip();
        String shown = context.request().getParam("show", "");
        Long before = RequestParser.number(context, "before").orElse(null);
        int rows = shown.isEmpty() ? ROWS_AMONG_GROUPS : ROWS_ALONE;
        Instant now = Instant.now();
        RepositoryNames names = new RepositoryNames(tasks.repos());
        boolean overview = shown.isEmpty() && search.isEmpty() && before == null;
        List<Long> failed = overview ? tasks.failureIds(now.minus(Inbox.REACH)) : List.of();
        Set<Long> asking = tasks.questionIds(now.minus(Inbox.REACH));
        List<Long> notFinished = Stream.concat(failed.stream(), asking.stream()).toList();
        Map<TaskStatus, Integer> counts = new EnumMap<>(tasks.counts());
        counts.merge(TaskStatus.REVIEW, asking.size(), Integer::sum);
        counts.merge(TaskStatus.FINISHED, -asking.size(), Integer::sum);
        List<BoardPage.Group> groups = new ArrayList<>();
        List<TaskJson> listed = new ArrayList<>();
        for (TaskStatus group : TaskStatus.values()) {
            String key = group.name().toLowerCase(Locale.ROOT);
            // One more than is shown tells whether there is a next page.
            List<TaskJson> found = shown.isEmpty() || shown.equals(key)
                    ? tasks.list(
                            new TaskFilter(group, search, rows + 1, before),
                            group == TaskStatus.REVIEW ? asking : List.of(),
                            group == TaskStatus.FINISHED ? notFinished : failed)
                    : List.of();
            listed.addAll(found);
            List<TaskView> page = found.stream()
                    .limit(rows)
                    .map(task -> TaskViews.of(task, names, now))
                    .toList();
            String nextBefore = found.size() > rows ? found.get(rows - 1).id() : null;
            groups.add(new BoardPage.Group(key, title(group), counts.getOrDefault(group, 0), page, nextBefore));
        }
        List<TaskView> failures = failed.stream()
                .limit(RequestParser.flag(context, "failures") ? BoardPage.MOST_FAILURES : ROWS_AMONG_GROUPS)
                .map(id -> TaskViews.of(tasks.get(id.toString()), names, now))
                .toList();
        return PageResponse.ok(PageRenderer.board(new BoardPage(
                search,
                shown,
                before != null,
                groups,
                queue.view(listed.stream()
                        .flatMap(task -> task.attempts().stream())
                        .anyMatch(attempt -> attempt.waitingFor() == WaitKind.REFUSAL)),
                timeline(now),
                failures,
                failed.size(),
                listed.stream()
                        .filter(task -> asking.contains(Long.valueOf(task.id())))
                        .collect(Collectors.toMap(TaskJson::id, BoardPageRoutes::question, (one, same) -> one)),
                schedules.refused().stream().map(BoardPageRoutes::refused).toList(),
                actions.read(),
                landings.get().stream().map(LandingPanelRoutes::view).toList())));
    }

    /** The last line that asks something. */
    private static String question(TaskJson task) {
        return task.attempts().stream()
                .filter(attempt -> attempt.state() == StateName.NO_CHANGES)
                .flatMap(attempt ->
                        Objects.requireNonNullElse(attempt.finalMessage(), "").lines())
                .filter(line -> line.contains("?"))
                .reduce((earlier, later) -> later)
                .map(line -> TerminalText.line(line, 200))
                .orElse("");
    }

    private static BoardPage.RefusedSchedule refused(ScheduleJson schedule) {
        return new BoardPage.RefusedSchedule(
                schedule.id(),
                TerminalText.plain(schedule.title()),
                Objects.requireNonNullElse(schedule.lastErrorForPages(), ""));
    }

    private PageResponse dismiss(RoutingContext context) {
        controls.dismiss(context.request().formAttributes().getAll("task"));
        return new PageResponse.Done();
    }

    private @Nullable BoardTimeline timeline(Instant now) {
        Instant since = now.minus(TIMELINE_REACH);
        List<TurnTimeSpan> spans = tasks.spans(since, MOST_BARS + 1);
        List<BoardTimeline.Run> runs = spans.stream()
                .limit(MOST_BARS)
                .map(span -> new BoardTimeline.Run(
                        span.id().toString(),
                        TerminalText.plain(span.title()),
                        span.agent(),
                        StateBadge.of(span.standing()),
                        span.latest(),
                        span.start(),
                        Objects.requireNonNullElse(span.end(), now)))
                .toList();
        return runs.isEmpty() ? null : BoardTimeline.of(runs, since, spans.size() > MOST_BARS);
    }

    private static String title(TaskStatus group) {
        return switch (group) {
            case REVIEW -> "Needs you";
            case RUNNING -> "Running";
            case WAITING -> "Waiting";
            case FINISHED -> "Finished";
        };
    }
}
