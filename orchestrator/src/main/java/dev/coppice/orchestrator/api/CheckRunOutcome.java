package dev.coppice.orchestrator.api;

/** What a run of the check came to. */
public enum CheckRunOutcome implements LowerCaseEnum {
    PASSED,
    FAILED,
    /** It failed, and passed when it was run again. */
    FLAKY,
    PENDING,
    /** It was not run, or did not get as far as an exit code. */
    UNKNOWN;

    public boolean passes() {
        return this == PASSED || this == FLAKY;
    }
}
