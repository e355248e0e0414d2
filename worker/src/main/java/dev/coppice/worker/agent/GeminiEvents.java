package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** Gemini CLI's {@code --output-format stream-json}. */
final class GeminiEvents implements EventReader {
    @Override
    public void read(JsonNode event, Narration narration) {
        boolean failed = event.path("status").asText().equals("error");
        String error = event.path("error").path("message").asText();
        switch (event.path("type").asText()) {
            case "init" -> narration.session(event.path("session_id"));
            case "message" -> {
                if (event.path("role").asText().equals("assistant")) {
                    narration.messagePart(event.path("content").asText());
                }
            }
            case "tool_use" -> narration.toolCall(event.path("tool_name").asText(), event.path("parameters"));
            case "tool_result" -> narration.toolResult(event.path("output").asText(error), failed);
            case "error" -> narration.note(event.path("message").asText());
            case "result" -> {
                JsonNode stats = event.path("stats");
                narration.used(
                        stats.path("input_tokens").asLong(),
                        stats.path("output_tokens").asLong(),
                        null);
                if (failed) {
                    narration.failed(error, 0);
                }
            }
            default -> {}
        }
    }
}
