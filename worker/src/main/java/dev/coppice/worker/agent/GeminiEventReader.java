package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** Gemini CLI's {@code --output-format stream-json}. */
final class GeminiEventReader implements EventReader {
    @Override
    public void read(JsonNode event, AgentEventRecorder log) {
        boolean failed = event.path("status").asText().equals("error");
        String error = event.path("error").path("message").asText();
        switch (event.path("type").asText()) {
            case "init" -> log.session(event.path("session_id"));
            case "message" -> {
                if (event.path("role").asText().equals("assistant")) {
                    log.messagePart(event.path("content").asText());
                }
            }
            case "tool_use" -> log.toolCall(event.path("tool_name").asText(), event.path("parameters"));
            case "tool_result" -> log.toolResult(event.path("output").asText(error), failed);
            case "error" -> log.note(event.path("message").asText());
            case "result" -> {
                JsonNode stats = event.path("stats");
                log.used(
                        stats.path("input_tokens").asLong(),
                        stats.path("output_tokens").asLong(),
                        0);
                if (failed) {
                    log.failed(error, 0);
                }
            }
            default -> {}
        }
    }
}
