package dev.coppice.orchestrator.notify;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.TaskRankingJson;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.orchestrator.store.Outbox.Event;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An event in plain words, for people. What matters most comes first, since channels cut the end. Nothing here is
 * escaped, but no control character is left, and an agent's words never start a line.
 *
 * @param title one line of at most 150 characters
 */
record NotificationText(String title, String body, String link, Tone tone) {
    private static final int LONGEST_TITLE = 150;
    private static final int LONGEST_DETAIL = 300;

    enum Tone {
        GOOD,
        NEUTRAL,
        BAD,
        ALARM
    }

    static NotificationText of(Event event, String link) {
        TaskJson task = event.task();
        List<String> lines = new ArrayList<>();
        List<String> leaked = task == null
                ? List.of()
                : task.attempts().stream()
                        .flatMap(attempt -> attempt.leakedSecrets().stream())
                        .distinct()
                        .toList();
        if (!leaked.isEmpty()) {
            lines.add("WARNING: secrets are in the commits; do not push: " + detail(String.join(", ", leaked)));
        }
        if (task != null && task.network().equals("host")) {
            lines.add("WARNING: network is host, so the agent could reach this machine's services");
        }
        if (event.text() != null) {
            lines.add(TerminalText.plain(event.text()).strip());
        }
        if (task != null && task.best() != null && task.improve() != null) {
            lines.add("Best: " + task.best().describe() + ", after "
                    + task.improve().round() + " of " + task.improve().rounds() + " rounds");
        }
        TaskRankingJson rank = task == null ? null : task.rank();
        if (rank != null) {
            lines.add(TerminalText.line(rank.verdict(), 2 * LONGEST_DETAIL));
            Optional.ofNullable(rank.reviewer()).ifPresent(reviewer -> lines.add(detail(reviewer.describe())));
        }
        if (task != null) {
            task.ranked().stream()
                    .sorted(Comparator.comparing(
                            attempt -> !attempt.state().label().equals(event.name())))
                    .forEach(attempt -> lines.add(describe(attempt, task)));
        }
        String title = TerminalText.line(title(event), LONGEST_TITLE);
        String body = String.join("\n\n", lines);
        return new NotificationText(
                title, body.isBlank() ? title : body, link, leaked.isEmpty() ? tone(event) : Tone.ALARM);
    }

    private static String title(Event event) {
        TaskJson task = event.task();
        if (task != null) {
            return "Task " + task.id() + " " + withSpaces(event.name()) + ": " + task.title();
        }
        return switch (event.name()) {
            case "digest" -> "Coppice: what the queue has done";
            case "server_failed" -> "Coppice: the server keeps crashing";
            case "landed" -> "Coppice: a landing has ended";
            case "paused" -> "Coppice: the queue is paused";
            default -> "Coppice: " + withSpaces(event.name());
        };
    }

    private static Tone tone(Event event) {
        return switch (event.name()) {
            case "done", "planned" ->
                event.task() != null && event.task().ranked().get(0).needsTestEdits() ? Tone.NEUTRAL : Tone.GOOD;
            case "check_failed",
                    "failed",
                    "timed_out",
                    "over_budget",
                    "interrupted",
                    "schedule_failed",
                    "server_failed" -> Tone.BAD;
            default -> Tone.NEUTRAL;
        };
    }

    private static String describe(AttemptJson attempt, TaskJson task) {
        String heading = attempt.id() + " " + attempt.agent() + ": "
                + withSpaces(attempt.state().label());
        List<String> lines = new ArrayList<>(List.of(detail(heading)));
        if (attempt.reason() != null) {
            lines.add("Reason: " + detail(attempt.reason()));
        }
        if (attempt.ended()) {
            lines.add(diff(attempt) + ", " + check(attempt, task) + ", "
                    + (task.improve() == null
                            ? cost(attempt.costUsd(), attempt.costEstimated())
                            : cost(task.improve().costUsd(), task.improve().costEstimated())));
        }
        EvidenceJson evidence = attempt.evidence();
        if (evidence != null && !evidence.runs().isEmpty()) {
            lines.add("Evidence: " + detail(AttemptFigureFormatter.evidence(evidence)));
        }
        if (attempt.branch() != null) {
            lines.add("Branch: " + detail(attempt.branch()));
        }
        ReviewJson review = attempt.review();
        if (review != null) {
            lines.add((review.pullRequest() == null ? "Landing: " : "Pull request: ")
                    + detail(Objects.requireNonNullElse(review.pullRequest(), review.message())));
        }
        return String.join("\n", lines);
    }

    static String diff(AttemptJson attempt) {
        AttemptJson.Diff diff = attempt.diff();
        if (diff == null) {
            return attempt.branch() == null ? "No branch" : "Diff size unknown";
        }
        return AttemptFigureFormatter.diff(diff);
    }

    static String check(AttemptJson attempt, TaskJson task) {
        AttemptJson.Check check = attempt.check();
        if (check == null) {
            return task.check() == null ? "no check" : "check not run";
        }
        return check.passed() ? "check passed" : "check failed (exit " + check.exitCode() + ")";
    }

    private static String cost(@Nullable Double cost, boolean estimated) {
        return "cost " + (cost == null ? "unknown" : AttemptFigureFormatter.cost(cost, estimated));
    }

    private static String withSpaces(String state) {
        return state.replace('_', ' ');
    }

    private static String detail(String text) {
        return TerminalText.line(text.replaceAll("\\R", " "), LONGEST_DETAIL);
    }
}
