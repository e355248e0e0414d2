package dev.coppice.e2e.forge;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.Schema;
import com.networknt.schema.SchemaRegistry;
import com.networknt.schema.SpecificationVersion;
import dev.coppice.e2e.harness.Json;
import dev.coppice.e2e.harness.Product;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** GitHub's published OpenAPI description, which bin/test installs. */
final class GitHubDescription {
    private final JsonNode root;
    private final Map<JsonNode, Schema> validators = new IdentityHashMap<>();

    GitHubDescription() {
        Path file = Product.checkout().resolve(".build/github-openapi/api.github.com.json");
        assertThat(file)
                .as("run the tests with bin/test, which installs GitHub's description")
                .exists();
        try {
            root = Json.parse(Files.readString(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Checks a request against the operation at {@code template}, and returns that. */
    JsonNode check(Front.Request request, String template) {
        JsonNode operation =
                root.path("paths").path(template).path(request.method().toLowerCase(Locale.ROOT));
        assertThat(operation.isObject())
                .as("GitHub has %s %s", request.method(), template)
                .isTrue();
        Map<String, JsonNode> parameters = Json.items(operation.path("parameters"))
                .map(this::resolved)
                .collect(Collectors.toMap(
                        parameter -> parameter.path("name").asText(), parameter -> parameter.path("schema")));
        StandIn.query(request).forEach((name, value) -> {
            assertThat(parameters).containsKey(name);
            JsonNode schema = parameters.get(name);
            validate(
                    schema,
                    schema.path("type").asText().equals("integer")
                            ? Json.parse(value)
                            : Json.object("v", value).path("v"));
        });
        if (request.body().length > 0) {
            JsonNode schema = operation.at("/requestBody/content/application~1json/schema");
            validate(schema, request.json());
            complete(schema, request.json());
        }
        return operation;
    }

    /** An answer with the fields {@code given}, which must all be described, and whatever else is required. */
    Front.Answer answer(JsonNode operation, int status, JsonNode given) {
        JsonNode response = resolved(operation.path("responses").path(Integer.toString(status)));
        JsonNode schema = response.at("/content/application~1json/schema");
        assertThat(schema.isObject())
                .as("%s answers %d", operation.path("operationId"), status)
                .isTrue();
        JsonNode body = complete(schema, given);
        validate(schema, body);
        return Front.Answer.of(status, body);
    }

    private void validate(JsonNode schema, JsonNode value) {
        Schema validator = validators.computeIfAbsent(
                schema,
                key -> SchemaRegistry.withDefaultDialect(SpecificationVersion.DRAFT_2020_12)
                        .getSchema(plain(key)));
        assertThat(validator.validate(value)).as("faults in %s", value).isEmpty();
    }

    private JsonNode resolved(JsonNode node) {
        return node.path("$ref").isTextual()
                ? resolved(root.at(node.path("$ref").asText().substring(1)))
                : node;
    }

    /** As JSON Schema, which has no {@code nullable}. */
    private JsonNode plain(JsonNode node) {
        JsonNode schema = resolved(node);
        if (schema.isArray()) {
            return Json.object("v", Json.items(schema).map(this::plain).toList())
                    .path("v");
        } else if (!schema.isObject()) {
            return schema;
        }
        ObjectNode copy = Json.object();
        schema.properties().forEach(field -> copy.set(field.getKey(), plain(field.getValue())));
        copy.remove(List.of("example", "nullable"));
        return schema.path("nullable").asBoolean()
                ? Json.object("anyOf", List.of(Json.object("type", "null"), copy))
                : copy;
    }

    private JsonNode complete(JsonNode node, JsonNode given) {
        JsonNode schema = resolved(node);
        if (given.isMissingNode() && schema.path("nullable").asBoolean()) {
            return Json.parse("null");
        }
        List<JsonNode> choices = Stream.of("oneOf", "anyOf", "allOf")
                .flatMap(key -> Json.items(schema.path(key)))
                .map(this::resolved)
                .toList();
        if (!choices.isEmpty() && !schema.has("properties") && (given.isObject() || given.isMissingNode())) {
            return complete(
                    choices.stream()
                            .filter(choice -> choice.has("properties"))
                            .findFirst()
                            .orElse(choices.get(0)),
                    given);
        }
        if (given.isArray()) {
            return Json.object(
                            "v",
                            Json.items(given)
                                    .map(item -> complete(schema.path("items"), item))
                                    .toList())
                    .path("v");
        } else if (given.isValueNode()) {
            return given;
        } else if (schema.has("enum")) {
            return schema.at("/enum/0");
        }
        return switch (schema.path("type").asText("object")) {
            case "string" -> Json.parse("\"\"");
            case "integer", "number" -> Json.parse("1");
            case "boolean" -> Json.parse("false");
            case "array" -> Json.parse("[]");
            default -> completeObject(schema, given);
        };
    }

    private JsonNode completeObject(JsonNode schema, JsonNode given) {
        ObjectNode whole = Json.object();
        given.fieldNames()
                .forEachRemaining(name -> assertThat(schema.path("properties").has(name))
                        .as("%s has the field %s", schema.path("title"), name)
                        .isTrue());
        Stream.concat(
                        Json.items(schema.path("required")).map(JsonNode::asText),
                        given.properties().stream().map(Map.Entry::getKey))
                .forEach(name ->
                        whole.set(name, complete(schema.path("properties").path(name), given.path(name))));
        return whole;
    }
}
