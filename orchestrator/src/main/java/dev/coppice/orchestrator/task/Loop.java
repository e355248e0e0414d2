package dev.coppice.orchestrator.task;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far a loop has come. Its task's first attempt stands for the loop itself, and holds the branch with the kept steps.
 *
 * @param commit of the last kept step, which a later reply may build on
 * @param experiments by the number of their attempt
 */
public record Loop(double baseline, @Nullable String commit, Map<Integer, Experiment> experiments) {
    public int round() {
        return experiments.values().stream().mapToInt(Experiment::round).max().orElse(0);
    }

    private Optional<Experiment> lastKept() {
        return experiments.values().stream()
                .filter(experiment -> experiment.outcome() == Experiment.Outcome.KEPT)
                .max(Comparator.comparingInt(Experiment::round));
    }

    public double best() {
        return lastKept().map(Experiment::value).orElse(baseline);
    }

    public int roundsWithoutGain() {
        return round() - lastKept().map(Experiment::round).orElse(0);
    }

    public Loop with(Map<Integer, Experiment> changed) {
        Map<Integer, Experiment> all = new TreeMap<>(experiments);
        all.putAll(changed);
        return new Loop(baseline, commit, all);
    }

    public Loop at(String kept) {
        return new Loop(baseline, kept, experiments);
    }
}
