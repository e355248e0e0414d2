package dev.coppice.orchestrator.api;

import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/batches}: a task list, of which all or nothing is queued.
 *
 * @param file its absolute path, or any name for standard input; for messages, its format and relative repositories
 * @param defaults for what the list leaves out
 */
public record BatchRequest(
        @Nullable String file,
        @Nullable String text,
        @Nullable TaskRequest defaults) {}
