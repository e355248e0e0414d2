package dev.coppice.orchestrator.review;

import dev.coppice.orchestrator.api.CheckRunKind;
import dev.coppice.orchestrator.api.CheckRunOutcome;
import dev.coppice.orchestrator.api.EvidenceJson;
import org.jspecify.annotations.Nullable;

/** What the check on mixed trees, and the kind of its edits, say of an attempt that is done. The best comes first. */
enum EvidenceGrade {
    /** The old tests pass on its code, and tests fail without it. */
    PROVEN,
    /** It breaks no old test, and none shows what it does. */
    HARMLESS,
    /** It edits tests, and the old ones were not run. */
    UNTRIED,
    /** It changes behaviour, and its tests with it. That is right only if the task asked for it. */
    CHANGES_EXPECTATIONS,
    NO_CODE,
    /** The old tests fail on its code, and its own need none of it. */
    WEAKENS_TESTS;

    static EvidenceGrade of(@Nullable EvidenceJson evidence, DiffRankInputs edits) {
        if (evidence != null && evidence.needsTestEdits()) {
            return evidence.outcome(CheckRunKind.NEW_TESTS).passes() || edits.scope() != DiffRankInputs.Scope.CODE
                    ? WEAKENS_TESTS
                    : CHANGES_EXPECTATIONS;
        }
        if (evidence != null
                && evidence.outcome(CheckRunKind.OLD_TESTS).passes()
                && evidence.outcome(CheckRunKind.NEW_TESTS) == CheckRunOutcome.FAILED) {
            return PROVEN;
        }
        if (edits.scope() != DiffRankInputs.Scope.CODE) {
            return NO_CODE;
        }
        return evidence != null && evidence.needsReading() ? UNTRIED : HARMLESS;
    }

    /** What follows the attempt's name in a sentence. */
    String describe(@Nullable EvidenceJson evidence) {
        return switch (this) {
            case PROVEN ->
                evidence != null && evidence.outcome(CheckRunKind.BASE) == CheckRunOutcome.FAILED
                        ? "passes the old tests, which failed before"
                        : "passes the old tests and adds some that fail without its change";
            case HARMLESS ->
                evidence != null && evidence.outcome(CheckRunKind.NEW_TESTS).passes()
                        ? "changes code, though the tests pass without the change too"
                        : "changes code";
            case UNTRIED -> "edits tests, and has not been tried on the old ones";
            case CHANGES_EXPECTATIONS -> "changes code, and passes only with the tests changed to match";
            case NO_CODE -> "changes no code";
            case WEAKENS_TESTS -> EvidenceJson.NEEDS_TEST_EDITS;
        };
    }
}
