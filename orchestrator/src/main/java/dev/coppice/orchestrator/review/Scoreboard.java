package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.AccountJson;
import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.ScoreboardRowJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.format.Median;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.task.TaskFilter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sums up how each agent and model has done in the user's newest tasks. Blocks. */
public record Scoreboard(TaskQueries tasks) {
    private static final int MOST_TASKS = 2000;
    private static final int PAGE = 100;

    private record Entry(TaskJson task, AttemptJson attempt) {
        /** The model that the task named, or else the one in the agent's own settings. */
        Optional<String> model() {
            return Optional.ofNullable(attempt.model())
                    .or(() -> Optional.ofNullable(attempt.account()).map(AccountJson::model));
        }

        boolean raced() {
            return task.rank() != null && task.rank().order().size() > 1;
        }

        boolean led() {
            return raced()
                    && attempt.state() == StateName.DONE
                    && task.ranked().get(0).id().equals(attempt.id());
        }
    }

    /** Those with the most attempts first. Loops, plans and what was cancelled do not count. */
    public List<ScoreboardRowJson> scores() {
        Map<String, List<Entry>> byAgent = new TreeMap<>();
        for (TaskJson task : newest()) {
            task.attempts().stream()
                    .filter(attempt -> task.improve() == null
                            && attempt.ended()
                            && attempt.state() != StateName.CANCELLED
                            && attempt.state() != StateName.PLANNED)
                    .map(attempt -> new Entry(task, attempt))
                    .forEach(entry -> byAgent.computeIfAbsent(
                                    entry.attempt().agent() + ":"
                                            + entry.model().orElse(""),
                                    key -> new ArrayList<>())
                            .add(entry));
        }
        return byAgent.values().stream()
                .map(Scoreboard::score)
                .sorted(Comparator.comparingInt(ScoreboardRowJson::attempts).reversed())
                .toList();
    }

    /** Page by page, so that the database is never held for long. */
    private List<TaskJson> newest() {
        List<TaskJson> all = new ArrayList<>();
        boolean more = true;
        while (more && all.size() < MOST_TASKS) {
            more = all.addAll(tasks.list(new TaskFilter(
                    null,
                    null,
                    PAGE,
                    all.isEmpty() ? null : Long.valueOf(all.get(all.size() - 1).id()))));
        }
        return all;
    }

    private static ScoreboardRowJson score(List<Entry> entries) {
        return new ScoreboardRowJson(
                entries.get(0).attempt().agent(),
                entries.get(0).model().orElse(null),
                entries.size(),
                count(entries, entry -> entry.task().check() != null),
                count(
                        entries,
                        entry -> entry.task().check() != null
                                && entry.attempt().state() == StateName.DONE
                                && !entry.attempt().needsTestEdits()),
                count(entries, Entry::raced),
                count(entries, Entry::led),
                count(
                        entries,
                        entry -> !entry.attempt().landings().isEmpty()
                                || (entry.attempt().review() != null
                                        && entry.attempt().review().is(ReviewState.ACCEPTED))),
                median(entries, AttemptJson::workedSeconds),
                median(entries, attempt -> attempt.costEstimated() ? null : attempt.costUsd()));
    }

    private static int count(List<Entry> entries, Predicate<Entry> test) {
        return (int) entries.stream().filter(test).count();
    }

    private static @Nullable Double median(List<Entry> entries, Function<AttemptJson, @Nullable Double> figure) {
        List<Double> known = entries.stream()
                .flatMap(entry -> Stream.ofNullable(figure.apply(entry.attempt())))
                .toList();
        return known.isEmpty() ? null : Median.of(known);
    }
}
