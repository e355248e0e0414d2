package dev.coppice.orchestrator.api;

import org.jspecify.annotations.Nullable;

/** The body of {@code POST /api/v1/schedules}. Without a zone, the server's own is used. */
public record ScheduleRequest(
        @Nullable String cron,
        @Nullable String zone,
        @Nullable TaskRequest task) {}
