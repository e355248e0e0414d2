package dev.coppice.orchestrator.loop;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.ExperimentVerdict;
import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptState;
import dev.coppice.orchestrator.task.Experiment;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.spec.Ending;
import dev.coppice.worker.spec.Verdict;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The rules of a loop: which experiment of a round is kept, and when the rounds end. Does no I/O. */
record RoundDecision(Task task, LoopGoal goal, Loop loop) {
    static RoundDecision of(Task task) {
        return new RoundDecision(task, requireNonNull(task.options().goal()), requireNonNull(task.loop()));
    }

    /** The attempts of the latest round. */
    List<Attempt> attempts() {
        int round = loop.round();
        return task.attempts().stream()
                .filter(attempt -> task.experiment(attempt)
                        .filter(experiment -> experiment.round() == round)
                        .isPresent())
                .toList();
    }

    Experiment experiment(Attempt attempt) {
        return task.experiment(attempt).orElseThrow();
    }

    private double value(Attempt attempt) {
        return requireNonNull(experiment(attempt).value());
    }

    private Stream<Attempt> undecided() {
        return attempts().stream().filter(attempt -> experiment(attempt).outcome() == null);
    }

    /** Of equals, the first. Every experiment must be measured or judged by now. */
    Optional<Attempt> winner() {
        return undecided()
                .sorted((one, other) -> goal.gain(value(other), value(one)).signum())
                .filter(attempt -> goal.beats(value(attempt), loop.best()))
                .findFirst();
    }

    /** By the number of their attempt. */
    Map<Integer, Experiment> verdicts() {
        Attempt winner = winner().orElse(null);
        String best = ImproveJson.number(loop.best());
        return undecided()
                .collect(Collectors.toMap(
                        attempt -> attempt.id().number(),
                        attempt -> attempt.equals(winner)
                                ? experiment(attempt).judged(ExperimentVerdict.KEPT, null)
                                : experiment(attempt)
                                        .judged(
                                                ExperimentVerdict.ROLLED_BACK,
                                                goal.gain(value(attempt), loop.best())
                                                                        .signum()
                                                                <= 0
                                                        ? "no better than " + best
                                                        : winner == null
                                                                ? "less than the minimum gain over " + best
                                                                : winner.id() + " did as well or better")));
    }

    /** Empty if another round follows. */
    Optional<Verdict> ending(Instant now) {
        List<Attempt> round = attempts();
        if (!round.isEmpty()
                && round.stream()
                        .allMatch(attempt -> attempt.state() instanceof AttemptState.Ended end
                                && end.ending().isRefusal())) {
            return Optional.of(
                    Verdict.of(Ending.KEY_REFUSED, round.get(0).state().reason()));
        }
        return reasonToStop(now)
                .map(reason -> loop.kept() == null
                        ? Verdict.of(Ending.NO_CHANGES, "nothing beat the base; " + reason)
                        : Verdict.of(Ending.DONE, reason));
    }

    private Optional<String> reasonToStop(Instant now) {
        if (goal.isMetBy(loop.best())) {
            return Optional.of("the target is met");
        } else if (task.isOverdue(now)) {
            return Optional.of(LoopTransitions.TIME_IS_UP);
        } else if (loop.round() >= goal.rounds()) {
            return Optional.of("all rounds have run");
        }
        return Optional.ofNullable(goal.patience())
                .filter(rounds -> loop.roundsWithoutGain() >= rounds)
                .map(rounds -> "no gain in " + rounds + (rounds == 1 ? " round" : " rounds") + " (the patience limit)");
    }
}
