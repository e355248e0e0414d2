package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.execution.Previews;
import dev.coppice.orchestrator.execution.ResultSandboxes;
import dev.coppice.orchestrator.install.Supervisor;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.queue.ChangeFeed;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.Housekeeping;
import dev.coppice.orchestrator.retention.MergedBranchWatcher;
import dev.coppice.orchestrator.retention.WorktreeRetention;
import dev.coppice.orchestrator.schedule.Schedules;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Outbox;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Clock;
import java.util.Map;
import java.util.function.Supplier;

/** Wires up the features around the path of a task. Nothing runs until {@link Server} starts it. */
record ServerServices(
        Settings settings,
        ChangeFeed changes,
        TaskServices core,
        LandingServices landing,
        Notifier notifier,
        Schedules schedules,
        ResultSandboxes sandboxes,
        Previews previews,
        Housekeeping housekeeping) {
    /** {@code origin} gives the web UI's, for links. */
    static ServerServices of(
            Vertx vertx,
            Settings settings,
            Map<String, String> environment,
            Supervisor supervisor,
            Database database,
            Supplier<String> origin,
            Clock clock)
            throws IOException {
        ChangeFeed changes = new ChangeFeed();
        TaskServices core = TaskServices.of(vertx, settings, environment, supervisor, database, changes, clock);
        Keyring keyring = core.keyring();
        DiskReclaimer disk = new DiskReclaimer(new WorktreeRetention(core.store()), core.runner());
        Outbox outbox = new Outbox(database);
        Notifier notifier = new Notifier(
                vertx,
                outbox,
                () -> settings.latest().channels(),
                keyring::environmentWithoutKeys,
                () -> settings.latest().linkBase(origin.get()),
                clock);
        ResultSandboxes sandboxes = new ResultSandboxes(core.tasks(), settings, keyring);
        return new ServerServices(
                settings,
                changes,
                core,
                LandingServices.of(vertx, settings, core, disk, outbox, changes, clock),
                notifier,
                new Schedules(database, core.submissions(), changes, clock),
                sandboxes,
                new Previews(vertx, sandboxes, core.runner()),
                new Housekeeping(settings, core.refs(), new MergedBranchWatcher(core.store(), keyring), disk));
    }
}
