package dev.coppice.orchestrator.cli.render;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRankingJson;
import dev.coppice.orchestrator.api.TurnJson;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A task as text for people. */
public final class TaskReport {
    private static final String HOST_NETWORK =
            "this task uses the host's network: it can reach local services and the LAN, unfiltered";
    private static final int LABEL_WIDTH = 10;
    private static final int BRIEF_LINES = 12;

    private final Terminal terminal;

    public TaskReport(Terminal terminal) {
        this.terminal = terminal;
    }

    /** What the user should know as soon as a task is queued. */
    public void warn(List<TaskJson> tasks) {
        tasks.stream()
                .flatMap(task -> task.warnings().stream())
                .distinct()
                .forEach(warning -> terminal.progress("warning: " + warning));
        if (tasks.stream().anyMatch(task -> task.network().equals("host"))) {
            terminal.progress("warning: " + HOST_NETWORK);
        }
    }

    /** How the attempts that {@code id} names stand, and what to type next. */
    public void outcome(TaskJson task, String id) {
        terminal.result("Task " + task.id() + ": " + TerminalFormat.title(task));
        attempts(task, id, false);
    }

    /** As {@link #outcome}, with what was asked for, and with no text left out. */
    public void full(TaskJson task, String id) {
        terminal.result("Task " + task.id() + ": " + TerminalFormat.title(task));
        field("repo", task.repo());
        field("folder", task.folder().isEmpty() ? null : task.folder());
        field(
                "base",
                TerminalFormat.shortCommit(task.base())
                        + (task.baseBranch() == null ? "" : " (" + task.baseBranch() + ")"));
        field(
                "limits",
                "budget " + TerminalFormat.duration(task.budgetSeconds()) + ", network " + task.network() + ", profile "
                        + task.profile());
        field("on", task.on());
        field("after", task.after());
        field("priority", task.priority() == 0 ? null : Integer.toString(task.priority()));
        field("max cost", task.maxCostUsd() == null ? null : AttemptFigureFormatter.cost(task.maxCostUsd()));
        field("setup", task.setup());
        field("check", task.check());
        if (!task.prompt().strip().equals(task.title())) {
            field("prompt", task.prompt());
        }
        task.warnings().forEach(warning -> field("warning", warning));
        attempts(task, id, true);
    }

    private void attempts(TaskJson task, String id, boolean full) {
        if (task.improve() != null && task.best() != null) {
            field("metric", task.improve().metric() + " (" + task.improve().direction() + ")");
            field("best", task.best().describe());
            field(
                    "rounds",
                    task.improve().round() + " of " + task.improve().rounds() + ", "
                            + TerminalFormat.cost(
                                    task.improve().costUsd(), task.improve().costEstimated()) + "; `coppice show "
                            + task.id()
                            + " --tsv` lists them");
        }
        List<AttemptJson> attempts = task.named(id);
        attempts.forEach(attempt -> attempt(task, attempt, full));
        TaskRankingJson rank = task.rank();
        // What the user has done with a result since makes it stale.
        if (rank != null && task.attempts().stream().allMatch(attempt -> attempt.review() == null)) {
            terminal.result("\n" + rank.verdict());
            Optional.ofNullable(rank.reviewer()).ifPresent(reviewer -> terminal.result(reviewer.describe()));
        }
        terminal.result("\nNext: " + next(attempts.size() > 1 ? task.ranked() : attempts));
    }

    private void attempt(TaskJson task, AttemptJson attempt, boolean full) {
        boolean conversation = full && attempt.turns().size() > 1;
        terminal.result("\n"
                + String.join(
                                "  ",
                                attempt.id(),
                                TerminalFormat.state(attempt),
                                TerminalFormat.agent(attempt),
                                TerminalFormat.elapsed(attempt))
                        .strip());
        field("reason", attempt.reason());
        ImproveJson.Experiment experiment = attempt.experiment();
        if (experiment != null && attempt.ended()) {
            field("value", experiment.value() == null ? null : ImproveJson.number(experiment.value()));
            field(
                    "verdict",
                    task.standingOf(attempt) + (experiment.reason() == null ? "" : ": " + experiment.reason()));
        }
        field("resumes", attempt.resumeAt() == null ? null : TerminalFormat.time(attempt.resumeAt()));
        if (attempt.ended() && attempt.errorLines() != null) {
            field("phase", attempt.phase());
        }
        field("worker", attempt.worker());
        field("branch", attempt.branch());
        field("commit", attempt.commit() == null ? null : TerminalFormat.shortCommit(attempt.commit()));
        attempt.landings().forEach(landing -> field("landed", landing.describe()));
        field("review", attempt.review() == null ? null : attempt.review().message());
        String changes = TerminalFormat.changes(attempt);
        // `diff` and `compare` leave out what has landed.
        field(
                "changes",
                changes.isEmpty() || attempt.landings().isEmpty() ? changes : changes + ", with what has landed");
        if (!conversation) {
            result(attempt.turns().get(attempt.turns().size() - 1), full);
        }
        EvidenceJson evidence = attempt.evidence();
        if (evidence != null) {
            field(
                    "evidence",
                    evidence.runs().stream().map(EvidenceJson.Run::describe).collect(Collectors.joining("\n")));
            field(
                    "findings",
                    evidence.findings().stream()
                            .map(EvidenceJson.Finding::describe)
                            .collect(Collectors.joining("\n")));
        }
        field("usage", usage(attempt));
        field("blocked", String.join(", ", attempt.blockedHosts()));
        field("refused", String.join(", ", attempt.refusedRoutes()));
        if (full) {
            field(
                    "account",
                    attempt.account() == null ? null : attempt.account().describe(attempt.model()));
            field("reached", String.join(", ", attempt.reachedHosts()));
            field("home", String.join("\n", attempt.homeChanges()));
            field("included", String.join("\n", attempt.includedFiles()));
        }

        attempt.warnings().stream()
                .filter(warning -> !task.warnings().contains(warning))
                .forEach(warning -> field("warning", warning));
        for (TurnJson turn : attempt.turns()) {
            if (conversation) {
                turn(task, turn);
            }
            field(turn.endedAt() == null ? "then" : "not run", turn.nextReply());
        }
    }

    private void turn(TaskJson task, TurnJson turn) {
        String facts = Stream.of(
                        turn.kind().label(),
                        turn.state() == null
                                ? "result not recorded"
                                : turn.state().label(),
                        turn.startedAt() == null ? "" : TerminalFormat.elapsed(turn.workedSeconds()),
                        turn.costUsd() == null ? "" : TerminalFormat.cost(turn.costUsd(), turn.costEstimated()))
                .filter(fact -> !fact.isEmpty())
                .collect(Collectors.joining("  "));
        terminal.result("\n  Turn " + turn.number() + "  " + facts);
        // The task's prompt stands at the top.
        field(
                "asked",
                turn.instruction().equals(task.prompt()) && turn.kind() == TurnKind.TASK ? null : turn.instruction());
        field("reason", turn.reason());
        result(turn, true);
    }

    private void result(TurnJson turn, boolean full) {
        int mostLines = full ? Integer.MAX_VALUE : BRIEF_LINES;
        boolean planned = turn.state() == StateName.PLANNED;
        field(planned ? "plan" : "message", planned ? turn.finalMessage() : tail(turn.finalMessage(), mostLines));
        if (full) {
            field(
                    "commits",
                    turn.commits().stream()
                            .map(commit -> TerminalFormat.shortCommit(commit.id()) + " " + commit.subject())
                            .collect(Collectors.joining("\n")));
        }
        AttemptJson.Check check = turn.check();
        if (check != null) {
            field("check", check.passed() ? "passed" : "failed with exit code " + check.exitCode());
        }
        field(
                "output",
                tail(
                        turn.errorLines() == null && check != null && !check.passed()
                                ? check.output()
                                : turn.errorLines(),
                        mostLines));
    }

    private static String usage(AttemptJson attempt) {
        AttemptJson.TokenCounts tokens = attempt.tokens();
        if (tokens == null) {
            return attempt.costUsd() == null ? "" : TerminalFormat.cost(attempt.costUsd(), attempt.costEstimated());
        }
        return String.format(
                Locale.ROOT,
                "%,d tokens in, %,d out, %s",
                tokens.input(),
                tokens.output(),
                TerminalFormat.cost(attempt.costUsd(), attempt.costEstimated()));
    }

    private static String next(List<AttemptJson> all) {
        List<AttemptJson> attempts =
                all.stream().filter(attempt -> !isSettled(attempt)).toList();
        return first(attempts, attempt -> attempt.state() == StateName.DONE, "diff")
                .or(() -> first(attempts, attempt -> attempt.plan() != null, "reply --approve"))
                .or(() -> first(attempts, attempt -> !attempt.ended(), "log -f"))
                .or(() -> first(attempts, attempt -> attempt.branch() != null, "diff"))
                .or(() -> first(attempts, attempt -> attempt.startedAt() != null, "log"))
                .or(() -> first(attempts, attempt -> true, "retry"))
                .orElse("coppice list");
    }

    /** A reply that changed nothing clears the review, but leaves no more to read in the diff. */
    private static boolean isSettled(AttemptJson attempt) {
        ReviewJson review = attempt.review();
        return review != null
                ? review.decided()
                : attempt.state() == StateName.DONE
                        && attempt.landings().stream()
                                .anyMatch(landing -> landing.commit().equals(attempt.commit()));
    }

    private static Optional<String> first(List<AttemptJson> attempts, Predicate<AttemptJson> test, String verb) {
        return attempts.stream().filter(test).findFirst().map(attempt -> "coppice " + verb + " " + attempt.id());
    }

    static String tail(@Nullable String text, int mostLines) {
        List<String> lines = text == null ? List.of() : text.strip().lines().toList();
        return lines.size() <= mostLines
                ? String.join("\n", lines)
                : "…\n" + String.join("\n", lines.subList(lines.size() - mostLines, lines.size()));
    }

    private void field(String label, @Nullable String value) {
        if (value != null && !value.isBlank()) {
            terminal.result(labelled(label, value));
        }
    }

    /** Further lines are indented, so that an agent's text cannot pose as a field. */
    static String labelled(String label, String value) {
        String indented = value.strip().replace("\n", "\n  " + " ".repeat(LABEL_WIDTH));
        return "  " + label + " ".repeat(LABEL_WIDTH - label.length()) + indented;
    }
}
