package dev.coppice.orchestrator.cli.render;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Tasks that wait for the user, each with what it needs and the command for that. */
public final class InboxTable {
    private InboxTable() {}

    private record Need(String what, String command) {}

    public static String of(List<TaskJson> tasks) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("ID", "NEEDS", "CHANGES", "REPO", "TITLE", "NEXT"));
        for (TaskJson task : tasks) {
            AttemptJson attempt = subject(task);
            Need need = need(task, attempt);
            rows.add(List.of(
                    attempt.id(),
                    need.what(),
                    TerminalFormat.changes(attempt),
                    TerminalFormat.repo(task),
                    TerminalText.line(TerminalFormat.title(task), 40),
                    "coppice " + need.command()));
        }
        return TerminalFormat.table(rows);
    }

    /** One that waits or has failed to land, or else the first by rank that is left. */
    private static AttemptJson subject(TaskJson task) {
        List<AttemptJson> left = task.ranked().stream()
                .filter(attempt -> attempt.review() == null || !attempt.review().is(ReviewState.DISCARDED))
                .toList();
        return Stream.of(
                        task.attempts().stream()
                                .filter(attempt -> attempt.waitingFor() != null
                                        && attempt.waitingFor().needsUser()),
                        left.stream().filter(attempt -> attempt.review() != null),
                        left.stream(),
                        task.attempts().stream())
                .flatMap(Function.identity())
                .findFirst()
                .orElseThrow();
    }

    private static Need need(TaskJson task, AttemptJson attempt) {
        String id = attempt.id();
        ReviewJson review = attempt.review();
        if (attempt.waitingFor() != null) {
            return attempt.waitingFor() == WaitKind.REFUSAL
                    ? new Need("its key or model mended", "resume")
                    : new Need("a key", "show " + id);
        } else if (review != null) {
            // A script cannot be asked to repair anything.
            String repair = attempt.agent().equals("shell") ? "open " + id : "accept " + id + " --repair 1";
            return switch (review.state()) {
                case CONFLICT -> new Need("a conflict resolved", repair);
                case CHECK_FAILED -> new Need("its merge repaired", repair);
                case WORKING -> new Need("nothing: it is landing", "show " + id);
                default -> new Need("a look: " + review.state().label(), "show " + id);
            };
        } else if (attempt.plan() != null) {
            return new Need("its plan approved", "reply " + id + " --approve");
        }
        return switch (attempt.state()) {
            case DONE ->
                attempt.needsTestEdits()
                        ? new Need("its test edits read", "compare " + task.id())
                        : new Need("a review", "accept " + id);
            case NO_CHANGES -> new Need("an answer", "show " + id);
            default -> new Need("a look: " + attempt.state().label(), "show " + id);
        };
    }
}
