package dev.coppice.orchestrator.api;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The body of {@code POST /api/v1/tasks/ID/reply}. With {@code approve}, a plan is carried out. */
public record ReplyRequest(
        @Nullable String text, boolean approve, @Nullable Map<String, String> environment) {}
