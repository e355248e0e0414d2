package dev.coppice.worker.spec;

/** How a turn ended. */
public enum Ending {
    DONE,
    NO_CHANGES,
    CHECK_FAILED,
    PLANNED,
    FAILED,
    TIMED_OUT,
    OVER_BUDGET,
    CANCELLED,
    INTERRUPTED,
    /** The provider's usage or rate limit; another turn can go on later. */
    LIMITED
}
