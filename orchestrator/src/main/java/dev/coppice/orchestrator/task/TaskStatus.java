package dev.coppice.orchestrator.task;

/** Where a task stands as a whole. */
public enum TaskStatus {
    /** Ended, with a branch or a plan that the user has not dealt with. */
    REVIEW,
    RUNNING,
    WAITING,
    FINISHED
}
