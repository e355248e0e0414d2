package dev.coppice.orchestrator.app;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.Json;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/** The JSON Schema that a record of the API has, by its components' types. */
final class RecordSchemas {
    private RecordSchemas() {}

    /** {@code TaskJson} is Task, and {@code AttemptJson.Check} AttemptCheck. */
    static String name(Class<?> type) {
        return type.getName().replaceAll(".*\\.|Json|\\$", "");
    }

    static ObjectNode of(Class<?> type) {
        ObjectNode schema = typed("object");
        for (RecordComponent field : type.getRecordComponents()) {
            boolean nullable = field.getAnnotatedType().isAnnotationPresent(Nullable.class);
            boolean flag = field.getType() == boolean.class && type.getName().endsWith("Request");
            if (!nullable && !flag) {
                schema.withArrayProperty("required").add(field.getName());
            }
            ObjectNode value = valueOf(field.getAnnotatedType());
            schema.withObjectProperty("properties").set(field.getName(), nullable ? orNull(value) : value);
        }
        return schema;
    }

    private static ObjectNode valueOf(AnnotatedType annotated) {
        if (annotated instanceof AnnotatedParameterizedType generic) {
            AnnotatedType[] arguments = generic.getAnnotatedActualTypeArguments();
            return arguments.length == 1
                    ? typed("array").set("items", valueOf(arguments[0]))
                    : typed("object").set("additionalProperties", valueOf(arguments[1]));
        }
        Class<?> type = (Class<?>) annotated.getType();
        if (type.isEnum()) {
            return typed("string").set("enum", Json.MAPPER.valueToTree(type.getEnumConstants()));
        }
        return switch (type.getSimpleName()) {
            case "String" -> typed("string");
            case "Instant" -> typed("string").put("format", "date-time");
            case "int", "Integer" -> typed("integer");
            case "long", "Long" -> typed("integer").put("format", "int64");
            case "double", "Double" -> typed("number");
            case "boolean", "Boolean" -> typed("boolean");
            default -> Json.MAPPER.createObjectNode().put("$ref", "#/components/schemas/" + name(type));
        };
    }

    private static ObjectNode orNull(ObjectNode schema) {
        ArrayNode either = Json.MAPPER.createArrayNode();
        return schema.has("type")
                ? schema.set("type", either.add(schema.path("type")).add("null"))
                : Json.MAPPER.createObjectNode().set("anyOf", either.add(schema).add(typed("null")));
    }

    private static ObjectNode typed(String type) {
        return Json.MAPPER.createObjectNode().put("type", type);
    }
}
