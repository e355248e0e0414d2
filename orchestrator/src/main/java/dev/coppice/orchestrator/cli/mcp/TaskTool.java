package dev.coppice.orchestrator.cli.mcp;

import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.cli.client.ApiClient;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.output.TerminalText;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** One tool of {@code coppice mcp}. Its action gets the arguments as a JSON object, and returns the answer. */
record TaskTool(
        String name,
        String description,
        boolean readOnly,
        List<ToolArgument> arguments,
        BiFunction<ApiClient, JsonNode, String> action) {

    Map<String, Object> inputSchema() {
        Map<String, Object> properties = new LinkedHashMap<>();
        arguments.forEach(argument -> properties.put(argument.name(), argument.schema()));
        List<String> required = arguments.stream()
                .filter(ToolArgument::required)
                .map(ToolArgument::name)
                .toList();
        return Map.of("type", "object", "properties", properties, "required", required, "additionalProperties", false);
    }

    /** The SDK checks arguments against the schema. The sandbox rests on their names, so those are checked here too. */
    String call(ApiClient client, JsonNode given) {
        List<String> names = arguments.stream().map(ToolArgument::name).toList();
        given.fieldNames().forEachRemaining(field -> {
            if (!names.contains(field)) {
                throw Refusal.badInput(name + " does not take '" + TerminalText.line(field, 40) + "'; it takes "
                        + String.join(", ", names));
            }
        });
        return action.apply(client, given);
    }
}
