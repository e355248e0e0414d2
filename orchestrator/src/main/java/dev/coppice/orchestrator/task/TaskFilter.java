package dev.coppice.orchestrator.task;

import org.jspecify.annotations.Nullable;

/**
 * A page of tasks, newest first.
 *
 * @param text words, each of which is in the title, prompt or repository, or is the id or a state
 * @param before only tasks with a lower id
 */
public record TaskFilter(
        @Nullable TaskStatus group,
        @Nullable String text,
        @Nullable String repo,
        int limit,
        @Nullable Long before) {
    public TaskFilter(@Nullable TaskStatus group, @Nullable String text, int limit, @Nullable Long before) {
        this(group, text, null, limit, before);
    }
}
