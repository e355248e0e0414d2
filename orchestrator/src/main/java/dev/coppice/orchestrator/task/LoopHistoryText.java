package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ExperimentVerdict;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.worker.output.TerminalText;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a loop has tried, in words. */
public final class LoopHistoryText {
    private static final int LATEST = 20;
    private static final int EARLIER_KEPT = 10;

    private LoopHistoryText() {}

    public static String line(Task task, Attempt attempt) {
        Experiment experiment = task.experiment(attempt).orElseThrow();
        return "round " + experiment.round() + " (" + attempt.id() + "): "
                + (experiment.value() == null ? "" : ImproveJson.number(experiment.value()) + ", ")
                + requireNonNull(experiment.outcome()).label().replace('_', ' ')
                + (experiment.reason() == null ? "" : " (" + TerminalText.line(experiment.reason(), 200) + ")")
                + (attempt.summary().isEmpty() ? "" : ": " + attempt.summary());
    }

    /** The latest experiments, and the last few that were kept before those. */
    public static String of(Task task) {
        List<Attempt> judged = task.attempts().stream()
                .filter(attempt ->
                        task.experiment(attempt).map(Experiment::outcome).isPresent())
                .toList();
        int cut = Math.max(0, judged.size() - LATEST);
        List<Attempt> kept = judged.subList(0, cut).stream()
                .filter(attempt -> task.experiment(attempt).orElseThrow().outcome() == ExperimentVerdict.KEPT)
                .toList();
        return Stream.concat(
                        kept.stream().skip(Math.max(0, kept.size() - EARLIER_KEPT)),
                        judged.stream().skip(cut))
                .map(attempt -> line(task, attempt))
                .collect(Collectors.joining("\n"));
    }
}
