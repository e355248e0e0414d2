package dev.coppice.orchestrator.schema;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.cli.command.Commands;
import dev.coppice.orchestrator.cli.help.CommandSyntax;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.config.rule.Range;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.worker.filesystem.BundledFiles;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes docs/reference.md from the commands' annotations, the requests' options and the files' schemas. */
final class ReferencePage {
    private static final String INTRODUCTION = """
            <!-- Generated from the types. ReferenceTest says how to update it. -->
            # Reference

            - Options override a template, which overrides `.coppice.yaml`, which overrides `config.yaml`.
            - Times are written like `90s`, `1h30m` or `1.5h`, and sizes like `500MiB`. Every unit of size counts in 1024s.
            - A **secret** is `{env: NAME}`, `{file: PATH}` or `{command: CMD}`. A notification channel's can also be written out.
            - Changes to `config.yaml` apply without a restart, except to `port` and `fleet`.
            - Each file has a JSON Schema for editors, in the packages' `share/coppice/schemas` or a built clone's `schemas/`.
              Name it in the file's first line: `# yaml-language-server: $schema=/usr/share/coppice/schemas/config.schema.json`.
            """;
    private static final Set<String> SECRET_KEYS = Set.of("env", "file", "command");
    private static final Set<String> COMMON_FLAGS = Set.of("--json", "--help");

    /** A map with more keys than this gets a heading, and a smaller one an indented list. */
    private static final int MOST_NESTED_KEYS = 6;

    private final StringBuilder page = new StringBuilder(INTRODUCTION);

    static String text() throws IOException {
        ReferencePage reference = new ReferencePage();
        reference.commands();
        reference.options(
                "Task options",
                "Each has its flag, and its key in task lists, templates and the API.",
                TaskRequest.class);
        reference.options(
                "Loop options",
                "For `improve` and `schedule add`. The keys stand under `improve`.",
                ImproveRequest.class);
        Map<String, ? extends JsonNode> schemas = FileSchemas.all();
        JsonNode defaults = new YAMLMapper()
                .readTree(BundledFiles.text(ReferencePage.class, "/dev/coppice/templates/defaults.yaml"));
        reference.section("## .coppice.yaml", "", keys(schemas.get("repository")), MissingNode.getInstance());
        reference.section("## config.yaml", "", keys(schemas.get("config")), defaults);
        return reference.page.toString();
    }

    private void commands() {
        page.append("\n## Commands\n\nEach takes `--help`, and `--json` for a result in JSON.\n\n");
        List<CommandSyntax> commands = Commands.syntax();
        for (CommandSyntax command : commands) {
            String arguments =
                    command.arguments().stream().map(ReferencePage::usage).collect(Collectors.joining());
            List<String> flags = command.flags().stream()
                    .flatMap(flag -> flag.names().stream())
                    .toList();
            boolean tasks = flags.containsAll(flagsOf(TaskRequest.class));
            boolean loops = flags.containsAll(flagsOf(ImproveRequest.class));
            page.append("- **`%s%s`**: %s%s\n"
                    .formatted(
                            command.name(),
                            arguments,
                            String.join(" ", command.description()),
                            tasks ? " Takes the [task options](#task-options)." : ""));
            for (CommandSyntax.Flag flag : command.flags()) {
                String name = flag.names().get(flag.names().size() - 1);
                if (!COMMON_FLAGS.contains(name)
                        && !(tasks && flagsOf(TaskRequest.class).contains(name))
                        && !(loops && flagsOf(ImproveRequest.class).contains(name))) {
                    page.append("  - `%s`: %s\n"
                            .formatted(
                                    (String.join(", ", flag.names()) + " " + flag.label()).strip(),
                                    flag.description()));
                }
            }
        }
    }

    private static String usage(CommandSyntax.Argument argument) {
        String label = argument.label() + (argument.repeatable() ? "..." : "");
        return argument.optional() ? " [" + label + "]" : " " + label;
    }

    private static List<String> flagsOf(Class<?> request) {
        return OptionField.of(request).stream()
                .map(field -> field.option().flag())
                .toList();
    }

    private void options(String title, String about, Class<?> request) {
        page.append("\n## %s\n\n%s\n\n".formatted(title, about));
        for (OptionField field : OptionField.of(request)) {
            String usage = (field.option().flag() + " " + field.option().value()).strip();
            page.append("- `%s`, `%s`%s: %s\n"
                    .formatted(usage, field.name(), range(field), field.option().description()));
        }
        for (Field field : RecordFields.of(request)) {
            Stream.ofNullable(field.getAnnotation(JsonPropertyDescription.class))
                    .forEach(
                            description -> page.append("- `%s`: %s\n".formatted(field.getName(), description.value())));
        }
    }

    private static String range(OptionField option) {
        return RecordFields.of(option.component().getDeclaringRecord()).stream()
                .filter(field -> field.getName().equals(option.name()))
                .flatMap(field -> Stream.ofNullable(field.getAnnotation(Range.class)))
                .map(range -> " (" + range.min() + " to " + range.max() + ")")
                .collect(Collectors.joining());
    }

    private void section(String heading, String path, Map<String, JsonNode> keys, JsonNode defaults) {
        page.append("\n").append(heading).append("\n\n");
        Map<String, Map<String, JsonNode>> later = new LinkedHashMap<>();
        keys.forEach((name, schema) -> {
            Map<String, JsonNode> inner = keys(schema);
            String named = name + (schema.path("additionalProperties").isObject() && !inner.isEmpty() ? ".NAME" : "");
            item("", named, schema, defaults.path(name));
            if (inner.size() > MOST_NESTED_KEYS) {
                later.put(path + named, inner);
            } else if (!inner.keySet().equals(SECRET_KEYS)) {
                inner.forEach((key, value) ->
                        item("  ", key, value, defaults.path(name).path(key)));
            }
        });
        later.forEach((name, inner) -> section("### " + name, name + ".", inner, MissingNode.getInstance()));
    }

    private void item(String indent, String name, JsonNode schema, JsonNode fallback) {
        List<String> notes = Stream.of(
                        keys(schema).keySet().equals(SECRET_KEYS) ? "secret" : "",
                        schema.path("enum")
                                .valueStream()
                                .map(choice -> "`" + choice.asText() + "`")
                                .collect(Collectors.joining(", ")),
                        fallback.isValueNode() ? "default `" + fallback.asText() + "`" : "")
                .filter(note -> !note.isEmpty())
                .toList();
        page.append("%s- `%s`%s: %s\n"
                .formatted(
                        indent,
                        name,
                        notes.isEmpty() ? "" : " (" + String.join("; ", notes) + ")",
                        schema.path("description").asText()));
    }

    /** The keys of a map, also as one of several forms, in a list or under names of the user's. */
    private static Map<String, JsonNode> keys(JsonNode schema) {
        Map<String, JsonNode> keys = new LinkedHashMap<>();
        schema.path("properties").forEachEntry(keys::put);
        Stream.concat(schema.path("anyOf").valueStream(), Stream.of(schema.path("additionalProperties")))
                .filter(JsonNode::isObject)
                .forEach(form -> keys.putAll(keys(form)));
        return keys;
    }
}
