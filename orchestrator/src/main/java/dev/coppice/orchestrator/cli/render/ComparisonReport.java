package dev.coppice.orchestrator.cli.render;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.api.ComparisonJson;
import dev.coppice.orchestrator.api.ComparisonJson.Cell;
import dev.coppice.orchestrator.api.ComparisonJson.Entry;
import dev.coppice.orchestrator.api.ComparisonJson.Flag;
import dev.coppice.orchestrator.api.ComparisonJson.Merge;
import dev.coppice.orchestrator.api.ComparisonJson.Names;
import dev.coppice.orchestrator.api.ComparisonJson.Row;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.cli.render.StyledText.Style;
import dev.coppice.orchestrator.format.EvidenceGrid;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A comparison as text for people: each attempt by rank, then the files. */
public record ComparisonReport(ComparisonJson comparison, StyledText out) {
    private static final int MOST_LINES = 6;
    private static final int LONGEST_NAME = 200;

    public StyledText write() {
        out.add(Style.BOLD, "Task " + comparison.task() + ": " + TerminalText.line(comparison.title(), 72))
                .add("\n" + comparison.verdict() + "\n");
        Optional.ofNullable(comparison.reviewer())
                .ifPresent(reviewer -> out.add(reviewer.describe() + " ("
                        + TerminalFormat.cost(reviewer.costUsd(), reviewer.costEstimated()) + ")\n"));
        out.add(Style.DIM, comparison.rule()).add("\n");
        comparison.notes().forEach(note -> field("note", Style.YELLOW, note));
        grid(EvidenceGrid.of(comparison));
        comparison.attempts().forEach(this::entry);
        if (!comparison.files().isEmpty()) {
            matrix();
        }
        Entry first = comparison.attempts().get(0);
        String next = first.merge() == null ? "show " : "diff ";
        return out.add("\nNext: coppice " + next + first.attempt().id() + "\n");
    }

    private void grid(EvidenceGrid grid) {
        if (grid.rows().isEmpty()) {
            return;
        }
        List<String> ids = grid.columns().stream().map(AttemptJson::id).toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.concat(ids.stream(), Stream.of("EVIDENCE")).toList());
        for (EvidenceGrid.Row row : grid.rows()) {
            rows.add(Stream.concat(
                            ids.stream()
                                    .map(id -> Optional.ofNullable(row.cells().get(id))
                                            .map(run -> run.outcome().label())
                                            .orElse(".")),
                            Stream.of(row.title()))
                    .toList());
        }
        out.add("\n" + TerminalFormat.table(rows) + "\n");
        if (grid.carriedOver()) {
            out.add(Style.DIM, EvidenceJson.CARRIED_OVER).add("\n");
        }
    }

    /** The runs that count against it or say nothing, with why. */
    private void evidence(EvidenceJson evidence) {
        for (EvidenceJson.Run run : evidence.runs()) {
            if (run.outcome() == CheckRunOutcome.FAILED
                    && (run.kind() == CheckRunKind.OLD_TESTS || run.kind() == CheckRunKind.SIBLING_TESTS)) {
                field("failed", Style.YELLOW, run.title() + ":\n" + TaskReport.tail(run.output(), MOST_LINES));
            } else if (run.outcome() == CheckRunOutcome.UNKNOWN) {
                field("unknown", Style.PLAIN, run.title() + ": " + run.note());
            }
        }
        evidence.findings()
                .forEach(finding -> field("finding", finding.serious() ? Style.RED : Style.YELLOW, finding.describe()));
    }

    private void entry(Entry entry) {
        AttemptJson attempt = entry.attempt();
        out.add("\n")
                .add(Style.BOLD, "#" + entry.rank() + "  " + attempt.id() + "  " + TerminalFormat.agent(attempt))
                .add("  ")
                .add(
                        attempt.state() == StateName.DONE && !attempt.needsTestEdits() ? Style.GREEN : Style.YELLOW,
                        TerminalFormat.state(attempt))
                .add("\n");
        field("rank", Style.PLAIN, entry.reason());
        field("reason", Style.PLAIN, attempt.reason());
        field(
                "review",
                Style.BOLD,
                attempt.review() == null
                        ? null
                        : attempt.review().message() + (entry.isUndone() ? "; it no longer has all of that" : ""));
        check(attempt);
        Optional.ofNullable(attempt.evidence()).ifPresent(this::evidence);
        merge(entry.merge(), attempt);
        ComparisonJson.Change change = entry.change();
        if (change != null) {
            field("commit", Style.PLAIN, TerminalFormat.shortCommit(change.commit()));
            change.remarks(attempt.target()).forEach(remark -> field("note", Style.YELLOW, remark));
        }
        entry.clashes()
                .forEach(clash -> field("clash", Style.YELLOW, clash.attempt() + " in " + names(clash.conflicts())));
        field(
                "changes",
                Style.PLAIN,
                change == null ? TerminalFormat.changes(attempt) : TerminalFormat.changes(change.diff()));
        field(
                "spent",
                Style.PLAIN,
                TerminalFormat.elapsed(attempt) + "  "
                        + TerminalFormat.cost(attempt.costUsd(), attempt.costEstimated()));
        for (Flag flag : entry.flags()) {
            field(
                    "flag",
                    flag.kind().equals(Flag.SECRETS) ? Style.RED : Style.YELLOW,
                    flag.title() + ": " + names(flag.names()));
        }
        attempt.warnings().forEach(warning -> field("warning", Style.YELLOW, warning));
        field("blocked", Style.YELLOW, names(Names.of(attempt.blockedHosts())));
        field("refused", Style.YELLOW, names(Names.of(attempt.refusedRoutes())));
        field("home", Style.PLAIN, names(Names.of(attempt.homeChanges())));
        field("message", Style.PLAIN, TaskReport.tail(attempt.finalMessage(), MOST_LINES));
    }

    private void check(AttemptJson attempt) {
        AttemptJson.Check check = attempt.check();
        if (check != null && check.passed()) {
            field("check", Style.GREEN, "passed");
        } else if (check != null) {
            field("check", Style.RED, "failed with exit code " + check.exitCode());
            field("output", Style.PLAIN, TaskReport.tail(check.output(), MOST_LINES));
        }
    }

    private void merge(@Nullable Merge merge, AttemptJson attempt) {
        String target = attempt.target();
        if (merge != null) {
            switch (merge.state()) {
                case CLEAN -> field("merge", Style.GREEN, "clean into " + target);
                case MERGED -> field("merge", Style.GREEN, "already in " + target);
                case CONFLICT ->
                    field(
                            "merge",
                            Style.RED,
                            (attempt.unresolvedConflicts().isEmpty()
                                            ? "conflicts with " + target
                                            : "has unresolved conflicts")
                                    + " in " + names(merge.conflicts()));
                default -> field("merge", Style.PLAIN, "not tried");
            }
        }
    }

    private void matrix() {
        List<String> ids = comparison.attempts().stream()
                .filter(entry -> entry.merge() != null)
                .map(entry -> entry.attempt().id())
                .toList();
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.concat(ids.stream(), Stream.of("FILE")).toList());
        for (Row row : comparison.files()) {
            rows.add(Stream.concat(
                            ids.stream().map(id -> cell(row, id)),
                            Stream.of(TerminalText.line(row.path(), LONGEST_NAME)))
                    .toList());
        }
        out.add("\n" + TerminalFormat.table(rows) + "\n");
        int more = comparison.fileCount() - comparison.files().size();
        if (more > 0) {
            out.add("and " + TerminalFormat.count(more, "more file") + "\n");
        }
        if (comparison.files().stream().flatMap(row -> row.changes().stream()).anyMatch(cell -> cell.same() != null)) {
            out.add(Style.DIM, "In a row, the same letter means the very same change.")
                    .add("\n");
        }
    }

    private static String cell(Row row, String attempt) {
        return row.changes().stream()
                .filter(cell -> cell.attempt().equals(attempt))
                .map(cell -> (size(cell) + " " + requireNonNullElse(cell.same(), "")).strip())
                .findFirst()
                .orElse(".");
    }

    private static String size(Cell cell) {
        return cell.added() + cell.deleted() == 0 || cell.kind().equals("deleted")
                ? cell.kind()
                : "+" + cell.added() + " -" + cell.deleted();
    }

    private static String names(Names names) {
        return names.describe(name -> TerminalText.line(name, LONGEST_NAME));
    }

    private void field(String label, Style style, @Nullable String value) {
        if (value != null && !value.isBlank()) {
            out.add(style, TaskReport.labelled(label, value)).add("\n");
        }
    }
}
