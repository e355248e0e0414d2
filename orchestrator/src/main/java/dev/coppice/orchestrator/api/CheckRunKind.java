package dev.coppice.orchestrator.api;

/** Which code and which tests a run of the check had. They are run in this order. */
public enum CheckRunKind implements LowerCaseEnum {
    /** The base's tests on the attempt's code. */
    OLD_TESTS,
    BASE,
    /** The attempt's tests on the base's code. */
    NEW_TESTS,
    /** A sibling's tests on the attempt's code. */
    SIBLING_TESTS
}
