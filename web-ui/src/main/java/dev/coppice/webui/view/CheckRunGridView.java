package dev.coppice.webui.view;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The grid of runs of the check on mixed trees. {@code note} says what each had of the agent's. */
public record CheckRunGridView(
        List<AttemptView> columns, List<Row> rows, @Nullable String note) {
    /** {@code cells} are by the attempt's id. */
    public record Row(String title, String question, Map<String, Cell> cells) {}

    /** One run. {@code note} says why it was not run, or how often. */
    public record Cell(
            String outcome,
            String tone,
            @Nullable String note,
            @Nullable String output) {}
}
