package dev.coppice.orchestrator.task;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.worker.spec.ModelUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All that is gathered about a task's results once its attempts have ended, and the rank that follows from it.
 *
 * @param reviewSpent by the reviewer's runs in all rounds
 * @param order the attempts' numbers, the best first; empty while they are not ranked
 */
public record Evidence(
        EvidenceStatus status,
        CheckRuns runs,
        @Nullable ReviewerOpinion opinion,
        ModelUsage reviewSpent,
        List<Integer> order,
        String verdict) {
    public static final Evidence NONE =
            new Evidence(EvidenceStatus.NONE, CheckRuns.NONE, null, ModelUsage.NOTHING, List.of(), "");

    public Evidence with(EvidenceStatus other) {
        return new Evidence(other, runs, opinion, reviewSpent, order, verdict);
    }

    /** An opinion holds only for the very commits that it is of. */
    public Evidence with(CheckRuns other) {
        return new Evidence(
                status,
                other,
                opinion != null && opinion.commits().containsAll(other.commits()) ? opinion : null,
                reviewSpent,
                order,
                verdict);
    }

    public Evidence with(ReviewerOpinion other) {
        return new Evidence(status, runs, other, reviewSpent, order, verdict);
    }

    public double reviewCost() {
        return requireNonNullElse(reviewSpent.costUsd(), 0.0);
    }

    public Evidence costing(ModelUsage spent) {
        return new Evidence(status, runs, opinion, spent, order, verdict);
    }

    public Evidence ranked(List<Integer> numbers, String words) {
        return new Evidence(status, runs, opinion, reviewSpent, numbers, words);
    }
}
