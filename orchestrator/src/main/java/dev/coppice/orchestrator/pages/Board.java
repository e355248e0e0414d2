package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.http.Replies;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.task.Group;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.webui.page.Html;
import dev.coppice.webui.view.BoardPage;
import dev.coppice.webui.view.TaskView;
import io.vertx.ext.web.RoutingContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The board: the newest few of every group, or a longer page of one. */
final class Board {
    private static final int ROWS_AMONG_GROUPS = 10;
    private static final int ROWS_ALONE = 50;

    private final Tasks tasks;

    Board(Tasks tasks) {
        this.tasks = tasks;
    }

    Reply show(RoutingContext context) {
        String search = context.request().getParam("q", "").strip();
        String shown = context.request().getParam("show", "");
        Long before = Replies.number(context, "before").orElse(null);
        int rows = shown.isEmpty() ? ROWS_AMONG_GROUPS : ROWS_ALONE;
        Map<Group, Integer> counts = tasks.counts();
        List<BoardPage.Group> groups = new ArrayList<>();
        for (Group group : Group.values()) {
            String key = group.name().toLowerCase(Locale.ROOT);
            // One more than is shown tells whether there is a next page.
            List<TaskJson> found = shown.isEmpty() || shown.equals(key)
                    ? tasks.list(new TaskFilter(group, search.isEmpty() ? null : search, rows + 1, before))
                    : List.of();
            List<TaskView> page = found.stream()
                    .limit(rows)
                    .map(task -> TaskViews.of(task, Instant.now()))
                    .toList();
            String nextBefore = found.size() > rows ? page.get(rows - 1).id() : null;
            groups.add(new BoardPage.Group(key, title(group), counts.getOrDefault(group, 0), page, nextBefore));
        }
        return Reply.ok(Html.board(new BoardPage(search, shown, before != null, groups)));
    }

    private static String title(Group group) {
        return switch (group) {
            case REVIEW -> "Needs you";
            case RUNNING -> "Running";
            case WAITING -> "Waiting";
            case FINISHED -> "Finished";
        };
    }
}
