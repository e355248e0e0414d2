package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** Codex's {@code exec --json}. */
final class CodexEvents implements EventReader {
    @Override
    public void read(JsonNode event, Narration narration) {
        JsonNode item = event.path("item");
        switch (event.path("type").asText()) {
            case "thread.started" -> narration.session(event.path("thread_id"));
            case "item.started" -> {
                if (item.has("command")) {
                    narration.toolCall("shell", item);
                }
            }
            case "item.completed" -> completed(item, narration);
            case "turn.completed" ->
                narration.used(
                        event.path("usage").path("input_tokens").asLong(),
                        event.path("usage").path("output_tokens").asLong(),
                        null);
            case "turn.failed" ->
                narration.failed(event.path("error").path("message").asText(), 0);
            // Not fatal: only turn.failed is.
            case "error" -> narration.note(event.path("message").asText());
            default -> {}
        }
    }

    private static void completed(JsonNode item, Narration narration) {
        switch (item.path("type").asText()) {
            case "agent_message" -> narration.message(item.path("text").asText());
            case "command_execution" ->
                narration.toolResult(
                        item.path("aggregated_output").asText(),
                        item.path("exit_code").asInt() != 0);
            case "file_change" -> narration.toolCall("edit", String.join(", ", item.findValuesAsText("path")));
            case "mcp_tool_call" -> narration.toolCall(item.path("tool").asText(), item.path("arguments"));
            case "web_search" -> narration.toolCall("search", item);
            case "error" -> narration.note(item.path("message").asText());
            default -> {}
        }
    }

    @Override
    public AgentReport.Cumulative cumulative() {
        return AgentReport.Cumulative.TOKENS;
    }
}
