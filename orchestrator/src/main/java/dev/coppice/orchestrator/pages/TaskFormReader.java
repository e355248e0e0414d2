package dev.coppice.orchestrator.pages;

import dev.coppice.orchestrator.api.ImproveRequest;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.webui.view.TaskFormPage;
import dev.coppice.worker.output.TerminalText;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the new-task form as a request. An empty field leaves the choice to the settings. */
record TaskFormReader(TaskFormPage page, Path home) {
    private static final Pattern SEPARATOR = Pattern.compile("[\\s,]+");

    /** Browsers send CRLF, which would break a script for the shell agent. */
    static String withPlainNewlines(String text) {
        return text.replace("\r\n", "\n");
    }

    ScheduleRequest schedule() {
        // A refusal advises quotes, which are meant for a shell.
        return new ScheduleRequest(page.value("cron").replaceAll("['\"]", ""), text("zone"), request());
    }

    static Map<String, String> labels() {
        return OptionField.of(TaskRequest.class).stream()
                .collect(Collectors.toMap(
                        OptionField::name, field -> field.option().label()));
    }

    /** The options of {@code request} that the form lays out by itself, with the checkboxes last. */
    static List<TaskFormPage.Field> fields(Class<? extends Record> request) {
        return OptionField.of(request).stream()
                .filter(field -> !field.option().placedByHand())
                .map(field -> new TaskFormPage.Field(
                        field.name(),
                        field.option().label(),
                        field.option().description()
                                + (field.type() == List.class ? " Separated by spaces or commas." : ""),
                        field.option().example(),
                        field.type() == Boolean.class,
                        field.choices()))
                .sorted(Comparator.comparing(TaskFormPage.Field::checkbox))
                .toList();
    }

    TaskRequest request() {
        Map<String, @Nullable Object> fields = values(TaskRequest.class);
        fields.put("prompt", withPlainNewlines(page.value("prompt")));
        fields.put(
                "agents",
                page.values("agent").stream().flatMap(this::withModels).toList());
        fields.computeIfPresent("repo", (name, typed) -> EnteredFolder.expand(typed.toString(), home));
        // The pages write a task as #12.
        fields.computeIfPresent("after", (name, typed) -> typed.toString().replaceFirst("^#", ""));
        fields.put("parameters", parameters());
        fields.put("improve", page.isLoop() ? improve() : null);
        return TaskRequest.of(fields);
    }

    /** An option that was left as {@code shown} keeps its stored value, which the form may have no way to say. */
    TaskRequest edited(TaskRequest stored, TaskFormReader shown) {
        Map<String, Object> before = RecordFields.values(shown.request());
        Map<String, Object> after = RecordFields.values(request());
        Map<String, Object> kept = RecordFields.values(stored);
        kept.keySet().removeIf(name -> !Objects.equals(unordered(before.get(name)), unordered(after.get(name))));
        if (page.hasAny("agent") && !shown.page.hasAny("agent")) {
            kept.remove("scripts");
        }
        after.putAll(kept);
        return TaskRequest.of(after);
    }

    /** A browser sends checkboxes in the page's order. */
    private static @Nullable Object unordered(@Nullable Object value) {
        return value instanceof List<?> list ? Set.copyOf(list) : value;
    }

    private ImproveRequest improve() {
        Map<String, @Nullable Object> fields = values(ImproveRequest.class);
        fields.put("direction", text("direction"));
        return RecordFields.create(ImproveRequest.class, fields);
    }

    private Map<String, @Nullable Object> values(Class<? extends Record> request) {
        Map<String, @Nullable Object> values = new HashMap<>();
        for (OptionField field : OptionField.of(request)) {
            String typed = text(field.name());
            if (typed != null) {
                values.put(field.name(), parse(field, typed));
            }
        }
        return values;
    }

    private Object parse(OptionField field, String typed) {
        if (field.type() == Integer.class) {
            return Integer.valueOf(matching(field, typed, "-?[0-9]{1,9}", "give a whole number, such as 2"));
        }
        if (field.option().value().equals("USD")) {
            return Double.valueOf(matching(field, typed, "\\$?[0-9]{0,9}\\.?[0-9]{1,9}", "give dollars, such as 2.50")
                    .replace("$", ""));
        }
        if (field.type() == Double.class) {
            return Double.valueOf(
                    matching(field, typed, "[-+]?[0-9]*\\.?[0-9]+([eE][-+]?[0-9]+)?", "give a number, such as 0.5"));
        }
        if (field.type() == Boolean.class) {
            return true;
        }
        return field.type() == List.class ? words(field.name()) : typed;
    }

    private Stream<String> withModels(String agent) {
        List<String> models = words(TaskFormPage.Agent.modelField(agent));
        return models.isEmpty() ? Stream.of(agent) : models.stream().map(model -> agent + ":" + model);
    }

    /** The form has fields for every template; only the chosen one's count. */
    private Map<String, String> parameters() {
        Map<String, String> given = new HashMap<>();
        for (TaskFormPage.Template template : page.templates()) {
            for (TaskFormPage.Parameter parameter : template.parameters()) {
                String value = text(template.field(parameter));
                if (value != null && template.name().equals(text("template"))) {
                    given.put(parameter.name(), value);
                }
            }
        }
        return given;
    }

    private @Nullable String text(String field) {
        String value = withPlainNewlines(page.value(field)).strip();
        return value.isEmpty() ? null : value;
    }

    private List<String> words(String field) {
        return SEPARATOR
                .splitAsStream(page.value(field))
                .filter(word -> !word.isEmpty())
                .toList();
    }

    private static String matching(OptionField field, String typed, String pattern, String fix) {
        if (!typed.matches(pattern)) {
            throw Refusal.badInput(
                    field.option().label() + ": '" + TerminalText.line(typed, 40) + "' is not valid; " + fix);
        }
        return typed;
    }
}
