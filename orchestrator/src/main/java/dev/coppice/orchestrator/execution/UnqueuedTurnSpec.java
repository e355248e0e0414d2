package dev.coppice.orchestrator.execution;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.rule.AnnotationValidator;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.value.RecordFields;
import dev.coppice.orchestrator.config.value.RequestTextRules;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.TurnSecretsAndSetup;
import dev.coppice.orchestrator.keys.UserEnvironment;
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

/** The spec and secrets of a sandbox that starts outside the queue: a shell, a preview or the trial of {@code doctor --run}. */
public record UnqueuedTurnSpec(
        TurnSpec spec,
        TurnSecretsAndSetup turnSecrets,
        @Nullable String carryFrom) {
    /** Refuses what {@code add} would refuse, but for the lack of a coding agent. Blocks. */
    public static UnqueuedTurnSpec of(
            ConfigLoader settings, Map<String, String> environment, TaskRequest request, TemporaryRefs temporaryRefs)
            throws IOException {
        UserEnvironment user = new UserEnvironment(settings, environment);
        TaskSecretStore secretStore = new TaskSecretStore(settings, user);
        Task task = DraftTaskFactory.of(request, settings, secretStore, temporaryRefs);
        return of(
                settings, user, secretStore, Assignment.of(task, task.attempts().get(0), settings.current()));
    }

    /** For a result, with the options of {@code changes} over its task's. Blocks. */
    public static UnqueuedTurnSpec of(
            ConfigLoader settings, Map<String, String> environment, Assignment result, TaskRequest changes)
            throws IOException {
        RequestTextRules.check(() -> AnnotationValidator.check(changes));
        List<String> allow = Stream.concat(
                        result.options().allow().stream(),
                        requireNonNullElse(changes.allow(), List.<String>of()).stream())
                .toList();
        TaskOptions options = result.options()
                .overriddenBy(TaskRequest.of(Map.of("allow", allow)).over(changes));
        UserEnvironment user = new UserEnvironment(settings, environment);
        return of(
                settings,
                user,
                new TaskSecretStore(settings, user),
                RecordFields.with(Assignment.class, result, Map.of("options", options)));
    }

    static UnqueuedTurnSpec of(
            ConfigLoader settings, UserEnvironment user, TaskSecretStore secretStore, Assignment assignment)
            throws IOException {
        TurnSpecBuilder writer = new TurnSpecBuilder(settings, user, assignment, List.of());
        TurnSecretsAndSetup secrets = writer.secrets(secretStore.freshSecrets(), Optional.empty());
        return new UnqueuedTurnSpec(
                writer.write(assignment.repository(), secrets, false), secrets, assignment.carryFrom());
    }
}
