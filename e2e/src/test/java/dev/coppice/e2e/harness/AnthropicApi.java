package dev.coppice.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Anthropic Messages, also under the paths of Bedrock and Vertex. */
record AnthropicApi(List<ModelApi.Call> scripted) implements ModelApi {
    @Override
    public boolean serves(String path) {
        return path.matches(".*(/messages|:(streamR|r)awPredict|/invoke(-with-response-stream)?)");
    }

    @Override
    public Answer answer(String path, JsonNode request, String command) {
        Call call = due(request, command).orElse(null);
        ObjectNode block = call == null
                ? Json.object("type", "text", "text", ScriptedModel.FINAL_TEXT)
                : Json.object(
                        "type",
                        "tool_use",
                        "id",
                        ModelApi.newId("toolu"),
                        "name",
                        call.name(),
                        "input",
                        call.arguments());
        ObjectNode stop = Json.object("stop_reason", call == null ? "end_turn" : "tool_use", "stop_sequence", null);
        ObjectNode usage =
                Json.object("input_tokens", ScriptedModel.INPUT_TOKENS, "output_tokens", ScriptedModel.OUTPUT_TOKENS);
        ObjectNode message = Json.with(
                stop,
                "id",
                ModelApi.newId("msg"),
                "type",
                "message",
                "role",
                "assistant",
                "model",
                request.path("model").asText("claude"));
        if (!request.path("stream").asBoolean() && !path.endsWith("-stream")) {
            return Answer.whole(Json.with(message, "content", List.of(block), "usage", usage));
        }
        ObjectNode opening = Json.with(
                message, "content", List.of(), "stop_reason", null, "usage", Json.with(usage, "output_tokens", 1));
        ObjectNode empty = call == null ? Json.with(block, "text", "") : Json.with(block, "input", Json.object());
        ObjectNode delta = call == null
                ? Json.object("type", "text_delta", "text", ScriptedModel.FINAL_TEXT)
                : Json.object(
                        "type",
                        "input_json_delta",
                        "partial_json",
                        call.arguments().toString());
        return Answer.events(List.of(
                Json.object("type", "message_start", "message", opening),
                Json.object("type", "content_block_start", "index", 0, "content_block", empty),
                Json.object("type", "content_block_delta", "index", 0, "delta", delta),
                Json.object("type", "content_block_stop", "index", 0),
                Json.object("type", "message_delta", "delta", stop, "usage", usage),
                Json.object("type", "message_stop")));
    }

    private Optional<Call> due(JsonNode request, String command) {
        List<JsonNode> tools =
                Json.items(request.path("tools")).map(tool -> tool.path("name")).toList();
        List<JsonNode> turns = ModelApi.withRole(request.path("messages"), "assistant")
                // Claude Code puts this after a tool's result when it resumes there.
                .filter(turn -> !turn.toString().contains("No response requested"))
                .toList();
        if (scripted.isEmpty()) {
            return Call.due(command, tools.stream(), turns.stream(), AnthropicApi::isCall);
        }
        return scripted.stream()
                .skip(turns.stream().filter(AnthropicApi::isCall).count())
                .findFirst()
                .filter(call -> !tools.isEmpty());
    }

    private static boolean isCall(JsonNode turn) {
        return Json.items(turn.path("content"))
                .anyMatch(block -> block.path("type").asText().equals("tool_use"));
    }

    @Override
    public JsonNode error(ScriptedModel.Failure failure, long resetsAt, Headers headers) {
        if (failure == ScriptedModel.Failure.QUOTA) {
            headers.set("anthropic-ratelimit-unified-status", "rejected");
            headers.set("anthropic-ratelimit-unified-reset", String.valueOf(resetsAt));
            headers.set("anthropic-ratelimit-unified-representative-claim", "five_hour");
        }
        String type = Map.of(
                        401, "authentication_error", 429, "rate_limit_error", 500, "api_error", 503, "overloaded_error")
                .get(failure.status);
        return Json.object("type", "error", "error", Json.object("type", type, "message", failure.message));
    }
}
