package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.evidence.EvidenceEvents;
import dev.coppice.orchestrator.evidence.EvidenceQueue;
import dev.coppice.orchestrator.evidence.EvidenceRunner;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.execution.LocalTurns;
import dev.coppice.orchestrator.execution.MergedWorkDetector;
import dev.coppice.orchestrator.execution.SandboxCommandRunner;
import dev.coppice.orchestrator.execution.SandboxHealth;
import dev.coppice.orchestrator.fleet.coordinator.Fleet;
import dev.coppice.orchestrator.fleet.coordinator.FleetAvailability;
import dev.coppice.orchestrator.fleet.coordinator.JobClaims;
import dev.coppice.orchestrator.fleet.coordinator.ProgressReceiver;
import dev.coppice.orchestrator.fleet.coordinator.RemoteCommands;
import dev.coppice.orchestrator.fleet.coordinator.RemoteScheduler;
import dev.coppice.orchestrator.fleet.coordinator.ResultReceiver;
import dev.coppice.orchestrator.fleet.coordinator.UploadFolder;
import dev.coppice.orchestrator.fleet.coordinator.WorkerRegistry;
import dev.coppice.orchestrator.fleet.coordinator.WorkerRoutes;
import dev.coppice.orchestrator.forge.ForgeEvents;
import dev.coppice.orchestrator.install.Supervisor;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.landing.ReviewEvents;
import dev.coppice.orchestrator.loop.LoopController;
import dev.coppice.orchestrator.loop.LoopEvents;
import dev.coppice.orchestrator.loop.LoopQueue;
import dev.coppice.orchestrator.notify.TaskNotices;
import dev.coppice.orchestrator.queue.ChangeFeed;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskLookup;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.review.AcceptPreviews;
import dev.coppice.orchestrator.review.Comparisons;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.DailySpending;
import dev.coppice.orchestrator.scheduler.Dispatcher;
import dev.coppice.orchestrator.scheduler.Holds;
import dev.coppice.orchestrator.scheduler.QueueControls;
import dev.coppice.orchestrator.scheduler.QueueMonitor;
import dev.coppice.orchestrator.scheduler.Scheduler;
import dev.coppice.orchestrator.scheduler.TurnQueue;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.submit.FollowUps;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.worker.machine.FreeMemory;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.turn.TurnRunner;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Wires up the path of a task, from the store to the machine that runs it. Only this package holds it. */
record TaskServices(
        TaskStore store,
        TaskLookup tasks,
        TaskControls controls,
        Keyring keyring,
        TurnRunner runner,
        TaskRefs refs,
        Submissions submissions,
        CommandRunner commands,
        Comparisons comparisons,
        QueueControls queue,
        QueueMonitor monitor,
        Dispatcher dispatcher,
        Fleet fleet) {
    static TaskServices of(
            Vertx vertx,
            Settings settings,
            Map<String, String> environment,
            Supervisor supervisor,
            Database database,
            ChangeFeed changes,
            Clock clock)
            throws IOException {
        TaskStore store = new TaskStore(database, changes, clock, eventHandlers(supervisor));
        DailySpending spending = new DailySpending();
        Admission admission =
                new Admission(spending, () -> settings.folders().data().toFile().getUsableSpace(), FreeMemory::now);
        TurnQueue turns = new TurnQueue(store, spending, settings, Machine.bootId());
        LoopQueue loops = new LoopQueue(admission);
        EvidenceQueue evidence = new EvidenceQueue(admission);
        Scheduler scheduler = new Scheduler(store, admission, List.of(turns, loops, evidence));
        Keyring keyring = new Keyring(settings, environment, supervisor, scheduler::keysArrived);
        scheduler.keysArrived(environment.keySet());

        RemoteScheduler remote = new RemoteScheduler(store, admission, turns);
        WorkerRegistry registry = new WorkerRegistry(remote);
        FleetAvailability status = new FleetAvailability(registry);
        TaskLookup tasks = new TaskLookup(
                store,
                pool -> admission
                        .reason(pool)
                        .or(() -> Optional.ofNullable(pool).flatMap(status::problemOf)),
                spending::runningCost);
        TurnRunner runner = TurnRunner.open(
                vertx,
                settings.folders().attempts(),
                keyring::environment,
                () -> settings.current().cacheLimits());
        TaskRefs refs = new TaskRefs(store, keyring);
        MergedWorkDetector mergedWork = new MergedWorkDetector(store, keyring);

        JobClaims jobs = new JobClaims(remote, tasks, settings, keyring, refs, runner, registry);
        RemoteCommands remoteCommands = new RemoteCommands(remote, jobs, registry);
        UploadFolder uploads = new UploadFolder(settings.folders().attempts().resolve("inbox"));
        ResultReceiver results = new ResultReceiver(remote, keyring, refs, mergedWork, jobs, remoteCommands, uploads);
        WorkerRoutes routes = new WorkerRoutes(registry, jobs, new ProgressReceiver(remote, runner), results, uploads);
        Fleet fleet = new Fleet(vertx, settings, changes, remote, registry, status, jobs, remoteCommands, routes);

        SandboxHealth health = new SandboxHealth(runner, keyring);
        CommandRunner commands = new SandboxCommandRunner(settings, keyring, runner, fleet);
        LocalTurns local = new LocalTurns(tasks, turns, settings, keyring, runner, refs, mergedWork, health);
        LoopController controller =
                new LoopController(store, commands, settings, keyring, refs, id -> runner.log(id.toString(), false));
        Comparisons comparisons = new Comparisons(
                keyring::environment, tasks::unreviewed, new AcceptPreviews(keyring::environment, tasks::lineage));
        EvidenceRunner gatherer = new EvidenceRunner(store, tasks, commands, comparisons, settings, keyring, spending);
        Dispatcher dispatcher = new Dispatcher(
                scheduler, settings, health::problem, Map.of(turns, local, loops, controller, evidence, gatherer));
        return new TaskServices(
                store,
                tasks,
                new TaskControls(store, tasks, keyring),
                keyring,
                runner,
                refs,
                new Submissions(store, tasks, settings, keyring, refs, health::problem),
                commands,
                comparisons,
                new QueueControls(store, scheduler, admission, settings, keyring, runner.caches()::usage),
                new QueueMonitor(store, settings, admission),
                dispatcher,
                fleet);
    }

    /** A follow-up depends on the loop, reviews and rank of the task that it follows, so those come first. */
    private static List<TaskEventHandler> eventHandlers(Supervisor supervisor) {
        TaskEventHandler progress = (event, transaction) -> {
            if (event instanceof TaskEvent.AttemptsEnded) {
                supervisor.progressed();
            }
        };
        return List.of(
                progress,
                new Holds(),
                new LoopEvents(),
                new ReviewEvents(),
                new EvidenceEvents(),
                new FollowUps(),
                new ForgeEvents(),
                new TaskNotices());
    }
}
