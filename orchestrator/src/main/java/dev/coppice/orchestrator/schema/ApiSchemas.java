package dev.coppice.orchestrator.schema;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.annotation.JsonTypeName;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.SchemaBuilder;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.config.value.RecordFields;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Generates OpenAPI's {@code components/schemas} from the records of the API. */
final class ApiSchemas {
    private ApiSchemas() {}

    static ObjectNode of(List<Class<?>> records) {
        SchemaGeneratorConfigBuilder config = SchemaGeneratorDefaults.config(SchemaVersion.DRAFT_2020_12)
                .with(Option.DEFINITIONS_FOR_ALL_OBJECTS, Option.INLINE_NULLABLE_SCHEMAS);
        config.forTypesInGeneral()
                .withDefinitionNamingStrategy(
                        (key, context) -> name(key.getType().getErasedType()))
                .withCustomDefinitionProvider((type, context) -> scalar(type));
        config.forFields()
                .withNullableCheck(field -> RecordFields.isNullable(field.getRawMember()))
                .withRequiredCheck(ApiSchemas::isRequired);
        SchemaBuilder schemas = new SchemaGenerator(config.build()).buildMultipleSchemaDefinitions();
        records.forEach(schemas::createSchemaReference);
        return schemas.collectDefinitions("components/schemas");
    }

    /** {@code TaskJson} is Task, and {@code AttemptJson.Check} is AttemptCheck, unless {@link JsonTypeName} gives the name. */
    private static String name(Class<?> type) {
        JsonTypeName given = type.getAnnotation(JsonTypeName.class);
        return given != null ? given.value() : type.getName().replaceAll(".*\\.|Json|\\$", "");
    }

    /** A request may leave out a boolean, which is then false. */
    private static boolean isRequired(FieldScope field) {
        boolean requestFlag = field.getType().getErasedType() == boolean.class
                && field.getDeclaringType().getErasedType().getName().endsWith("Request");
        return !requestFlag && !RecordFields.isNullable(field.getRawMember());
    }

    private static @Nullable CustomDefinition scalar(ResolvedType resolved) {
        Class<?> type = resolved.getErasedType();
        if (type.isEnum()) {
            return SchemaGeneratorDefaults.inline(SchemaGeneratorDefaults.typed("string")
                    .set("enum", Json.MAPPER.valueToTree(type.getEnumConstants())));
        }
        return type == long.class || type == Long.class
                ? SchemaGeneratorDefaults.inline(
                        SchemaGeneratorDefaults.typed("integer").put("format", "int64"))
                : null;
    }
}
