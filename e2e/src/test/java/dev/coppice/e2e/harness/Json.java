package dev.coppice.e2e.harness;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** JSON as trees: the tests know the product's field names, and none of its classes. */
public final class Json {
    private static final ObjectMapper MAPPER = new ObjectMapper();

    private Json() {}

    public static JsonNode parse(String text) {
        try {
            return MAPPER.readTree(text);
        } catch (JsonProcessingException e) {
            throw new AssertionError("not JSON: " + text, e);
        }
    }

    /** An object from names and values in turn. */
    public static ObjectNode object(Object... pairs) {
        return with(MAPPER.createObjectNode(), pairs);
    }

    /** A copy of {@code base} with more fields. */
    public static ObjectNode with(ObjectNode base, Object... pairs) {
        ObjectNode copy = base.deepCopy();
        for (int i = 0; i < pairs.length; i += 2) {
            copy.set((String) pairs[i], MAPPER.valueToTree(pairs[i + 1]));
        }
        return copy;
    }

    public static Stream<JsonNode> items(JsonNode array) {
        return StreamSupport.stream(array.spliterator(), false);
    }

    /** One field of each of a task's attempts. */
    public static List<String> ofAttempts(JsonNode task, String field) {
        return items(task.path("attempts"))
                .map(attempt -> attempt.path(field).asText())
                .toList();
    }
}
