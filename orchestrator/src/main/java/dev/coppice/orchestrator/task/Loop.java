package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ExperimentVerdict;
import dev.coppice.orchestrator.api.TurnKind;
import dev.coppice.worker.spec.CheckResult;
import dev.coppice.worker.spec.Findings;
import dev.coppice.worker.spec.SavedWork;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * How far a loop has come. While its rounds go on it is shown as attempt {@code N.1}; then its result is stored as that attempt.
 *
 * @param state queued or running while there is something to measure
 * @param finished whether the rounds are over. The loop runs again only to measure what a reply made of its result
 * @param kept the branch with the kept steps, and {@code check} the check of the last
 * @param experiments by the number of their attempt
 */
public record Loop(
        AttemptState state,
        boolean finished,
        @Nullable Instant startedAt,
        @Nullable String stopReason,
        @Nullable Double baseline,
        @Nullable SavedWork kept,
        @Nullable CheckResult check,
        Map<Integer, Experiment> experiments,
        @Nullable Measurement afterReply) {
    public static final Loop NEW =
            new Loop(new AttemptState.Queued(), false, null, null, null, null, null, Map.of(), null);

    /** The metric's value at a commit. */
    public record Measurement(String commit, double value) {}

    public int round() {
        return experiments.values().stream().mapToInt(Experiment::round).max().orElse(0);
    }

    private Optional<Experiment> lastKept() {
        return experiments.values().stream()
                .filter(experiment -> experiment.outcome() == ExperimentVerdict.KEPT)
                .max(Comparator.comparingInt(Experiment::round));
    }

    /** Once the base is measured. */
    public double best() {
        return lastKept().map(Experiment::value).orElseGet(() -> requireNonNull(baseline));
    }

    /** Null unless that very commit was measured. */
    public @Nullable Double valueAt(String commit, String base) {
        if (afterReply != null && afterReply.commit().equals(commit)) {
            return afterReply.value();
        }
        return baseline != null && commit.equals(bestCommit(base)) ? best() : null;
    }

    public String bestCommit(String base) {
        return kept == null ? base : kept.commit();
    }

    public int roundsWithoutGain() {
        return round() - lastKept().map(Experiment::round).orElse(0);
    }

    /** The loop as attempt {@code N.1}. */
    public Attempt asAttempt(long task, LoopGoal goal, @Nullable String errorLines, @Nullable Instant endedAt) {
        Turn turn = new Turn(
                1,
                new TurnInstruction(TurnKind.TASK, "", false, null),
                state,
                null,
                startedAt,
                endedAt,
                Duration.ZERO,
                null,
                Findings.ofError(errorLines).with(kept, check),
                null);
        return new Attempt(new AttemptId(task, 1), goal.choices().get(0).labelled("improve"), List.of(turn));
    }

    public Loop in(AttemptState next) {
        boolean over = finished || next.ended();
        String reason = next.ended() ? null : stopReason;
        return new Loop(next, over, startedAt, reason, baseline, kept, check, experiments, afterReply);
    }

    public Loop startedBy(Instant now) {
        Instant start = requireNonNullElse(startedAt, now);
        return new Loop(state, finished, start, stopReason, baseline, kept, check, experiments, afterReply);
    }

    public Loop stopping(String reason) {
        return new Loop(state, finished, startedAt, reason, baseline, kept, check, experiments, afterReply);
    }

    public Loop withBaseline(double value) {
        return new Loop(state, finished, startedAt, stopReason, value, kept, check, experiments, afterReply);
    }

    public Loop keeping(SavedWork work, @Nullable CheckResult checked) {
        return new Loop(state, finished, startedAt, stopReason, baseline, work, checked, experiments, afterReply);
    }

    public Loop with(Map<Integer, Experiment> changed) {
        Map<Integer, Experiment> all = new TreeMap<>(experiments);
        all.putAll(changed);
        return new Loop(state, finished, startedAt, stopReason, baseline, kept, check, all, afterReply);
    }

    public Loop with(Measurement measured) {
        return new Loop(state, finished, startedAt, stopReason, baseline, kept, check, experiments, measured);
    }
}
