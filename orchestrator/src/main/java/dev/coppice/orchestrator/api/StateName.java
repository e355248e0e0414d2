package dev.coppice.orchestrator.api;

/** The name of an attempt's state. The endings are in order of merit, the best first. */
public enum StateName implements LowerCaseEnum {
    QUEUED,
    RUNNING,
    WAITING,
    DONE,
    PLANNED,
    CHECK_FAILED,
    NO_CHANGES,
    TIMED_OUT,
    OVER_BUDGET,
    FAILED,
    INTERRUPTED,
    CANCELLED;

    public boolean ended() {
        return this != QUEUED && this != RUNNING && this != WAITING;
    }

    public boolean succeeded() {
        return this == DONE || this == PLANNED;
    }

    @Override
    public String toString() {
        return label();
    }
}
