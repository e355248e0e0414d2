package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.evidence.EvidenceEventHandler;
import dev.coppice.orchestrator.evidence.EvidenceRunner;
import dev.coppice.orchestrator.evidence.EvidenceWorkQueue;
import dev.coppice.orchestrator.execution.CommandRunner;
import dev.coppice.orchestrator.execution.LocalOrRemoteCommandRunner;
import dev.coppice.orchestrator.execution.LocalTurnRunner;
import dev.coppice.orchestrator.execution.MergedWorkExaminer;
import dev.coppice.orchestrator.execution.SandboxHealth;
import dev.coppice.orchestrator.fleet.coordinator.FleetCoordinator;
import dev.coppice.orchestrator.forge.ForgeThreadTaskEventHandler;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.landing.EndedTaskPublishingEnqueuer;
import dev.coppice.orchestrator.landing.RepairedResultRequeuer;
import dev.coppice.orchestrator.landing.StaleReviewClearer;
import dev.coppice.orchestrator.loop.LoopController;
import dev.coppice.orchestrator.loop.LoopEventHandler;
import dev.coppice.orchestrator.loop.LoopWorkQueue;
import dev.coppice.orchestrator.notify.NoticeEventHandler;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskEvent;
import dev.coppice.orchestrator.queue.TaskEventHandler;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.PinsMigration;
import dev.coppice.orchestrator.retention.TaskRefs;
import dev.coppice.orchestrator.review.AttemptChangeCache;
import dev.coppice.orchestrator.review.AttemptComparisonService;
import dev.coppice.orchestrator.scheduler.Admission;
import dev.coppice.orchestrator.scheduler.DailySpending;
import dev.coppice.orchestrator.scheduler.Dispatcher;
import dev.coppice.orchestrator.scheduler.HoldEnforcer;
import dev.coppice.orchestrator.scheduler.QueueControls;
import dev.coppice.orchestrator.scheduler.QueueHealthAndMetrics;
import dev.coppice.orchestrator.scheduler.Scheduler;
import dev.coppice.orchestrator.scheduler.TurnRecorder;
import dev.coppice.orchestrator.scheduler.TurnWorkQueue;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.submit.DependentTaskHandler;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.worker.machine.BootId;
import dev.coppice.worker.machine.FreeMemory;
import dev.coppice.worker.turn.AttemptStorage;
import dev.coppice.worker.turn.TurnRunner;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Wires up the path of a task, from the store to the machine that runs it. Only this package holds it. */
record TaskWiring(
        TaskStore store,
        TaskQueries tasks,
        TaskControls controls,
        UserEnvironment user,
        TaskSecretStore secretStore,
        TurnRunner runner,
        TaskRefs refs,
        Submissions submissions,
        CommandRunner commands,
        AttemptComparisonService comparisons,
        QueueControls queue,
        QueueHealthAndMetrics monitor,
        Dispatcher dispatcher,
        FleetCoordinator fleet) {
    static TaskWiring of(
            Vertx vertx,
            ConfigLoader settings,
            Map<String, String> environment,
            SupervisorPipe supervisor,
            Database database,
            TaskUpdateFeed changes,
            Clock clock)
            throws IOException {
        TaskStore store = new TaskStore(database, changes, clock, eventHandlers(supervisor));
        DailySpending spending = new DailySpending();
        Admission admission =
                new Admission(spending, () -> settings.folders().data().toFile().getUsableSpace(), FreeMemory::now);
        TurnWorkQueue turns = new TurnWorkQueue(settings, BootId.current());
        TurnRecorder recorder = new TurnRecorder(store, spending, settings);
        LoopWorkQueue loops = new LoopWorkQueue(admission);
        EvidenceWorkQueue evidence = new EvidenceWorkQueue(admission);
        Scheduler scheduler = new Scheduler(store, admission, List.of(turns, loops, evidence));
        UserEnvironment user = new UserEnvironment(settings, environment, supervisor, scheduler::keysArrived);
        TaskSecretStore secretStore = new TaskSecretStore(settings, user, supervisor);
        scheduler.keysArrived(environment.keySet());

        FleetWiring workers = FleetWiring.of(store, admission, turns, recorder);
        TaskQueries tasks = new TaskQueries(
                store,
                pool -> admission
                        .reason(pool)
                        .or(() -> Optional.ofNullable(pool).flatMap(workers.status()::problemOf)),
                spending::runningCost);
        TurnRunner runner = TurnRunner.open(
                vertx,
                settings.folders().attempts(),
                user::variables,
                () -> settings.current().cacheLimits());
        TaskRefs refs = new TaskRefs(store, user);
        PinsMigration.run(store, user, refs);
        MergedWorkExaminer mergedWork = new MergedWorkExaminer(store, user);

        FleetCoordinator fleet =
                workers.coordinator(vertx, settings, changes, tasks, user, refs, runner.storage(), mergedWork);

        SandboxHealth health = new SandboxHealth(user);
        CommandRunner commands = new LocalOrRemoteCommandRunner(settings, user, secretStore, runner, fleet);
        LocalTurnRunner local = new LocalTurnRunner(
                tasks, turns, recorder, settings, user, secretStore, runner, refs, mergedWork, health);
        AttemptStorage storage = runner.storage();
        LoopController controller = new LoopController(
                store, commands, settings, user, secretStore, refs, id -> storage.log(id.toString(), false));
        AttemptComparisonService comparisons = new AttemptComparisonService(
                user::variables, tasks::unreviewed, new AttemptChangeCache(user::variables, tasks::lineage));
        EvidenceRunner gatherer = new EvidenceRunner(store, tasks, commands, comparisons, settings, user, spending);
        Dispatcher dispatcher = new Dispatcher(
                scheduler, settings, health::problem, Map.of(turns, local, loops, controller, evidence, gatherer));
        return new TaskWiring(
                store,
                tasks,
                new TaskControls(store, tasks, secretStore),
                user,
                secretStore,
                runner,
                refs,
                new Submissions(store, tasks, settings, secretStore, refs, health::problem),
                commands,
                comparisons,
                new QueueControls(store, scheduler, admission, settings, secretStore, storage.caches()::usage),
                new QueueHealthAndMetrics(store, settings, admission),
                dispatcher,
                fleet);
    }

    /** A follow-up depends on the loop, reviews and rank of the task that it follows, so those come first. */
    private static List<TaskEventHandler> eventHandlers(SupervisorPipe supervisor) {
        TaskEventHandler progress = (event, transaction) -> {
            if (event instanceof TaskEvent.AttemptsEnded) {
                supervisor.progressed();
            }
        };
        return List.of(
                progress,
                new HoldEnforcer(),
                new LoopEventHandler(),
                new StaleReviewClearer(),
                new RepairedResultRequeuer(),
                new EndedTaskPublishingEnqueuer(),
                new EvidenceEventHandler(),
                new DependentTaskHandler(),
                new ForgeThreadTaskEventHandler(),
                new NoticeEventHandler());
    }
}
