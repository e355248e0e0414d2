package dev.coppice.worker.egress;

import java.nio.file.Path;
import java.util.concurrent.CompletionStage;

/** Runs a {@link MeterServer} for as long as a gateway needs one. No method blocks. */
public interface MeterProcessHandle {
    /** Starts it, unless it runs. Each call needs one {@link #release}. */
    void retain();

    void release();

    /** Where it listens. One that has died is started again. */
    CompletionStage<Path> socket();
}
