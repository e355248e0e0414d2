package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.format.EvidenceGrid;
import dev.coppice.webui.view.CheckRunGridView;
import dev.coppice.webui.view.TaskView;
import java.util.Map;
import java.util.stream.Collectors;

/** Turns a comparison's evidence into the view of its grid. */
final class EvidenceViews {
    private EvidenceViews() {}

    static CheckRunGridView of(TaskView task, ComparisonJson comparison) {
        EvidenceGrid grid = EvidenceGrid.of(comparison);
        return new CheckRunGridView(
                grid.columns().stream()
                        .map(attempt -> task.attempt(attempt.id()))
                        .toList(),
                grid.rows().stream()
                        .map(row -> new CheckRunGridView.Row(
                                row.title(),
                                row.question(),
                                row.cells().entrySet().stream()
                                        .collect(Collectors.toMap(Map.Entry::getKey, cell -> cell(cell.getValue())))))
                        .toList(),
                grid.carriedOver() ? EvidenceJson.CARRIED_OVER : null);
    }

    private static CheckRunGridView.Cell cell(EvidenceJson.Run run) {
        return new CheckRunGridView.Cell(
                run.outcome().label(), tone(run), TaskViews.plain(run.note()), TaskViews.plain(run.output()));
    }

    /** The colour says what the outcome means for the attempt: its tests should fail on the old code. */
    private static String tone(EvidenceJson.Run run) {
        if (run.outcome() != CheckRunOutcome.PASSED && run.outcome() != CheckRunOutcome.FAILED) {
            return run.outcome() == CheckRunOutcome.FLAKY ? "warn" : "idle";
        }
        boolean passed = run.outcome() == CheckRunOutcome.PASSED;
        return switch (run.kind()) {
            case BASE -> "idle";
            case OLD_TESTS -> passed ? "good" : "bad";
            case NEW_TESTS -> passed ? "idle" : "good";
            case SIBLING_TESTS -> passed ? "good" : "warn";
        };
    }
}
