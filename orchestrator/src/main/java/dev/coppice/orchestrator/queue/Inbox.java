package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.orchestrator.task.TaskStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The tasks that wait for the user: results to review, recent failures and questions, and work that lacks a key. Blocks. */
public record Inbox(TaskQueries tasks) {
    /** Long enough for a failure on Friday to be there on Monday. */
    public static final Duration REACH = Duration.ofDays(7);

    private static final int MOST_RECENT = 1000;

    /** Newest first. */
    public List<TaskJson> list(@Nullable String repo, int limit, @Nullable Long before) {
        Instant since = Instant.now().minus(REACH);
        Stream<TaskJson> held = tasks.attemptsIn(StateName.WAITING).stream()
                .filter(attempt -> attempt.state() instanceof AttemptState.Waiting waiting
                        && waiting.cause().kind().needsUser())
                .map(attempt -> Long.toString(attempt.id().task()))
                .distinct()
                .map(tasks::get);
        Map<Long, TaskJson> found = new TreeMap<>(Comparator.reverseOrder());
        Stream.of(
                        tasks.list(new TaskFilter(TaskStatus.REVIEW, null, repo, limit, before)).stream(),
                        tasks.failures(since, MOST_RECENT).stream(),
                        tasks.questions(since, MOST_RECENT).stream(),
                        held)
                .flatMap(Function.identity())
                .filter(task -> (repo == null || task.repo().equals(repo))
                        && (before == null || Long.parseLong(task.id()) < before))
                .forEach(task -> found.put(Long.valueOf(task.id()), task));
        return found.values().stream().limit(limit).toList();
    }
}
