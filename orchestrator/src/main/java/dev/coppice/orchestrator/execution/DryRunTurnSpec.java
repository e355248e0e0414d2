package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.submit.DraftTaskFactory;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.worker.git.TemporaryRefs;
import dev.coppice.worker.spec.TurnSpec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a sandbox would be given, worked out without queueing anything. */
public record DryRunTurnSpec(
        TurnSpec spec,
        TurnSecretsAndSetup turnSecrets,
        @Nullable String carryFrom) {
    /** Refuses what {@code add} would refuse, but for the lack of a coding agent. Blocks. */
    public static DryRunTurnSpec of(
            ConfigLoader settings, Map<String, String> environment, TaskRequest request, TemporaryRefs temporaryRefs)
            throws IOException {
        TaskSecretStore secretStore = new TaskSecretStore(settings, environment);
        Task task = DraftTaskFactory.of(request, settings, secretStore, temporaryRefs);
        return of(settings, secretStore, Assignment.of(task, task.attempts().get(0), settings.current()));
    }

    /** For a result, with the options of {@code changes} over its task's. Blocks. */
    public static DryRunTurnSpec of(
            ConfigLoader settings, Map<String, String> environment, Assignment result, TaskRequest changes)
            throws IOException {
        RequestTextRules.check(() -> AnnotationValidator.check(changes));
        Map<String, Object> options = RecordFields.values(result.options());
        options.putAll(RecordFields.values(changes));
        options.put(
                "allow",
                Stream.concat(
                                result.options().allow().stream(),
                                requireNonNullElse(changes.allow(), List.<String>of()).stream())
                        .toList());
        options.put("setup", RequestTextRules.command("setup", (String) options.get("setup")));
        return of(
                settings,
                new TaskSecretStore(settings, environment),
                RecordFields.with(Assignment.class, result, Map.of("options", TaskOptions.of(options))));
    }

    static DryRunTurnSpec of(ConfigLoader settings, TaskSecretStore secretStore, Assignment assignment)
            throws IOException {
        TurnSpecBuilder writer = new TurnSpecBuilder(settings, secretStore.user(), assignment, List.of());
        TurnSecretsAndSetup secrets = writer.secrets(secretStore.freshSecrets(), Optional.empty());
        return new DryRunTurnSpec(
                writer.write(assignment.repository(), secrets, false), secrets, assignment.carryFrom());
    }
}
