package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.worker.turn.AttemptStorage;
import dev.coppice.worker.turn.TurnRunner;
import java.nio.file.Path;
import java.util.List;

/** What a worker machine runs its jobs with. {@code credentials} are the files that let it into the fleet. */
record WorkerContext(
        OrchestratorClient client,
        ConfigLoader settings,
        UserEnvironment user,
        TaskSecretStore secretStore,
        TurnRunner runner,
        String name,
        String boot,
        List<Path> credentials) {
    AttemptStorage storage() {
        return runner.storage();
    }

    /** A folder for each job, kept for as long as the worktree that it used. */
    Path jobs() {
        return settings.folders().store().resolve("jobs");
    }

    /** A mirror for each job, kept until the orchestrator has its result. */
    Path mirrors() {
        return settings.folders().attempts().resolve("mirrors");
    }
}
