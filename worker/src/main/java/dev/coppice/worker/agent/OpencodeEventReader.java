package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** opencode's {@code run --format json}. */
final class OpencodeEventReader implements EventReader {
    @Override
    public void read(JsonNode event, AgentEventRecorder log) {
        log.session(event.path("sessionID"));
        JsonNode part = event.path("part");
        switch (event.path("type").asText()) {
            case "text" -> log.message(part.path("text").asText());
            case "tool_use" -> {
                JsonNode state = part.path("state");
                log.toolCall(part.path("tool").asText(), state.path("input"));
                log.toolResult(
                        state.path("output").asText(state.path("error").asText()),
                        state.has("error")
                                || state.path("metadata").path("exit").asInt() != 0);
            }
            case "step_finish" -> {
                JsonNode tokens = part.path("tokens");
                log.used(
                        tokens.path("input").asLong()
                                + tokens.path("cache").path("read").asLong()
                                + tokens.path("cache").path("write").asLong(),
                        tokens.path("output").asLong()
                                + tokens.path("reasoning").asLong(),
                        part.path("cost").asDouble());
            }
            case "error" -> {
                JsonNode data = event.path("error").path("data");
                log.failed(
                        data.path("message")
                                .asText(event.path("error").path("name").asText()),
                        data.path("statusCode").asInt());
            }
            default -> {}
        }
    }
}
