package dev.coppice.e2e.harness;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.Headers;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One provider's wire format. No state is kept, so resumed and parallel sessions work. */
interface ModelApi {
    boolean serves(String path);

    Answer answer(String path, JsonNode request, String command);

    /** The body of a failure. It may add to the response's headers. */
    JsonNode error(ScriptedModel.Failure failure, long resetsAt, Headers headers);

    record Answer(String type, String body) {
        static Answer whole(JsonNode body) {
            return new Answer("application/json", body.toString());
        }

        static Answer events(List<?> events) {
            StringBuilder stream = new StringBuilder();
            for (Object event : events) {
                if (event instanceof JsonNode node && node.has("type")) {
                    stream.append("event: ").append(node.get("type").asText()).append('\n');
                }
                stream.append("data: ").append(event).append("\n\n");
            }
            return new Answer("text/event-stream", stream.toString());
        }
    }

    /** {@code arguments} is JSON, or for a free-form tool a string. */
    record Call(String name, Object arguments) {
        /** The call that is due: none if no shell tool is offered, or if the model's last turn was the call. */
        static Optional<Call> due(
                String command, Stream<JsonNode> toolNames, Stream<JsonNode> modelTurns, Predicate<JsonNode> isCall) {
            if (modelTurns.reduce((earlier, later) -> later).filter(isCall).isPresent()) {
                return Optional.empty();
            }
            return toolNames
                    .map(name -> of(name.asText(), command))
                    .filter(Objects::nonNull)
                    .findFirst();
        }

        private static Call of(String tool, String command) {
            return switch (tool) {
                case "Bash", "bash" ->
                    new Call(tool, Json.object("command", command, "description", "Scripted command"));
                case "exec_command" -> new Call(tool, Json.object("cmd", command));
                case "exec" -> new Call(tool, "text(await tools.exec_command(" + Json.object("cmd", command) + "));");
                case "run_shell_command" -> new Call(tool, Json.object("command", command));
                default -> null;
            };
        }
    }

    static String newId(String prefix) {
        return prefix + "_" + UUID.randomUUID().toString().replace("-", "").substring(0, 16);
    }

    static Stream<JsonNode> withRole(JsonNode turns, String role) {
        return Json.items(turns).filter(turn -> turn.path("role").asText().equals(role));
    }
}
