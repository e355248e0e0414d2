package dev.coppice.webui.view;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One turn of the conversation on a task's page.
 *
 * @param title why it ran
 * @param state null if it was not recorded
 * @param markdown whether the message is an agent's prose, and not a script's output
 */
public record TurnView(
        int number,
        String title,
        String instruction,
        @Nullable StateBadge state,
        boolean ended,
        @Nullable String reason,
        @Nullable Instant startedAt,
        @Nullable Duration took,
        @Nullable Double costUsd,
        boolean costEstimated,
        @Nullable String message,
        boolean markdown,
        List<Commit> commits,
        @Nullable String errorLines,
        AttemptView.@Nullable Check check,
        @Nullable String nextReply) {
    /** A commit that the turn added. */
    public record Commit(String id, String subject) {
        public String shortId() {
            return id.substring(0, Math.min(8, id.length()));
        }
    }
}
