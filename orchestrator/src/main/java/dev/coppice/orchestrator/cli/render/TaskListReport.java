package dev.coppice.orchestrator.cli.render;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.TaskJson;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tasks as a table, with a row for each result. */
public final class TaskListReport {
    private TaskListReport() {}

    public static String of(List<TaskJson> tasks) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("ID", "STATE", "AGENT", "TIME", "CHANGES", "REPO", "TITLE"));
        for (TaskJson task : tasks) {

            for (AttemptJson attempt : task.results()) {
                rows.add(List.of(
                        attempt.id(),
                        TerminalFormat.state(attempt) + review(attempt.review()),
                        TerminalFormat.agent(attempt),
                        TerminalFormat.elapsed(attempt),
                        TerminalFormat.changes(attempt),
                        TerminalFormat.repo(task),
                        TerminalFormat.title(task)));
            }
        }
        return TerminalFormat.table(rows);
    }

    private static String review(@Nullable ReviewJson review) {
        return review == null
                ? ""
                : ", "
                        + switch (review.state()) {
                            case WORKING -> "landing";
                            case CHECK_FAILED -> "merge failed its check";
                            default -> review.state().label().replace('_', ' ');
                        };
    }
}
