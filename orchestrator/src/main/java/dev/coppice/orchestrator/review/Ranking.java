package dev.coppice.orchestrator.review;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.StateName;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Orders a task's attempts. Every command and page that takes the best one takes it from here. */
final class Ranking {
    static final String RULE =
            "Ranked by check, evidence and conflicts, then by a reviewer's choice, agreement and cost.";

    /** In order of weight. */
    enum Criterion {
        ENDING,
        STANDING,
        DELETED_TESTS,
        SIBLING_TESTS,
        CONFLICTS,
        REVIEWER,
        AGREEMENT,
        COST
    }

    private final List<RankCandidate> results;
    private final @Nullable String choice;
    private final Map<String, Map<Criterion, Double>> scores = new HashMap<>();
    private final List<RankCandidate> ordered;

    /** {@code choice} is the attempt that a reviewer prefers. */
    Ranking(List<RankCandidate> candidates, @Nullable String choice) {
        this.results = candidates.stream().filter(RankCandidate::hasResult).toList();
        this.choice = choice;
        this.ordered = candidates.stream().sorted(this::compare).toList();
    }

    /** The best first. Equals keep their order. */
    List<RankCandidate> ordered() {
        return ordered;
    }

    private int compare(RankCandidate one, RankCandidate other) {
        if (!one.hasResult() || !other.hasResult()) {
            return Integer.compare(tier(one), tier(other));
        }
        return deciding(one, other)
                .map(criterion -> Double.compare(score(criterion, one), score(criterion, other)))
                .orElse(0);
    }

    private static int tier(RankCandidate candidate) {
        return candidate.hasResult() ? 0 : candidate.attempt().ended() ? 2 : 1;
    }

    /** Empty if nothing tells two results apart. */
    Optional<Criterion> deciding(RankCandidate one, RankCandidate other) {
        return Stream.of(Criterion.values())
                .filter(criterion -> Double.compare(score(criterion, one), score(criterion, other)) != 0)
                .findFirst();
    }

    /** Lower is better. */
    private double score(Criterion criterion, RankCandidate candidate) {
        return scores.computeIfAbsent(candidate.id(), id -> new EnumMap<>(Criterion.class))
                .computeIfAbsent(criterion, unscored -> measure(criterion, candidate));
    }

    private double measure(Criterion criterion, RankCandidate candidate) {
        return switch (criterion) {
            case ENDING -> candidate.done() ? 0 : candidate.attempt().state() == StateName.CHECK_FAILED ? 1 : 2;
            case STANDING -> candidate.done() ? List.of(EvidenceGrade.values()).indexOf(standing(candidate)) : 0;
            case DELETED_TESTS -> candidate.edits().deletesTests() ? 1 : 0;
            case SIBLING_TESTS -> caughtBy(candidate).size();
            case CONFLICTS -> candidate.conflicts() ? 1 : 0;
            case REVIEWER -> candidate.id().equals(choice) ? 0 : 1;
            // Rounded, since the order of a sum must not break a tie.
            case AGREEMENT -> (double) -Math.round(agreement(candidate) * 1e6);
            case COST -> requireNonNullElse(candidate.attempt().costUsd(), Double.MAX_VALUE);
        };
    }

    /** Where most results change only tests or documents, the task asked for no code. */
    private EvidenceGrade standing(RankCandidate candidate) {
        List<RankCandidate> done = results.stream().filter(RankCandidate::done).toList();
        boolean noCodeAskedFor = done.stream()
                                        .filter(other ->
                                                other.edits().scope() == DiffRankInputs.Scope.TESTS_OR_DOCUMENTS)
                                        .count()
                                * 2
                        > done.size()
                && done.stream().noneMatch(other -> other.standing() == EvidenceGrade.CHANGES_EXPECTATIONS);
        return noCodeAskedFor
                        && candidate.standing() == EvidenceGrade.NO_CODE
                        && candidate.edits().scope() == DiffRankInputs.Scope.TESTS_OR_DOCUMENTS
                ? EvidenceGrade.HARMLESS
                : candidate.standing();
    }

    /**
     * The siblings whose tests show a fault in it. They stand no worse than it, and either pass its tests in turn, or have their
     * own passed by a third. Two that merely fail each other's tests differ in design.
     */
    List<String> caughtBy(RankCandidate own) {
        return results.stream()
                .filter(author -> own.failsTestsOf(author) && author.standing().compareTo(own.standing()) <= 0)
                .filter(author -> author.passesTestsOf(own)
                        || results.stream()
                                .anyMatch(third -> !third.id().equals(author.id()) && third.passesTestsOf(author)))
                .map(RankCandidate::id)
                .toList();
    }

    /** The mean similarity of its edits to those of the other results. */
    double agreement(RankCandidate own) {
        return results.stream()
                .filter(other -> !other.id().equals(own.id()))
                .mapToDouble(other -> own.edits().similarity(other.edits()))
                .average()
                .orElse(0);
    }
}
