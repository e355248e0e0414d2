package dev.coppice.orchestrator.api;

/** What has become of a result. An accept or a discard is {@code WORKING} until it ends as one of the others. */
public enum ReviewState implements LowerCaseEnum {
    WORKING,
    ACCEPTED,
    PULL_REQUEST,
    CONFLICT,
    CHECK_FAILED,
    BLOCKED,
    DISCARDED
}
