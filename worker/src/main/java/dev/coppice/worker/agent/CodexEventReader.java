package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** Codex's {@code exec --json}. */
final class CodexEventReader implements EventReader {
    @Override
    public void read(JsonNode event, AgentEventRecorder log) {
        JsonNode item = event.path("item");
        switch (event.path("type").asText()) {
            case "thread.started" -> log.session(event.path("thread_id"));
            case "item.started" -> {
                if (item.has("command")) {
                    log.toolCall("shell", item);
                }
            }
            case "item.completed" -> completed(item, log);
            case "turn.completed" ->
                log.used(
                        event.path("usage").path("input_tokens").asLong(),
                        event.path("usage").path("output_tokens").asLong(),
                        0);
            case "turn.failed" -> log.failed(event.path("error").path("message").asText(), 0);
            // Not fatal: only turn.failed is.
            case "error" -> log.note(event.path("message").asText());
            default -> {}
        }
    }

    private static void completed(JsonNode item, AgentEventRecorder log) {
        switch (item.path("type").asText()) {
            case "agent_message" -> log.message(item.path("text").asText());
            case "command_execution" ->
                log.toolResult(
                        item.path("aggregated_output").asText(),
                        item.path("exit_code").asInt() != 0);
            case "file_change" -> log.toolCall("edit", String.join(", ", item.findValuesAsText("path")));
            case "mcp_tool_call" -> log.toolCall(item.path("tool").asText(), item.path("arguments"));
            case "web_search" -> log.toolCall("search", item);
            case "error" -> log.note(item.path("message").asText());
            default -> {}
        }
    }

    @Override
    public AgentReport.Cumulative cumulative() {
        return AgentReport.Cumulative.TOKENS;
    }
}
