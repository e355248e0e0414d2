package dev.coppice.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.Headers;

/** What OpenAI's two APIs share. */
abstract class OpenAiApi implements ModelApi {
    @Override
    public JsonNode error(ScriptedModel.Failure failure, long resetsAt, Headers headers) {
        String code = switch (failure) {
            case UNAUTHORIZED -> "invalid_api_key";
            case RATE_LIMIT -> "rate_limit_exceeded";
            case QUOTA -> "usage_limit_reached";
            default -> "server_error";
        };
        ObjectNode error = Json.object("type", code, "code", code, "message", failure.message);
        return Json.object(
                "error", failure == ScriptedModel.Failure.QUOTA ? Json.with(error, "resets_at", resetsAt) : error);
    }

    static ObjectNode usage(String inputName, String outputName) {
        return Json.object(
                inputName,
                ScriptedModel.INPUT_TOKENS,
                outputName,
                ScriptedModel.OUTPUT_TOKENS,
                "total_tokens",
                ScriptedModel.INPUT_TOKENS + ScriptedModel.OUTPUT_TOKENS);
    }
}
