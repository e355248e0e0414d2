package dev.coppice.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** OpenAI Responses. */
final class OpenAiResponsesApi extends OpenAiApi {
    @Override
    public boolean serves(String path) {
        return path.endsWith("/responses");
    }

    @Override
    public Answer answer(String path, JsonNode request, String command) {
        JsonNode input = request.path("input");
        // Newer Codex models declare tools in an input item, grouped in namespaces.
        Stream<JsonNode> toolNames = Stream.concat(Stream.of(request), Json.items(input))
                .flatMap(holder -> Json.items(holder.path("tools")))
                .flatMap(tool -> tool.has("tools") ? Json.items(tool.get("tools")) : Stream.of(tool))
                .map(tool -> tool.path("name"));
        Stream<JsonNode> turns =
                Json.items(input).filter(item -> item.path("role").asText().equals("assistant") || isCall(item));
        Optional<Call> call = Call.due(command, toolNames, turns, OpenAiResponsesApi::isCall);
        ObjectNode item = call.map(OpenAiResponsesApi::callItem).orElseGet(OpenAiResponsesApi::finalItem);
        ObjectNode response = Json.object(
                "id",
                ModelApi.newId("resp"),
                "object",
                "response",
                "created_at",
                Instant.now().getEpochSecond(),
                "model",
                request.get("model"));
        ObjectNode usage = Json.with(
                usage("input_tokens", "output_tokens"),
                "input_tokens_details",
                Json.object("cached_tokens", 0),
                "output_tokens_details",
                Json.object("reasoning_tokens", 0));

        List<JsonNode> events = new ArrayList<>();
        events.add(Json.object(
                "type",
                "response.created",
                "response",
                Json.with(response, "status", "in_progress", "output", List.of())));
        events.add(Json.object(
                "type",
                "response.output_item.added",
                "output_index",
                0,
                "item",
                call.isPresent() ? item : Json.with(item, "content", List.of())));
        if (call.isEmpty()) {
            events.add(Json.object(
                    "type",
                    "response.output_text.delta",
                    "item_id",
                    item.get("id"),
                    "output_index",
                    0,
                    "content_index",
                    0,
                    "delta",
                    ScriptedModel.FINAL_TEXT));
        }
        events.add(Json.object("type", "response.output_item.done", "output_index", 0, "item", item));
        events.add(Json.object(
                "type",
                "response.completed",
                "response",
                Json.with(response, "status", "completed", "output", List.of(item), "usage", usage)));
        return Answer.events(events);
    }

    private static boolean isCall(JsonNode item) {
        return Set.of("function_call", "custom_tool_call")
                .contains(item.path("type").asText());
    }

    private static ObjectNode callItem(Call call) {
        ObjectNode item = call.arguments() instanceof String text
                ? Json.object("type", "custom_tool_call", "id", ModelApi.newId("ctc"), "input", text)
                : Json.object(
                        "type",
                        "function_call",
                        "id",
                        ModelApi.newId("fc"),
                        "arguments",
                        call.arguments().toString());
        return Json.with(item, "call_id", ModelApi.newId("call"), "name", call.name(), "status", "completed");
    }

    private static ObjectNode finalItem() {
        ObjectNode text =
                Json.object("type", "output_text", "text", ScriptedModel.FINAL_TEXT, "annotations", List.of());
        return Json.object(
                "type", "message", "id", ModelApi.newId("msg"), "role", "assistant", "content", List.of(text));
    }
}
