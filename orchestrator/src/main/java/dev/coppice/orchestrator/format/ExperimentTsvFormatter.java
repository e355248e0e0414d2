package dev.coppice.orchestrator.format;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import org.jspecify.annotations.Nullable;

/** A loop's experiments as tab-separated values. */
public final class ExperimentTsvFormatter {
    private ExperimentTsvFormatter() {}

    public static String tsv(TaskJson task) {
        ImproveJson.Best best = task.best();
        if (best == null) {
            throw Refusal.badInput(
                    UserMessage.of("task " + task.id() + " has no rounds; only ", MessageTerms.IMPROVE, " makes them"));
        }
        StringBuilder table = new StringBuilder("round\tattempt\tagent\tverdict\tvalue\tcommit\treason\tsummary\n");
        table.append(String.join("\t", "0", "", "", "baseline", number(best.baseline()), task.base(), "", ""))
                .append('\n');
        for (AttemptJson attempt : task.attempts()) {
            ImproveJson.Experiment experiment = attempt.experiment();
            if (experiment != null) {
                table.append(String.join(
                                "\t",
                                Integer.toString(experiment.round()),
                                attempt.id(),
                                text(attempt.agent()),
                                experiment.verdict() == null
                                        ? attempt.state().label()
                                        : experiment.verdict().label(),
                                number(experiment.value()),
                                requireNonNullElse(attempt.commit(), ""),
                                text(experiment.reason()),
                                text(experiment.summary())))
                        .append('\n');
            }
        }
        return table.toString();
    }

    private static String number(@Nullable Double value) {
        return value == null ? "" : ImproveJson.number(value);
    }

    /** A spreadsheet would run a cell that begins like a formula, and join rows after a quote. */
    private static String text(@Nullable String text) {
        return requireNonNullElse(text, "").replaceAll("\\p{Cc}", " ").strip().replaceFirst("^[=+@\"-]", "'$0");
    }
}
