package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.worker.output.TerminalText;
import java.util.List;
import java.util.Locale;

/** Puts a ranking into words. */
record RankReasons(Ranking ranking) {
    /** The first is measured against the second, and every other against the one before it. */
    String reason(int index) {
        RankCandidate own = ranking.ordered().get(index);
        AttemptJson attempt = own.attempt();
        if (!attempt.ended()) {
            return "It has not ended yet.";
        }
        if (!own.hasResult()) {
            String gone = attempt.branch() == null ? "It was discarded." : "Its branch is gone.";
            return attempt.diff() == null || attempt.diff().files() == 0 ? "It changed nothing." : gone;
        }
        return "It " + clause(index) + ".";
    }

    /** Which attempt leads and why, and then whether any needs a closer look. */
    String verdict() {
        List<RankCandidate> ordered = ranking.ordered();
        RankCandidate first = ordered.get(0);
        boolean more = ordered.stream()
                .anyMatch(candidate -> !candidate.attempt().ended()
                        || (candidate.attempt().evidence() != null
                                && candidate.attempt().evidence().pending()));
        if (!first.hasResult()) {
            return more ? "There is no result yet." : "There is no result.";
        }
        List<String> tied = ordered.stream()
                .takeWhile(other ->
                        other.hasResult() && ranking.deciding(first, other).isEmpty())
                .map(RankCandidate::id)
                .toList();
        String lead;
        if (!first.done()) {
            lead = "No attempt is done" + (more ? " so far" : "") + "; " + first.id() + " " + ending(first) + ".";
        } else if (tied.size() > 1) {
            lead = "Nothing tells " + join(tied) + " apart" + (more ? " so far" : "") + ": each " + alone(first) + ".";
        } else {
            boolean rivalled = ordered.size() > 1 && ordered.get(1).hasResult();
            lead = first.id()
                    + (rivalled ? " ranks first" + (more ? " so far" : "") + ": it " + clause(0) : " " + alone(first))
                    + ".";
        }
        List<String> flagged = ordered.stream()
                .filter(candidate ->
                        candidate.hasResult() && candidate.attempt().needsTestEdits())
                .filter(candidate -> !lead.contains(candidate.id() + " " + standing(candidate))
                        && !lead.contains(candidate.id() + " ranks first: it " + standing(candidate)))
                .map(RankCandidate::id)
                .toList();
        return flagged.isEmpty()
                ? lead
                : lead + " " + (flagged.size() > 1 ? "Each of " : "") + join(flagged) + " "
                        + EvidenceJson.NEEDS_TEST_EDITS + ".";
    }

    private static String join(List<String> ids) {
        return ids.size() == 1
                ? ids.get(0)
                : ids.size() > 4
                        ? TerminalText.firstFew(ids)
                        : String.join(", ", ids.subList(0, ids.size() - 1)) + " and " + ids.get(ids.size() - 1);
    }

    private String clause(int index) {
        List<RankCandidate> ordered = ranking.ordered();
        RankCandidate own = ordered.get(index);
        if (index == 0 && (ordered.size() == 1 || !ordered.get(1).hasResult())) {
            return ending(own) + ", and is the only result"
                    + (ordered.stream().anyMatch(other -> !other.attempt().ended()) ? " so far" : "");
        }
        RankCandidate neighbour = ordered.get(index == 0 ? 1 : index - 1);
        return ranking.deciding(own, neighbour)
                .map(criterion -> difference(criterion, own, neighbour, index == 0))
                .orElse(ending(own) + ", and nothing tells it from " + neighbour.id());
    }

    private static String alone(RankCandidate candidate) {
        EvidenceJson evidence = candidate.attempt().evidence();
        return evidence == null || evidence.pending() || evidence.runs().isEmpty()
                ? ending(candidate)
                : candidate.standing() == EvidenceGrade.HARMLESS || candidate.standing() == EvidenceGrade.NO_CODE
                        ? ending(candidate) + " and " + standing(candidate)
                        : standing(candidate);
    }

    private static String standing(RankCandidate candidate) {
        return candidate.standing().describe(candidate.attempt().evidence());
    }

    private static String ending(RankCandidate candidate) {
        if (candidate.done()) {
            return candidate.attempt().check() == null ? "finished with no check" : "passed the check";
        }
        return candidate.attempt().state() == StateName.CHECK_FAILED ? "failed the check" : "did not finish";
    }

    private String difference(Ranking.Criterion criterion, RankCandidate own, RankCandidate neighbour, boolean ahead) {
        String id = neighbour.id();
        String start = ending(own) + (ahead ? ", and " : ", but ");
        return switch (criterion) {
            case ENDING -> ending(own) + ", while " + id + " " + ending(neighbour);
            case STANDING -> standing(own) + ", while " + id + " " + standing(neighbour);
            case DELETED_TESTS -> start + (ahead ? "deletes no test" : "deletes tests") + ", unlike " + id;
            case SIBLING_TESTS ->
                ahead
                        ? ending(own) + ", while " + id + " fails the tests of " + join(ranking.caughtBy(neighbour))
                        : start + "fails the tests of " + join(ranking.caughtBy(own));
            case CONFLICTS -> start + (ahead ? "has no conflict" : "conflicts with the target") + ", unlike " + id;
            case REVIEWER -> start + (ahead ? "the reviewer chose it" : "the reviewer chose " + id);
            case AGREEMENT ->
                start
                        + String.format(
                                Locale.ROOT,
                                "agrees %s with the other results than %s does (%.0f%% against %.0f%%)",
                                ahead ? "more" : "less",
                                id,
                                100 * ranking.agreement(own),
                                100 * ranking.agreement(neighbour));
            case COST ->
                own.attempt().costUsd() == null || neighbour.attempt().costUsd() == null
                        ? start + "its cost is " + (ahead ? "known" : "unknown") + ", unlike that of " + id
                        : start + "only its " + (ahead ? "lower" : "higher") + " cost tells it from " + id;
        };
    }
}
