package dev.coppice.worker.agent;

import com.fasterxml.jackson.databind.JsonNode;

/** GitHub Copilot CLI's {@code --output-format json}. It reports no tokens, so those are the gateway's alone. */
final class CopilotEventReader implements EventReader {
    @Override
    public void read(JsonNode event, AgentEventRecorder log) {
        log.session(event.path("sessionId"));
        JsonNode data = event.path("data");
        switch (event.path("type").asText()) {
            case "assistant.message" -> log.message(data.path("content").asText());
            case "tool.execution_start" -> log.toolCall(data.path("toolName").asText(), data.path("arguments"));
            case "tool.execution_complete" ->
                log.toolResult(
                        data.at("/result/content")
                                .asText(data.at("/error/message").asText())
                                .replaceFirst("\n?<shellId: \\w+ completed with exit code 0>$", ""),
                        !data.path("success").asBoolean()
                                || data.at("/shellExecution/exitCode").asInt() != 0);
            case "session.error" ->
                log.failed(
                        data.path("message").asText(), data.path("statusCode").asInt());
            default -> {}
        }
    }
}
