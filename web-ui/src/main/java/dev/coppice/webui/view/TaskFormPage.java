package dev.coppice.webui.view;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The form for a new task, or for a schedule of one.
 *
 * @param editing the id of the schedule that it replaces, if any
 * @param typed the fields by name, exactly as they were sent
 * @param labels of the options, by name
 */
public record TaskFormPage(
        boolean scheduled,
        @Nullable String editing,
        Map<String, List<String>> typed,
        List<Agent> agents,
        List<Template> templates,
        List<String> recentRepos,
        Map<String, String> labels,
        List<Field> options,
        List<Field> loopOptions,
        @Nullable String error) {

    /** A field for a declared option: a checkbox, a list of {@code choices}, or else text. */
    public record Field(
            String name, String label, String hint, String example, boolean checkbox, List<String> choices) {}

    /** An agent to tick. */
    public record Agent(String name, boolean takesModel) {
        public String modelField() {
            return modelField(name);
        }

        public static String modelField(String agent) {
            return "model:" + agent;
        }
    }

    /** A template to choose. Its parameters are shown while it is chosen. */
    public record Template(String name, String description, List<Parameter> parameters) {
        public String field(Parameter parameter) {
            return field(name, parameter.name());
        }

        public static String field(String template, String parameter) {
            return "parameter:" + template + ":" + parameter;
        }
    }

    /** A parameter of a template. Without a default it must be filled. */
    public record Parameter(
            String name, String description, @Nullable String defaultValue) {}

    public String action() {
        return !scheduled ? "/tasks" : editing == null ? "/schedules" : "/schedules/" + editing;
    }

    public String label(String option) {
        return labels.getOrDefault(option, option);
    }

    public List<String> values(String field) {
        return typed.getOrDefault(field, List.of());
    }

    public String value(String field) {
        return values(field).stream().findFirst().orElse("");
    }

    public boolean isLoop() {
        return hasAny(loopOptions);
    }

    public boolean hasAny(List<Field> fields) {
        return fields.stream().anyMatch(field -> hasAny(field.name()));
    }

    public boolean hasAny(String... fields) {
        return Stream.of(fields).anyMatch(field -> !value(field).isEmpty());
    }
}
