package dev.coppice.orchestrator.config.tasks;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.MessageTerms;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.api.TemplateJson;
import dev.coppice.orchestrator.config.settings.Config;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.ProfileResolver;
import dev.coppice.orchestrator.config.value.ShellQuoting;
import dev.coppice.orchestrator.config.yaml.NamedYamlFiles;
import dev.coppice.orchestrator.config.yaml.YamlFile;
import dev.coppice.orchestrator.error.NameSuggestions;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.error.UserMessage;
import dev.coppice.worker.output.TerminalText;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Task templates: the built-in ones, and the user's own in {@code templates/} beside config.yaml. Blocks. */
public final class TaskTemplates {
    private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\\\)\\{\\{\\s*([\\w-]+)\\s*}}");
    private static final Pattern PLACEHOLDER_OR_ESCAPE = Pattern.compile(PLACEHOLDER.pattern() + "|\\\\\\{\\{");
    private static final String PROMPT = "prompt";

    private final NamedYamlFiles files;
    private final ProfileResolver profiles;

    public TaskTemplates(ConfigLoader settings) {
        profiles = settings.profiles(settings.current());
        files = new NamedYamlFiles(
                "template",
                settings.folders().config().resolve("templates"),
                List.of("add-tests", "fix-tests", "review", "upgrade-dependencies"));
    }

    record Parameter(
            @JsonPropertyDescription("What it is for.") @Nullable
            String description,

            @JsonPropertyDescription("Its value unless one is given.") @JsonProperty("default") @Nullable
            String fallback) {}

    /** The keys that a template has beside those of a task. */
    public record Header(
            @JsonPropertyDescription("A line for coppice templates.") @Nullable
            String description,

            @JsonPropertyDescription("The blanks, each written {{name}} in title, prompt, setup and check.")
            Map<String, Parameter> parameters) {}

    private record Template(YamlFile file, Header header, TaskRequest task) {}

    /** A broken one is listed with its error. */
    public List<TemplateJson> list() {
        return files.names().stream().map(this::describe).toList();
    }

    private TemplateJson describe(String name) {
        try {
            Header header = read(name).header();
            return new TemplateJson(
                    name,
                    requireNonNullElse(header.description(), ""),
                    header.parameters().entrySet().stream()
                            .map(entry -> new TemplateJson.Parameter(
                                    entry.getKey(),
                                    requireNonNullElse(entry.getValue().description(), ""),
                                    entry.getValue().fallback()))
                            .toList());
        } catch (Refusal broken) {
            return new TemplateJson(name, broken.getMessage(), List.of());
        }
    }

    /** The request on top of its template. Its own prompt fills {@code {{prompt}}}, or else follows the template's. */
    public TaskRequest apply(TaskRequest request, Config config) {
        Map<String, String> given = requireNonNullElse(request.parameters(), Map.of());
        if (request.template() == null) {
            if (!given.isEmpty()) {
                throw Refusal.badInput(UserMessage.of(
                        "parameters were given without a template; name one with ", MessageTerms.TEMPLATE));
            }
            return request;
        }
        Template template = read(request.template());
        Map<String, String> values =
                values(request.template(), template.header().parameters(), given);
        String own = requireNonNullElse(request.prompt(), "");
        values.put(PROMPT, own);
        TaskRequest task = template.task();
        List<String> agents = requireNonNullElse(request.over(task).agents(), List.of());
        if (agents.equals(task.agents())) {
            template.file()
                    .check(
                            template.file().tree().has("agent") ? "agent" : "agents",
                            () -> agents.forEach(config::definitionOf));
        }
        if (request.profile() == null) {
            template.file()
                    .check("profile", () -> Optional.ofNullable(task.profile()).ifPresent(profiles::require));
        }
        boolean script = (agents.isEmpty() ? Stream.ofNullable(config.agent()) : agents.stream())
                .anyMatch(agent -> config.definitionOf(agent).script());
        String text = requireNonNullElse(task.prompt(), "");
        boolean placed = PLACEHOLDER
                .matcher(text)
                .results()
                .anyMatch(placeholder -> placeholder.group(1).equals(PROMPT));
        String prompt = (fill(text, values, script).strip() + (placed ? "" : "\n\n" + own)).strip();

        Map<String, String> filled = new HashMap<>();
        Optional.ofNullable(task.title()).ifPresent(title -> filled.put("title", fill(title, values, false)));
        Optional.ofNullable(task.setup()).ifPresent(setup -> filled.put("setup", fill(setup, values, true)));
        Optional.ofNullable(task.check()).ifPresent(check -> filled.put("check", fill(check, values, true)));
        // If a command is a single placeholder whose value is empty, the repository's own command applies.
        filled.values().removeIf(String::isBlank);
        TaskRequest defaults = TaskRequest.of(filled).over(task.without("title", "setup", "check"));
        return TaskRequest.of(Map.of(PROMPT, prompt)).over(request).over(defaults);
    }

    private static Map<String, String> values(String name, Map<String, Parameter> declared, Map<String, String> given) {
        for (String key : given.keySet()) {
            if (!declared.containsKey(key)) {
                throw Refusal.badInput("the template " + name + " has no parameter '" + TerminalText.line(key, 40)
                        + "'; "
                        + (declared.isEmpty() ? "it takes none" : NameSuggestions.forName(key, declared.keySet())));
            }
        }
        Map<String, String> values = new HashMap<>();
        declared.forEach((key, parameter) -> values.put(
                key,
                Optional.ofNullable(given.getOrDefault(key, parameter.fallback()))
                        .orElseThrow(() -> Refusal.badInput(UserMessage.of(
                                "the template " + name + " needs the parameter " + key + "; ",
                                MessageTerms.giveParameter(key))))));
        return values;
    }

    /** In a shell command a value is quoted and so stays one word, unless the placeholder is the whole command. */
    private static String fill(String text, Map<String, String> values, boolean shell) {
        boolean quote = shell && !PLACEHOLDER.matcher(text.strip()).matches();
        return PLACEHOLDER_OR_ESCAPE.matcher(text).replaceAll(placeholder -> {
            if (placeholder.group(1) == null) {
                return "{{";
            }
            String value = requireNonNull(values.get(placeholder.group(1)));
            return Matcher.quoteReplacement(
                    quote ? ShellQuoting.after(text.substring(0, placeholder.start()), value) : value);
        });
    }

    private Template read(String name) {
        files.require(name);
        YamlFile file = files.own(name).or(() -> files.shipped(name)).orElseThrow();
        if (!(file.tree() instanceof ObjectNode tree) || tree.isEmpty()) {
            throw file.refusal(
                    JsonPointer.empty(), "this is not a template; write keys with values, such as `prompt: ...`");
        }
        Header header =
                file.bind(tree.deepCopy().retain("description", "parameters"), JsonPointer.empty(), Header.class);
        ObjectNode task = tree.deepCopy().remove(List.of("description", "parameters"));
        // Binding suggests only a task's keys, which do not include this one.
        task.fieldNames()
                .forEachRemaining(key -> NameSuggestions.question(key, List.of("description"))
                        .ifPresent(question -> {
                            throw file.refusal(JsonPointer.empty().appendProperty(key), "unknown key; " + question);
                        }));
        if (task.has("template")) {
            throw file.refusal(JsonPointer.compile("/template"), "a template cannot name another; copy what it needs");
        }
        List.of("title", PROMPT, "setup", "check").forEach(key -> requireDeclared(file, key, header));
        return new Template(file, header, TaskListReader.request(file, task, JsonPointer.empty()));
    }

    private static void requireDeclared(YamlFile file, String key, Header header) {
        Matcher placeholder = PLACEHOLDER.matcher(file.tree().path(key).asText());
        while (placeholder.find()) {
            String name = placeholder.group(1);
            if (!name.equals(PROMPT) && !header.parameters().containsKey(name)) {
                throw file.refusal(
                        JsonPointer.empty().appendProperty(key),
                        placeholder.group() + " is no parameter; add `" + name
                                + ": {}` under `parameters`, or keep the braces by writing \\" + placeholder.group());
            }
        }
    }
}
