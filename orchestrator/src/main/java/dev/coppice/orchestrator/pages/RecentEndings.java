package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.webui.view.StateBadge;
import dev.coppice.worker.output.TerminalText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The tasks that have just ended, for a browser's notifications.
 *
 * @param next what to ask with next time, in milliseconds of the server's clock
 */
record RecentEndings(long next, List<Ending> endings) {
    private static final int MOST = 5;

    /** A browser that was closed overnight is not told old news. */
    private static final Duration FRESH_FOR = Duration.ofMinutes(5);

    record Ending(String id, String title, String outcome) {}

    /** With no {@code since}, it only says where to start. Blocks. */
    static RecentEndings after(@Nullable Long since, TaskQueries tasks) {
        long now = Instant.now().toEpochMilli();
        long from = since == null ? now : Math.max(Math.min(since, now), now - FRESH_FOR.toMillis());
        List<TaskJson> ended = tasks.endings(Instant.ofEpochMilli(from), MOST);
        return new RecentEndings(
                ended.stream()
                        .flatMap(task -> task.attempts().stream())
                        .map(AttemptJson::endedAt)
                        .filter(Objects::nonNull)
                        .mapToLong(Instant::toEpochMilli)
                        .reduce(from, Math::max),
                ended.stream().map(RecentEndings::ending).toList());
    }

    private static Ending ending(TaskJson task) {
        return new Ending(
                task.id(),
                TerminalText.plain(task.title()),
                task.attempts().stream()
                        .map(attempt -> attempt.agent() + ": "
                                + StateBadge.of(attempt.state().label()).label())
                        .distinct()
                        .collect(Collectors.joining(", ")));
    }
}
