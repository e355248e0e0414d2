package dev.coppice.orchestrator.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A task that is queued at set times.
 *
 * @param lastError why the latest slot queued nothing, if so
 * @param firings the latest slots, newest first
 * @param warnings about the task; only in the answer that adds the schedule
 */
public record ScheduleJson(
        String id,
        String cron,
        String zone,
        String title,
        String repo,
        List<Instant> next,
        @Nullable String lastTask,
        @Nullable String lastError,
        List<Firing> firings,
        List<String> warnings) {
    public @Nullable String lastErrorForPages() {
        return lastError == null || firings.get(0).pageReason() == null
                ? lastError
                : firings.get(0).pageReason();
    }

    /**
     * What became of one slot: {@code queued}, {@code skipped} or {@code refused}.
     *
     * @param pageReason the reason with the pages' controls in place of commands and flags, if that differs
     */
    public record Firing(
            Instant slot,
            String outcome,
            @Nullable String task,
            @Nullable String reason,
            @Nullable String pageReason) {}
}
