package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.execution.PreviewServers;
import dev.coppice.orchestrator.execution.ShellAndPreviewAssignments;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.Housekeeping;
import dev.coppice.orchestrator.retention.MergedBranchWatcher;
import dev.coppice.orchestrator.retention.WorktreeRetention;
import dev.coppice.orchestrator.schedule.ScheduleService;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Outbox;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Clock;
import java.util.Map;
import java.util.function.Supplier;

/** Wires up the features around the path of a task. Nothing runs until {@link Server} starts it. */
record FeatureWiring(
        ConfigLoader settings,
        TaskUpdateFeed changes,
        TaskWiring core,
        LandingWiring landing,
        Notifier notifier,
        ScheduleService schedules,
        ShellAndPreviewAssignments sandboxes,
        PreviewServers previews,
        Housekeeping housekeeping) {
    /** {@code origin} gives the web UI's, for links. */
    static FeatureWiring of(
            Vertx vertx,
            ConfigLoader settings,
            Map<String, String> environment,
            SupervisorPipe supervisor,
            Database database,
            Supplier<String> origin,
            Clock clock)
            throws IOException {
        TaskUpdateFeed changes = new TaskUpdateFeed();
        TaskWiring core = TaskWiring.of(vertx, settings, environment, supervisor, database, changes, clock);
        TaskSecretStore secretStore = core.secretStore();
        DiskReclaimer disk = new DiskReclaimer(
                new WorktreeRetention(core.store()), core.runner().storage());
        Outbox outbox = new Outbox(database);
        Notifier notifier = new Notifier(
                vertx,
                outbox,
                () -> settings.latest().channels(),
                secretStore.user()::withoutAgentKeys,
                () -> settings.latest().linkBase(origin.get()),
                clock);
        ShellAndPreviewAssignments sandboxes = new ShellAndPreviewAssignments(core.tasks(), settings, secretStore);
        return new FeatureWiring(
                settings,
                changes,
                core,
                LandingWiring.of(vertx, settings, core, disk, outbox, changes, clock),
                notifier,
                new ScheduleService(database, core.submissions(), changes, clock),
                sandboxes,
                new PreviewServers(vertx, sandboxes, core.runner()),
                new Housekeeping(
                        settings, core.refs(), new MergedBranchWatcher(core.store(), secretStore.user()), disk));
    }
}
