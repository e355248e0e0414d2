package dev.coppice.orchestrator.cli.input;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.option.DeclaresOption;
import dev.coppice.orchestrator.config.option.OptionField;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The flags of the fields that a request declares with {@link DeclaresOption}. The server checks their values. */
public final class RequestFlags {
    private final Map<String, OptionSpec> byField = new LinkedHashMap<>();

    RequestFlags(List<OptionField> fields) {
        for (OptionField field : fields) {
            DeclaresOption option = field.option();
            boolean repeatable = field.type() == List.class || field.type() == Map.class;
            OptionSpec.Builder flag = OptionSpec.builder(option.flag())
                    .type(field.type())
                    .order(option.order())
                    .paramLabel(option.value())
                    .completionCandidates(() -> field.choices().iterator())
                    // picocli reads a description as a format string.
                    .description(option.description().replace("%", "%%") + (repeatable ? " Repeatable." : ""));
            if (repeatable) {
                flag.auxiliaryTypes(
                        field.type() == Map.class
                                ? new Class<?>[] {String.class, String.class}
                                : new Class<?>[] {String.class});
            }
            byField.put(field.name(), flag.build());
        }
    }

    /** The task options that shape a sandbox. */
    public static RequestFlags forShell() {
        return new RequestFlags(OptionField.of(TaskRequest.class).stream()
                .filter(field -> field.option().shell())
                .toList());
    }

    public void addTo(CommandSpec command) {
        byField.values().forEach(command::addOption);
    }

    /** The flags that were given, by the names of their fields. */
    Map<String, Object> values() {
        Map<String, Object> values = new HashMap<>();
        byField.forEach((name, flag) -> {
            Object value = flag.getValue();
            if (value != null) {
                values.put(name, value);
            }
        });
        return values;
    }

    /** The flags as a task, with {@code more} fields. The server has another working directory, so the repository is made absolute. */
    public TaskRequest task(Map<String, ?> more) {
        Map<String, Object> fields = values();
        fields.put(
                "repo",
                Path.of((String) fields.getOrDefault("repo", ""))
                        .toAbsolutePath()
                        .toString());
        fields.putAll(more);
        return TaskRequest.of(fields);
    }
}
