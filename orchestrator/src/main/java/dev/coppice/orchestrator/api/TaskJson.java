package dev.coppice.orchestrator.api;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A task as the API, the command line and notifications show it.
 *
 * @param folder the one that it was queued from, relative to {@code repo}; empty for the top
 * @param base the commit that every attempt starts from
 * @param ended whether every attempt has ended, and its evidence is in or no longer waited for
 * @param rank null until its attempts have ended, and for one attempt with no check or reviewer
 * @param succeeded whether an attempt is {@code done} or {@code planned}
 * @param improve set for a loop, as is {@code best}
 * @param warnings what the user should know about the task, such as uncommitted changes left out of the base
 */
public record TaskJson(
        String id,
        String title,
        String prompt,
        String repo,
        String folder,
        String base,
        @Nullable String baseBranch,
        long budgetSeconds,
        @Nullable String setup,
        @Nullable String check,
        int repair,
        @Nullable Double maxCostUsd,
        int priority,
        @Nullable String after,
        String profile,
        String network,
        @Nullable String on,
        Instant createdAt,
        boolean ended,
        boolean succeeded,
        List<String> warnings,
        List<AttemptJson> attempts,
        @Nullable TaskRankingJson rank,
        @Nullable ImproveJson improve,
        ImproveJson.@Nullable Best best) {
    /** Its attempts without a loop's experiments. */
    public List<AttemptJson> results() {
        return attempts.stream().filter(attempt -> attempt.experiment() == null).toList();
    }

    /** Its results, the best first if they have been ranked. */
    public List<AttemptJson> ranked() {
        List<String> order = rank == null ? List.of() : rank.order();
        return results().stream()
                .sorted(Comparator.comparingInt(attempt -> order.indexOf(attempt.id())))
                .toList();
    }

    /** The attempt with this id, or all results if it is the task's. */
    public List<AttemptJson> named(String id) {
        List<AttemptJson> one =
                attempts.stream().filter(attempt -> attempt.id().equals(id)).toList();
        return one.isEmpty() ? results() : one;
    }

    /** The commit that an attempt's changes are counted from. */
    public String baseOf(String attemptId) {
        return attempts.stream()
                .filter(attempt -> attempt.id().equals(attemptId))
                .flatMap(attempt -> Stream.ofNullable(attempt.experiment()))
                .map(ImproveJson.Experiment::base)
                .findFirst()
                .orElse(base);
    }

    /** The attempt's state in a word, or for an experiment, its verdict. */
    public String standingOf(AttemptJson attempt) {
        ImproveJson.Experiment experiment = attempt.experiment();
        return experiment == null
                ? attempt.state().label()
                : ExperimentVerdict.standing(experiment.verdict(), attempt.state(), ended);
    }
}
