package dev.coppice.orchestrator.schema;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.option.OptionField;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the API's schemas and the files' schemas have in common: a record's keys, their order and their descriptions. */
final class SchemaGeneratorDefaults {
    private SchemaGeneratorDefaults() {}

    static SchemaGeneratorConfigBuilder config(SchemaVersion version) {
        SchemaGeneratorConfigBuilder config = new SchemaGeneratorConfigBuilder(version, OptionPreset.PLAIN_JSON);
        config.forTypesInGeneral()
                .withPropertySorter((unusedFirst, unusedSecond) -> 0)
                .withCustomDefinitionProvider(SchemaGeneratorDefaults::map);
        config.forFields()
                .withIgnoreCheck(field -> field.getAnnotation(JsonIgnore.class) != null)
                .withPropertyNameOverrideResolver(field -> Optional.ofNullable(field.getAnnotation(JsonProperty.class))
                        .map(JsonProperty::value)
                        .filter(name -> !name.isEmpty())
                        .orElse(null))
                .withDescriptionResolver(field -> field.isFakeContainerItemScope() ? null : description(field));
        return config;
    }

    private static @Nullable String description(FieldScope field) {
        JsonPropertyDescription plain = field.getAnnotation(JsonPropertyDescription.class);
        return plain != null
                ? plain.value()
                : OptionField.of(field.getRawMember().getDeclaringClass()).stream()
                        .filter(option -> option.name().equals(field.getDeclaredName()))
                        .map(option -> option.option().description())
                        .findFirst()
                        .orElse(null);
    }

    private static @Nullable CustomDefinition map(ResolvedType type, SchemaGenerationContext context) {
        return type.isInstanceOf(Map.class)
                ? inline(typed("object")
                        .set(
                                "additionalProperties",
                                context.createDefinitionReference(
                                        type.typeParametersFor(Map.class).get(1))))
                : null;
    }

    static ObjectNode typed(String... types) {
        return Json.MAPPER
                .createObjectNode()
                .set("type", Json.MAPPER.valueToTree(types.length == 1 ? types[0] : types));
    }

    static CustomDefinition inline(ObjectNode schema) {
        return new CustomDefinition(schema, true);
    }
}
