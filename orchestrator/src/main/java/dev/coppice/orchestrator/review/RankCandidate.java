package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.api.ComparisonJson.Merge;
import dev.coppice.orchestrator.api.EvidenceJson;
import dev.coppice.orchestrator.api.MergeState;
import dev.coppice.orchestrator.api.StateName;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An attempt with all that its rank is made from. {@code merge} is null when there is nothing to merge. */
record RankCandidate(AttemptJson attempt, @Nullable Merge merge, DiffRankInputs edits) {
    /** A test that calls what only its author wrote says nothing of another's behaviour. */
    private static final Pattern OTHER_DESIGN = Pattern.compile(
            "ImportError|ModuleNotFoundError|module '.*' has no attribute|Cannot find module|does not provide an export|is not a (function|constructor)|cannot find (symbol|function|type)|unresolved import|undefined(: | reference| method)|has no exported member");

    String id() {
        return attempt.id();
    }

    boolean hasResult() {
        return attempt.ended() && merge != null;
    }

    boolean conflicts() {
        return merge != null && merge.is(MergeState.CONFLICT);
    }

    boolean done() {
        return attempt.state() == StateName.DONE;
    }

    EvidenceGrade standing() {
        return EvidenceGrade.of(attempt.evidence(), edits);
    }

    boolean passesTestsOf(RankCandidate author) {
        return runOf(author).filter(run -> run.outcome().passes()).isPresent();
    }

    boolean failsTestsOf(RankCandidate author) {
        return runOf(author)
                .filter(run -> run.outcome() == CheckRunOutcome.FAILED
                        && !OTHER_DESIGN.matcher(String.valueOf(run.output())).find())
                .isPresent();
    }

    /** An author that changed no test has the old ones. */
    private Optional<EvidenceJson.Run> runOf(RankCandidate author) {
        List<EvidenceJson.Run> runs =
                attempt.evidence() == null ? List.of() : attempt.evidence().runs();
        return runs.stream()
                .filter(run -> author.id().equals(run.sibling()))
                .findFirst()
                .or(() -> runs.stream()
                        .filter(run -> run.kind() == CheckRunKind.OLD_TESTS
                                && run.outcome().passes())
                        .findFirst());
    }
}
