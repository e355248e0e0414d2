package dev.coppice.orchestrator.api;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the task's check says of an attempt on mixed trees, and what a reviewer found in it.
 *
 * @param pending whether more is to come
 * @param editsTests whether it added to or changed the tests that were there, or what configures or starts them
 * @param needsTestEdits whether it passes only through its edits to the tests
 * @param carriedOver whether each check had the agent's home and dependency folders, as there is no setup
 */
public record EvidenceJson(
        boolean pending,
        boolean editsTests,
        boolean needsTestEdits,
        boolean carriedOver,
        List<Run> runs,
        List<Finding> findings) {
    public static final String NEEDS_TEST_EDITS = "passes only through its edits to the tests";
    public static final String CARRIED_OVER = "With no setup, each check had the agent's home and dependency folders.";

    /**
     * One cell of the grid.
     *
     * @param sibling the attempt whose tests ran, if not this one's or the base's
     * @param note why it was not run, or how often
     */
    public record Run(
            CheckRunKind kind,
            @Nullable String sibling,
            CheckRunOutcome outcome,
            @Nullable String note,
            @Nullable String output) {
        public String describe() {
            return title().toLowerCase(Locale.ROOT) + ": " + outcome.label();
        }

        public String title() {
            return switch (kind) {
                case BASE -> "The base itself";
                case OLD_TESTS -> "The old tests on its code";
                case NEW_TESTS -> "Its tests on the old code";
                case SIBLING_TESTS -> "The tests of " + sibling + " on its code";
            };
        }
    }

    /** A reviewer's remark on a line of the attempt's commit. Its text is untrusted. */
    public record Finding(String file, int line, boolean serious, String text) {
        public String describe() {
            return file + ":" + line + (serious ? " (serious): " : ": ") + text;
        }
    }

    /** Of the base, the old tests or the new ones. */
    public CheckRunOutcome outcome(CheckRunKind kind) {
        return runs.stream()
                .filter(run -> run.kind() == kind)
                .map(Run::outcome)
                .findFirst()
                .orElse(CheckRunOutcome.UNKNOWN);
    }

    /** Whether it is not known to pass the tests as they were, so that a person must look before it lands. */
    public boolean needsReading() {
        return needsTestEdits || (editsTests && !outcome(CheckRunKind.OLD_TESTS).passes());
    }
}
