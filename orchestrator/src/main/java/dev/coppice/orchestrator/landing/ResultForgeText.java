package dev.coppice.orchestrator.landing;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.forge.client.PostSanitizer;
import dev.coppice.orchestrator.format.AttemptFigureFormatter;
import dev.coppice.orchestrator.queue.EvidenceJsonMapper;
import dev.coppice.orchestrator.queue.TaskJsonMapper;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.SavedWork;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What a forge is told of a result, in Markdown. */
public record ResultForgeText(PostSanitizer text, Task task, Attempt attempt) {
    /** {@code issue} is the one that a merge closes. Without one, the prompt is quoted. */
    String pullRequest(@Nullable Long issue) {
        return (issue == null ? "" : "Closes #" + issue + "\n\n")
                + summary()
                + (issue == null ? "\nThe task:\n\n" + text.quoted(task.prompt()) : "")
                + message();
    }

    /** The check, the evidence and the cost. */
    public String summary() {
        CheckResult check = attempt.findings().check();
        SavedWork work = attempt.findings().work();
        return "Made by " + attempt.choice().agent() + " in Coppice, as attempt " + attempt.id()
                + (work == null ? "" : ", up to commit " + work.commit().substring(0, 12)) + ". "
                + (check == null ? "No check was run." : check.passed() ? "Its check passed." : "Its check failed.")
                + evidence() + "\n\n" + cost() + "\n";
    }

    public String message() {
        String message = attempt.findings().finalMessage();
        return message == null || message.isBlank() ? "" : "\nThe agent's last message:\n\n" + text.quoted(message);
    }

    public String cost() {
        List<AttemptJson> known = TaskJsonMapper.of(task, null, task.createdAt()).attempts().stream()
                .filter(one -> one.costUsd() != null)
                .toList();
        if (known.isEmpty()) {
            return "Cost: unknown.";
        }
        return "Cost: "
                + AttemptFigureFormatter.cost(
                        known.stream()
                                .mapToDouble(one -> requireNonNull(one.costUsd()))
                                .sum(),
                        known.stream().anyMatch(AttemptJson::costEstimated))
                + (task.attempts().size() == 1
                        ? "."
                        : ", for " + known.size() + " of " + task.attempts().size() + " attempts.");
    }

    private String evidence() {
        EvidenceJson evidence = EvidenceJsonMapper.of(task, attempt);
        if (evidence == null) {
            return "";
        }
        String caution =
                evidence.needsTestEdits() ? " It " + EvidenceJson.NEEDS_TEST_EDITS + ", so read those first." : "";
        return caution
                + evidence.runs().stream()
                        .map(run -> "\n- " + run.title() + ": " + run.outcome().label())
                        .collect(Collectors.joining("", evidence.runs().isEmpty() ? "" : "\n", ""));
    }
}
