package dev.coppice.orchestrator.submit;

import dev.coppice.orchestrator.api.TaskRequest;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Evidence;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.worker.git.TemporaryRefs;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The task that a request would become, with its first attempt. */
public final class DraftTaskFactory {
    private DraftTaskFactory() {}

    /** Queues nothing, and needs no coding agent. */
    public static Task of(
            TaskRequest request, ConfigLoader settings, TaskSecretStore secretStore, TemporaryRefs temporaryRefs)
            throws IOException {
        NewTask task = new NewTaskBuilder(settings, secretStore.freshSecrets(), temporaryRefs, List.of())
                .checkSandboxOnly(request);
        return new Task(
                0,
                task.title(),
                task.prompt(),
                task.source(),
                task.options(),
                0,
                task.warnings(),
                Instant.EPOCH,
                false,
                List.of(Attempt.queued(new AttemptId(0, 1), task.choices().get(0), false)),
                Map.of(),
                Map.of(),
                Map.of(),
                null,
                Map.of(),
                Evidence.NONE);
    }
}
