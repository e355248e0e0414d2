package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;

/** Claude Code's {@code --output-format stream-json}. */
final class ClaudeEventReader implements EventReader {
    @Override
    public void read(JsonNode event, AgentEventRecorder log) {
        log.session(event.path("session_id"));
        switch (event.path("type").asText()) {
            case "assistant", "user" -> {
                // The result repeats an API error, and it is no message of the model's.
                if (!event.path("is_api_error_message").asBoolean()) {
                    event.path("message").path("content").forEach(block -> block(event, block, log));
                }
            }
            case "system" -> {
                if (event.path("subtype").asText().equals("api_retry")) {
                    log.note(
                            "retrying the model request: " + event.path("error").asText());
                }
            }
            case "rate_limit_event" -> {
                JsonNode limit = event.path("rate_limit_info");
                if (limit.path("status").asText().equals("rejected")
                        && limit.path("resetsAt").isNumber()) {
                    log.limitResetsAt(
                            Instant.ofEpochSecond(limit.path("resetsAt").asLong()));
                }
            }
            case "result" -> result(event, log);
            default -> {}
        }
    }

    private static void block(JsonNode event, JsonNode block, AgentEventRecorder log) {
        switch (block.path("type").asText()) {
            case "text" -> {
                if (event.path("type").asText().equals("assistant")) {
                    log.message(block.path("text").asText());
                }
            }
            case "tool_use" -> log.toolCall(block.path("name").asText(), block.path("input"));
            case "tool_result" -> {
                JsonNode content = block.path("content");
                log.toolResult(
                        content.isTextual() ? content.asText() : String.join("\n", content.findValuesAsText("text")),
                        block.path("is_error").asBoolean());
            }
            default -> {}
        }
    }

    private static void result(JsonNode event, AgentEventRecorder log) {
        JsonNode usage = event.path("usage");
        // Each background subagent adds a result of its own.
        log.usedSoFar(
                usage.path("input_tokens").asLong()
                        + usage.path("cache_creation_input_tokens").asLong()
                        + usage.path("cache_read_input_tokens").asLong(),
                usage.path("output_tokens").asLong(),
                event.path("total_cost_usd").asDouble());
        // The subtype stays "success" on an API error.
        if (event.path("is_error").asBoolean()) {
            String text = event.path("result")
                    .asText(event.path("errors")
                            .path(0)
                            .asText(event.path("subtype").asText()));
            log.failed(text, event.path("api_error_status").asInt());
        }
    }

    @Override
    public AgentReport.Cumulative cumulative() {
        return AgentReport.Cumulative.COST;
    }
}
