package dev.coppice.orchestrator.api;

/** Where a worker stands. It reports itself as ready, draining or stopped, and the server concludes the others. */
public enum WorkerState implements LowerCaseEnum {
    NEW,
    READY,
    DRAINING,
    STOPPED,
    SILENT,
    LOST;

    public boolean runsJobs() {
        return this == READY || this == DRAINING;
    }
}
