package dev.coppice.orchestrator.api;

/** What a merge into the target would do now. {@code MERGED} means that the target has the work already. */
public enum MergeState implements LowerCaseEnum {
    CLEAN,
    CONFLICT,
    MERGED,
    UNKNOWN
}
