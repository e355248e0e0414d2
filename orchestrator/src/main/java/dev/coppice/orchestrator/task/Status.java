package dev.coppice.orchestrator.task;

import dev.coppice.worker.spec.Phase;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An attempt's state, with what belongs to it.
 *
 * @param until when a running phase's budget ends, or when a waiting attempt is tried again
 * @param missing the variables that a waiting attempt needs
 * @param boot the kernel's boot id while it runs
 */
public record Status(
        State state,
        @Nullable String reason,
        @Nullable Phase phase,
        @Nullable Instant until,
        List<String> missing,
        @Nullable String boot) {

    static Status of(State state, @Nullable String reason, @Nullable Phase phase) {
        return new Status(state, reason, phase, null, List.of(), null);
    }
}
