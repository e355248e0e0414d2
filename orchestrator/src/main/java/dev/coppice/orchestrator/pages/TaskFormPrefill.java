package dev.coppice.orchestrator.pages;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.ImproveJson;
import dev.coppice.orchestrator.api.ScheduleRequest;
import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.webui.view.TaskFormPage;
import dev.coppice.webui.view.TaskView;
import dev.coppice.worker.output.TerminalText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fills the form from a stored request: the reverse of {@link TaskFormReader}. */
final class TaskFormPrefill {
    private TaskFormPrefill() {}

    static Map<String, List<String>> of(ScheduleRequest schedule) {
        TaskRequest request = requireNonNull(schedule.task());
        Map<String, Object> values = new HashMap<>(
                RecordFields.values(request.without("agents", "parameters", "improve", "scripts", "environment")));
        if (request.improve() != null) {
            values.putAll(RecordFields.values(request.improve()));
        }
        requireNonNullElse(request.parameters(), Map.<String, String>of())
                .forEach((name, value) ->
                        values.put(TaskFormPage.Template.field(String.valueOf(request.template()), name), value));
        values.putAll(RecordFields.values(new ScheduleRequest(schedule.cron(), schedule.zone(), null)));
        values.values().removeIf(Boolean.FALSE::equals);
        Map<String, List<String>> fields = new HashMap<>();
        values.forEach((name, value) -> fields.put(name, List.of(text(value))));
        for (String agent : requireNonNullElse(request.agents(), List.<String>of())) {
            String[] parts = agent.split(":", 2);
            fields.computeIfAbsent("agent", first -> new ArrayList<>()).add(parts[0]);
            if (parts.length > 1) {
                fields.merge(
                        TaskFormPage.Agent.modelField(parts[0]),
                        List.of(parts[1]),
                        (earlier, later) -> List.of(earlier.get(0) + ", " + later.get(0)));
            }
        }
        return fields;
    }

    /** What a request sets beside its prompt, title and repository, under the names that the form has for it. */
    static List<TaskView.Setting> settings(TaskRequest request) {
        return Stream.of(request.without("repo", "title"), request.improve())
                .filter(Objects::nonNull)
                .flatMap(TaskFormPrefill::options)
                .toList();
    }

    private static Stream<TaskView.Setting> options(Record request) {
        Map<String, Object> values = RecordFields.values(request);
        return OptionField.of(request.getClass()).stream()
                .flatMap(field -> Stream.ofNullable(values.get(field.name()))
                        .filter(value -> !value.equals(false) && !text(value).isEmpty())
                        .map(value -> new TaskView.Setting(field.option().label(), TerminalText.plain(text(value)))));
    }

    private static String text(Object value) {
        if (value instanceof Map<?, ?> map) {
            return text(List.copyOf(map.entrySet()));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(String::valueOf).collect(Collectors.joining(", "));
        }
        return value instanceof Double number
                ? ImproveJson.number(number)
                : value.equals(true) ? "yes" : value.toString();
    }
}
