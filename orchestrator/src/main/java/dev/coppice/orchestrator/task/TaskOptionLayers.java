package dev.coppice.orchestrator.task;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.option.OptionField;
import dev.coppice.orchestrator.config.value.Durations;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads task options from requests and settings files, to be laid over each other with {@link TaskRequest#over}. */
public final class TaskOptionLayers {
    private static final List<OptionField> OPTIONS = OptionField.of(TaskRequest.class);

    /** These have become the task's title, prompt, base, attempts and the like. As typed they may be long, or out of date. */
    private static final Set<String> RESOLVED = Set.of(
            "title",
            "template",
            "parameters",
            "issue",
            "repo",
            "base",
            "dirty",
            "after",
            "agents",
            "attempts",
            "effort",
            "review",
            "priority");

    private TaskOptionLayers() {}

    /** The fields that have an option's name and type. A request thus loses its prompt, scripts and environment. */
    public static TaskRequest of(Record source) {
        Map<String, Object> values = RecordFields.values(source);
        values.replaceAll((name, value) -> value instanceof Duration duration ? Durations.write(duration) : value);
        Map<String, @Nullable Object> options = new HashMap<>();
        for (OptionField option : OPTIONS) {
            Object value = values.get(option.name());
            options.put(option.name(), option.type().isInstance(value) ? value : null);
        }
        return RecordFields.create(TaskRequest.class, options);
    }

    /** For the result of all layers. A blank command has hidden the one beneath it, and now stands for none. */
    public static TaskRequest finish(TaskRequest layered) {
        Map<String, @Nullable Object> values = new HashMap<>(RecordFields.values(layered));
        values.put("setup", RequestTextRules.command("setup", layered.setup()));
        values.put("check", RequestTextRules.command("the check", layered.check()));
        values.keySet().removeAll(RESOLVED);
        return RecordFields.create(TaskRequest.class, values);
    }
}
