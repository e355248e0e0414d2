package dev.coppice.orchestrator.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The body of {@code POST /api/v1/tasks/ID/reply}. With {@code approve}, a plan is carried out.
 *
 * @param restricted refuses a task that lands by itself or has another sandbox than the default, for {@code coppice mcp}
 */
public record ReplyRequest(
        @Nullable String text, boolean approve, @Nullable Map<String, String> environment, boolean restricted) {}
