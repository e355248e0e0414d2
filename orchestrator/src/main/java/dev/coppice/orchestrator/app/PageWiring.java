package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.execution.PreviewServers;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.pages.BoardHeaderRoutes;
import dev.coppice.orchestrator.pages.BoardPageRoutes;
import dev.coppice.orchestrator.pages.ComparePageRoutes;
import dev.coppice.orchestrator.pages.DiffPageRoutes;
import dev.coppice.orchestrator.pages.LandingPanelRoutes;
import dev.coppice.orchestrator.pages.LastLogLineReader;
import dev.coppice.orchestrator.pages.PageRoutes;
import dev.coppice.orchestrator.pages.PreviewPageRoutes;
import dev.coppice.orchestrator.pages.SchedulePageRoutes;
import dev.coppice.orchestrator.pages.ScoreboardPageRoutes;
import dev.coppice.orchestrator.pages.TaskFormRoutes;
import dev.coppice.orchestrator.pages.TaskPageRoutes;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.review.AttemptComparisonService;
import dev.coppice.orchestrator.review.Scoreboard;
import dev.coppice.orchestrator.schedule.ScheduleService;
import java.util.List;

/** Wires up the web UI's pages. */
final class PageWiring {
    private PageWiring() {}

    static PageRoutes routes(
            ConfigLoader settings,
            TaskUpdateFeed changes,
            TaskWiring core,
            LandingWiring landing,
            Notifier notifier,
            ScheduleService schedules,
            PreviewServers previews) {
        TaskQueries tasks = core.tasks();
        AttemptComparisonService comparisons = core.comparisons();
        BoardHeaderRoutes queue = new BoardHeaderRoutes(
                core.queue(), settings, notifier, core.fleet()::describe, landing.forges()::problems);
        LastLogLineReader actions = new LastLogLineReader(tasks, core.runner().storage());
        List<RouteGroup> groups = List.of(
                new PreviewPageRoutes(previews),
                queue,
                new BoardPageRoutes(tasks, core.controls(), queue, actions, landing.landings()::underWay, schedules),
                // The form comes first, or "new" would be taken for a task's id.
                new TaskFormRoutes(tasks, landing.submissions(), schedules, settings, core.user()),
                new TaskPageRoutes(tasks, core.controls(), id -> landing.cancel(id, core.controls()), settings),
                new SchedulePageRoutes(schedules),
                new ComparePageRoutes(tasks, comparisons, previews::offered),
                new ScoreboardPageRoutes(new Scoreboard(tasks)),
                new DiffPageRoutes(tasks, comparisons.previews(), comparisons.diffs()),
                new LandingPanelRoutes(landing.landings()));
        return new PageRoutes(changes, groups);
    }
}
