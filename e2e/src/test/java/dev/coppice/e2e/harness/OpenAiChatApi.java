package dev.coppice.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** OpenAI Chat Completions. */
final class OpenAiChatApi extends OpenAiApi {
    @Override
    public boolean serves(String path) {
        return path.endsWith("/chat/completions");
    }

    @Override
    public Answer answer(String path, JsonNode request, String command) {
        Optional<Call> call = Call.due(
                command,
                Json.items(request.path("tools")).map(tool -> tool.at("/function/name")),
                ModelApi.withRole(request.path("messages"), "assistant"),
                turn -> !turn.path("tool_calls").isEmpty());
        ObjectNode delta = call.map(due -> Json.object("role", "assistant", "tool_calls", List.of(toolCall(due))))
                .orElseGet(() -> Json.object("role", "assistant", "content", ScriptedModel.FINAL_TEXT));
        ObjectNode chunk = Json.object(
                "id",
                ModelApi.newId("chatcmpl"),
                "object",
                "chat.completion.chunk",
                "created",
                Instant.now().getEpochSecond(),
                "model",
                request.get("model"));
        ObjectNode last = Json.object(
                "index", 0, "delta", Json.object(), "finish_reason", call.isPresent() ? "tool_calls" : "stop");
        return Answer.events(List.of(
                Json.with(chunk, "choices", List.of(Json.object("index", 0, "delta", delta, "finish_reason", null))),
                Json.with(chunk, "choices", List.of(last), "usage", usage("prompt_tokens", "completion_tokens")),
                "[DONE]"));
    }

    private static ObjectNode toolCall(Call call) {
        ObjectNode function =
                Json.object("name", call.name(), "arguments", call.arguments().toString());
        return Json.object("index", 0, "id", ModelApi.newId("call"), "type", "function", "function", function);
    }
}
