package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.LoopHistoryText;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.AmountFormat;
import java.util.Map;

/** What an experiment is told of its loop. */
final class ExperimentPrompt {
    private ExperimentPrompt() {}

    static String text(Task task, Experiment experiment) {
        LoopGoal goal = requireNonNull(task.options().goal());
        Loop loop = requireNonNull(task.loop());
        String history = LoopHistoryText.of(task);
        return "This is round " + experiment.round() + " of " + goal.rounds()
                + " in a series of experiments. Try one idea, within "
                + AmountFormat.duration(task.options().budget())
                + "; work that is not finished by then is thrown away.\n"
                + "The metric is the last number that `" + goal.metric() + "` prints, and "
                + (goal.maximize() ? "higher" : "lower")
                + " is better. The best so far, which is what you have checked out, is "
                + ImproveJson.number(loop.best()) + ".\n"
                + "Your files are measured afterwards in a fresh sandbox, and kept only if they beat that"
                + (task.options().request().check() == null
                        ? ""
                        : " and `" + task.options().request().check() + "` passes")
                + ".\n"
                + (goal.protect().isEmpty()
                        ? ""
                        : "A change to any of these is rejected: " + String.join(", ", goal.protect()) + "\n")
                + "Begin your last message with one line that says what you tried."
                + (history.isEmpty() ? "" : "\n\nTried so far:\n" + history);
    }

    /** The same for a script, which cannot be told. */
    static Map<String, String> variables(Task task, Attempt attempt) {
        return task.experiment(attempt)
                .map(experiment -> Map.of(
                        "COPPICE_ROUND", Integer.toString(experiment.round()),
                        "COPPICE_BEST",
                                ImproveJson.number(requireNonNull(task.loop()).best()),
                        "COPPICE_HISTORY", LoopHistoryText.of(task)))
                .orElse(Map.of());
    }
}
