package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.execution.MissingSecretException;
import dev.coppice.orchestrator.execution.TurnLauncher;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.worker.spec.TurnResult;
import java.io.IOException;

/** Runs a job's turn with the worker's own settings and keys, as they are by then. */
record WorkerTurnLauncher(ConfigLoader settings, TaskSecretStore secretStore, TurnLauncher launcher) {
    TurnResult run(Assignment assignment, TurnLauncher.Host host) throws IOException, InterruptedException {
        settings.latest();
        try {
            return launcher.run(assignment, secretStore.freshSecrets(), host).result();
        } catch (MissingSecretException e) {
            throw Refusal.unavailable("it lacks " + e.missing().describe("give it to the worker, then retry"));
        }
    }
}
