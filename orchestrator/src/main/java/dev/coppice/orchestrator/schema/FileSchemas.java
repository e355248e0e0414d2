package dev.coppice.orchestrator.schema;

import static dev.coppice.orchestrator.schema.SchemaGeneratorDefaults.inline;
import static dev.coppice.orchestrator.schema.SchemaGeneratorDefaults.typed;

import com.fasterxml.classmate.ResolvedType;
import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.rule.MustParseAs;
import dev.coppice.orchestrator.config.rule.NotNegative;
import dev.coppice.orchestrator.config.rule.Positive;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.Profile;
import dev.coppice.orchestrator.config.settings.RepositorySettings;
import dev.coppice.orchestrator.config.tasks.TaskListReader;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.config.value.ExpectedFormat;
import dev.coppice.orchestrator.config.value.RecordFields;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Generates the JSON Schemas of the files that users write, from the records that those are read into. */
final class FileSchemas {
    private FileSchemas() {}

    /** Each schema by the first part of its file's name. */
    static Map<String, ObjectNode> all() {
        SchemaGenerator generator = generator();
        ObjectNode task = generator.generateSchema(TaskRequest.class);
        task.withObjectProperty("properties").remove("environment");

        ObjectNode template = task.deepCopy();
        template.withObjectProperty("properties")
                .setAll(generator.generateSchema(TaskTemplates.Header.class).withObjectProperty("properties"));
        template.withObjectProperty("properties").remove("template");

        ObjectNode list = typed("array").set("items", anyOf(List.of(typed("string", "null"), task)));
        ObjectNode document = generator.generateSchema(TaskListReader.Document.class);
        document.withObject("/properties/defaults").setAll(task);
        document.withObject("/properties/tasks").retain("description").setAll(list);

        return Map.of(
                "config", root("Coppice's config.yaml", orEmpty(generator.generateSchema(Config.class))),
                "profile", root("A Coppice sandbox profile", orEmpty(generator.generateSchema(Profile.class))),
                "repository",
                        root(
                                "A repository's .coppice.yaml",
                                orEmpty(generator.generateSchema(RepositorySettings.class))),
                "template", root("A Coppice task template", template),
                "tasks", root("A list of tasks for coppice add --from", anyOf(List.of(list, document))));
    }

    private static SchemaGenerator generator() {
        SchemaGeneratorConfigBuilder config = SchemaGeneratorDefaults.config(SchemaVersion.DRAFT_7)
                .with(Option.INLINE_ALL_SCHEMAS)
                .without(Option.SCHEMA_VERSION_INDICATOR);
        config.forTypesInGeneral()
                .withCustomDefinitionProvider(FileSchemas::asWritten)
                .withTypeAttributeOverride((schema, scope, context) ->
                        addKeyRules(schema, scope.getType().getErasedType()));
        config.forFields()
                .withRequiredCheck(field -> field.getAnnotation(Required.class) != null)
                .withTargetTypeOverridesResolver(FileSchemas::parsedAs)
                .withInstanceAttributeOverride((schema, field, context) -> addBounds(schema, field));
        return new SchemaGenerator(config.build());
    }

    /** The forms that {@link YamlBinding} accepts for a type, where they differ from its JSON. */
    private static @Nullable CustomDefinition asWritten(ResolvedType resolved, SchemaGenerationContext context) {
        Class<?> type = resolved.getErasedType();
        ExpectedFormat expected = (type == Duration.class ? Durations.class : type).getAnnotation(ExpectedFormat.class);
        if (expected != null && !expected.pattern().isEmpty()) {
            return inline(typed("string")
                    .put("pattern", expected.pattern())
                    .set("examples", Json.MAPPER.valueToTree(expected.examples())));
        }
        if (type == String.class || type == URI.class) {
            return inline(typed("string", "number", "boolean"));
        }
        if (type == JsonNode.class) {
            return inline(typed("object"));
        }
        if (type.isEnum()) {
            return inline(typed("string").set("enum", Json.MAPPER.valueToTree(AnnotationValidator.choices(type))));
        }
        if (type == List.class) {
            ObjectNode item =
                    context.createDefinition(resolved.getTypeParameters().get(0));
            return inline(anyOf(List.of(typed("array").set("items", item), item)));
        }
        List<ObjectNode> forms = Stream.<Executable[]>of(type.getDeclaredConstructors(), type.getDeclaredMethods())
                .flatMap(Arrays::stream)
                .filter(creator -> creator.isAnnotationPresent(JsonCreator.class))
                .map(creator -> creator.getParameterTypes()[0])
                .sorted(Comparator.comparing(Class::getName))
                .map(form -> context.createDefinition(context.getTypeContext().resolve(form)))
                .toList();
        return forms.isEmpty() ? null : inline(anyOf(forms));
    }

    private static @Nullable List<ResolvedType> parsedAs(FieldScope field) {
        MustParseAs parsedAs = field.getAnnotation(MustParseAs.class);
        if (parsedAs == null || !(parsedAs.value().isEnum() || parsedAs.value() == Duration.class)) {
            return null;
        }
        return List.of(
                field.isContainerType()
                        ? field.getContext().resolve(List.class, parsedAs.value())
                        : field.getContext().resolve(parsedAs.value()));
    }

    private static void addBounds(ObjectNode schema, FieldScope field) {
        Range range = field.getAnnotation(Range.class);
        if (range != null) {
            schema.put("minimum", range.min()).put("maximum", range.max());
        }
        if (field.getAnnotation(NotNegative.class) != null) {
            schema.put("minimum", 0);
        }
        if (field.getAnnotation(Positive.class) != null && field.getType().getErasedType() == Double.class) {
            schema.put("exclusiveMinimum", 0);
        }
    }

    private static void addKeyRules(ObjectNode schema, Class<?> type) {
        if (!(schema.get("properties") instanceof ObjectNode properties)) {
            return;
        }
        schema.put("additionalProperties", false);
        for (Field field : RecordFields.of(type)) {
            Stream.ofNullable(field.getAnnotation(JsonAlias.class))
                    .flatMap(alias -> Arrays.stream(alias.value()))
                    .forEach(alias -> properties.set(alias, properties.get(field.getName())));
        }
        ExpectedFormat expected = type.getAnnotation(ExpectedFormat.class);
        if (expected != null && expected.exactlyOneKey()) {
            schema.put("minProperties", 1).put("maxProperties", 1);
        }
    }

    private static ObjectNode anyOf(List<ObjectNode> schemas) {
        return Json.MAPPER
                .createObjectNode()
                .set("anyOf", Json.MAPPER.createArrayNode().addAll(schemas));
    }

    /** An empty YAML file is null. */
    private static ObjectNode orEmpty(ObjectNode schema) {
        return schema.setAll(typed("object", "null"));
    }

    private static ObjectNode root(String title, ObjectNode schema) {
        return Json.MAPPER
                .createObjectNode()
                .put("$schema", SchemaVersion.DRAFT_7.getIdentifier())
                .put("title", title)
                .setAll(schema);
    }
}
