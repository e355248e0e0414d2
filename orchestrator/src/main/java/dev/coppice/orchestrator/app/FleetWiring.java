package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.execution.MergedWorkExaminer;
import dev.coppice.orchestrator.fleet.coordinator.FleetAvailability;
import dev.coppice.orchestrator.fleet.coordinator.FleetCoordinator;
import dev.coppice.orchestrator.fleet.coordinator.FleetStore;
import dev.coppice.orchestrator.fleet.coordinator.JobClaims;
import dev.coppice.orchestrator.fleet.coordinator.ProgressReceiver;
import dev.coppice.orchestrator.fleet.coordinator.RemoteCommandDispatcher;
import dev.coppice.orchestrator.fleet.coordinator.RemoteScheduler;
import dev.coppice.orchestrator.fleet.coordinator.RemoteTurnRecorder;
import dev.coppice.orchestrator.fleet.coordinator.ResultReceiver;
import dev.coppice.orchestrator.fleet.coordinator.UploadFolder;
import dev.coppice.orchestrator.fleet.coordinator.WorkerRegistry;
import dev.coppice.orchestrator.fleet.coordinator.WorkerRoutes;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.TurnRecorder;
import dev.coppice.orchestrator.scheduler.TurnWorkQueue;
import dev.coppice.worker.turn.AttemptStorage;
import io.vertx.core.Vertx;

/** Wires up the server's side of workers, in two stages, since lookups of tasks ask why a pool starts nothing. */
record FleetWiring(
        FleetStore fleetStore,
        RemoteTurnRecorder remoteTurns,
        RemoteScheduler remote,
        WorkerRegistry registry,
        FleetAvailability status) {
    static FleetWiring of(TaskStore store, Admission admission, TurnWorkQueue turns, TurnRecorder recorder) {
        FleetStore fleetStore = new FleetStore(store);
        WorkerRegistry registry = new WorkerRegistry(fleetStore);
        return new FleetWiring(
                fleetStore,
                new RemoteTurnRecorder(store, recorder),
                new RemoteScheduler(store, admission, turns),
                registry,
                new FleetAvailability(registry));
    }

    FleetCoordinator coordinator(
            Vertx vertx,
            ConfigLoader settings,
            TaskUpdateFeed changes,
            TaskQueries tasks,
            UserEnvironment user,
            TaskRefs refs,
            AttemptStorage storage,
            MergedWorkExaminer mergedWork) {
        JobClaims jobs = new JobClaims(fleetStore, remoteTurns, remote, tasks, settings, user, refs, storage, registry);
        RemoteCommandDispatcher remoteCommands = new RemoteCommandDispatcher(fleetStore, jobs, registry);
        UploadFolder uploads = new UploadFolder(settings.folders().attempts().resolve("inbox"));
        ResultReceiver results = new ResultReceiver(remoteTurns, user, refs, mergedWork, jobs, remoteCommands, uploads);
        WorkerRoutes routes =
                new WorkerRoutes(registry, jobs, new ProgressReceiver(remoteTurns, storage), results, uploads);
        return new FleetCoordinator(
                vertx,
                settings,
                changes,
                fleetStore,
                remoteTurns,
                remote,
                registry,
                status,
                jobs,
                remoteCommands,
                routes);
    }
}
