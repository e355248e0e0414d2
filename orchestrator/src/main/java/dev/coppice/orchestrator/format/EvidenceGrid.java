package dev.coppice.orchestrator.format;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The evidence of a comparison as a grid: a column for each attempt that has any, and a row for each kind of run. */
public record EvidenceGrid(List<AttemptJson> columns, List<Row> rows) {
    /** {@code cells} has a run for each column that has one, by the attempt's id. */
    public record Row(String title, String question, Map<String, EvidenceJson.Run> cells) {}

    public static EvidenceGrid of(ComparisonJson comparison) {
        List<AttemptJson> columns = new ArrayList<>();
        Map<String, Row> rows = new LinkedHashMap<>();
        for (ComparisonJson.Entry entry : comparison.attempts()) {
            EvidenceJson evidence = entry.attempt().evidence();
            if (evidence != null && !evidence.runs().isEmpty()) {
                columns.add(entry.attempt());
                evidence.runs()
                        .forEach(run -> rows.computeIfAbsent(
                                        run.title(), title -> new Row(title, question(run.kind()), new HashMap<>()))
                                .cells()
                                .put(entry.attempt().id(), run));
            }
        }
        return new EvidenceGrid(columns, List.copyOf(rows.values()));
    }

    private static String question(CheckRunKind kind) {
        return switch (kind) {
            case BASE -> "Did it pass before?";
            case OLD_TESTS -> "Do the old expectations hold?";
            case NEW_TESTS -> "Do they fail without the change?";
            case SIBLING_TESTS -> "Does it handle what a rival thought of?";
        };
    }

    public boolean carriedOver() {
        return columns.stream()
                .anyMatch(attempt ->
                        attempt.evidence() != null && attempt.evidence().carriedOver());
    }
}
