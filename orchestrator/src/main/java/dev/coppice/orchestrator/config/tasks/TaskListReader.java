package dev.coppice.orchestrator.config.tasks;

import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.rule.Required;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.Refusal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a file of tasks: YAML, JSON or a Markdown checklist. */
public final class TaskListReader {
    public static final int MOST_TASKS = 5000;

    private static final int MOST_MARKDOWN_LINES = 100_000;
    private static final Pattern CHECKBOX = Pattern.compile("(?m)^\\h*+(?:[-*+]|\\d+[.)])\\s*\\[[ xX]?]\\s");
    private static final Pattern YAML_BLOCK = Pattern.compile("(?m)(?::|^\\h*+-)\\h++[|>][-+\\d]*+\\h*+$");

    private TaskListReader() {}

    /** {@code where} names the file and line, for messages. */
    public record Entry(String where, TaskRequest request) {}

    /** The name's ending gives the format. Without a known one, checkboxes mean Markdown. */
    public static List<Entry> read(String name, String text) {
        if (text.length() > YamlFile.LARGEST_BYTES) {
            throw Refusal.badInput(name + " is larger than 3 MiB; split it");
        }
        String lowerName = name.toLowerCase(Locale.ROOT);
        boolean markdown = lowerName.matches(".*\\.(md|markdown)")
                || (!lowerName.matches(".*\\.(ya?ml|json)") && looksLikeChecklist(text));
        if (markdown && text.lines().count() > MOST_MARKDOWN_LINES) {
            throw Refusal.badInput(name + " has more than " + MOST_MARKDOWN_LINES + " lines; split it");
        }
        List<Entry> entries = markdown ? MarkdownChecklistReader.read(name, text) : structured(name, text);
        if (entries.isEmpty()) {
            throw Refusal.badInput(name + " has no tasks; write each as "
                    + (markdown ? "an open item, `- [ ] what to do`" : "an item of a list, `- prompt: what to do`"));
        }
        requireWithinLimit(name, entries.size());
        return entries;
    }

    /** A prompt of several lines in a YAML list may hold checkboxes of its own. */
    private static boolean looksLikeChecklist(String text) {
        Matcher box = CHECKBOX.matcher(text);
        return box.find() && !YAML_BLOCK.matcher(text).region(0, box.start()).find();
    }

    private static void requireWithinLimit(String name, int tasks) {
        if (tasks > MOST_TASKS) {
            throw Refusal.badInput(
                    name + " has " + tasks + " tasks, and at most " + MOST_TASKS + " are queued at once; split it");
        }
    }

    /** A list that has defaults. The tasks are bound one by one, so that each keeps its line. */
    public record Document(
            @JsonPropertyDescription("Applies where a task says nothing.") @Nullable
            JsonNode defaults,

            @JsonPropertyDescription("The tasks.") @Required List<JsonNode> tasks) {}

    private static List<Entry> structured(String name, String text) {
        // JSON is YAML, except that it may be indented with tabs, which it never has inside a string.
        YamlFile file = new YamlFile(
                name,
                text.strip().matches("(?s)[\\[{].*")
                        ? text.replace('\t', ' ').replaceAll("(?<!\\\\)((?:\\\\\\\\)*)\\\\/", "$1/")
                        : text);
        boolean bare = !file.tree().isObject();
        JsonPointer tasks = bare ? JsonPointer.empty() : JsonPointer.compile("/tasks");
        JsonNode shared = bare ? null : file.as(Document.class).defaults();
        TaskRequest defaults = shared == null || shared.isNull()
                ? TaskRequest.of(Map.of())
                : request(file, shared, JsonPointer.compile("/defaults"));
        JsonNode items = file.tree().at(tasks);
        if (!items.isArray() && !items.isMissingNode()) {
            throw file.refusal(tasks, "this is not a list; begin each task with `- `");
        }
        requireWithinLimit(name, items.size());
        return IntStream.range(0, items.size())
                .mapToObj(index -> {
                    JsonNode item = items.get(index);
                    JsonPointer at = tasks.appendIndex(index);
                    file.requireNoCutAtHash(at);
                    TaskRequest request = item.isTextual()
                            ? TaskRequest.of(Map.of("prompt", item.asText()))
                            : request(file, item, at);
                    return new Entry(name + ", line " + file.line(at), request.over(defaults));
                })
                .toList();
    }

    static TaskRequest request(YamlFile file, JsonNode node, JsonPointer at) {
        if (node.has("environment")) {
            throw file.refusal(
                    at.appendProperty("environment"), "a task has no variables of its own; set them in a profile");
        }
        file.requireNoCutAtHash(at.appendProperty("prompt"));
        file.requireNoCutAtHash(at.appendProperty("title"));
        node.path("parameters")
                .fieldNames()
                .forEachRemaining(name ->
                        file.requireNoCutAtHash(at.appendProperty("parameters").appendProperty(name)));
        return file.bind(node, at, TaskRequest.class);
    }
}
