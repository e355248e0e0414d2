package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.PreviewServers;
import dev.coppice.orchestrator.execution.ShellAndPreviewAssignments;
import dev.coppice.orchestrator.http.AccessGuard;
import dev.coppice.orchestrator.http.ApiRoutes;
import dev.coppice.orchestrator.http.WebCredentials;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.EndedTaskSecretSweeper;
import dev.coppice.orchestrator.retention.Housekeeping;
import dev.coppice.orchestrator.retention.MergedBranchWatcher;
import dev.coppice.orchestrator.retention.WorktreeRetention;
import dev.coppice.orchestrator.schedule.ScheduleService;
import dev.coppice.orchestrator.scheduler.SleepInhibitor;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Outbox;
import dev.coppice.worker.machine.MinimumVersions;
import dev.coppice.worker.threads.VertxFactory;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** Starts the server's parts, and runs them until it is told to stop. */
public final class Server {
    private static final String LAST_GOOD_CONFIG = "config";
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(5);

    private final Vertx vertx = VertxFactory.create(2);
    private final HttpListeners listeners = new HttpListeners(vertx);
    private final ConfigLoader settings;
    private final LockedDataFolder data;
    private final SupervisorPipe supervisor;
    private final TaskUpdateFeed changes = new TaskUpdateFeed();
    private final TaskWiring core;
    private final LandingWiring landing;
    private final Notifier notifier;
    private final ScheduleService schedules;
    private final PreviewServers previews;
    private final Housekeeping housekeeping;
    private final ServerInfoReporter reporter;
    private final ServerStopper stopper;
    private final WebCredentials credentials;
    private final ApiRoutes api;

    Server(ConfigLoader settings, LockedDataFolder data, Map<String, String> environment, SupervisorPipe supervisor)
            throws IOException {
        this.settings = settings;
        this.data = data;
        this.supervisor = supervisor;
        Clock clock = Clock.system(ZoneId.systemDefault());
        Database database = data.openDatabase();
        String token = data.token();
        core = TaskWiring.of(vertx, settings, environment, supervisor, database, changes, clock);
        UserEnvironment user = core.user();
        DiskReclaimer disk = new DiskReclaimer(
                new WorktreeRetention(core.store()), core.runner().storage());
        Outbox outbox = new Outbox(database);
        notifier = new Notifier(
                vertx,
                outbox,
                () -> settings.latest().channels(),
                user::withoutAgentKeys,
                () -> settings.latest().linkBase(listeners.origin()),
                clock);
        landing = LandingWiring.of(vertx, settings, core, disk, outbox, changes, clock);
        schedules = new ScheduleService(database, core.submissions(), changes, clock);
        ShellAndPreviewAssignments sandboxes = new ShellAndPreviewAssignments(core.tasks(), settings, user);
        previews =
                new PreviewServers(vertx, core.tasks(), settings, user, core.secretStore(), sandboxes, core.runner());
        housekeeping = new Housekeeping(settings, core.refs(), new MergedBranchWatcher(core.store(), user), disk);

        RunningAttempts running = new RunningAttempts(core.dispatcher(), core.tasks());
        BooleanSupplier queuesByItself =
                () -> schedules.any() || !settings.current().forges().isEmpty();
        reporter = new ServerInfoReporter(running, core.tasks(), user, queuesByItself, listeners::origin, token);
        stopper = new ServerStopper(
                List.of(
                        core.dispatcher()::stopStarting,
                        core.fleet()::stopStarting,
                        landing.forges()::stop,
                        landing.landings()::stop),
                running,
                core.controls(),
                settings);
        credentials = new WebCredentials(token, clock);
        api = ApiWiring.routes(settings, core, landing, notifier, schedules, sandboxes, reporter, stopper, credentials);
    }

    /**
     * Blocks until the server is stopped; the process should then exit. Sandboxes go on, and the next server adopts them.
     *
     * @return false, at once, if another server holds the data folder
     */
    public static boolean run(
            CoppiceFolders folders,
            Map<String, String> environment,
            SupervisorPipe supervisor,
            Consumer<ServerInfo> ready) {
        MinimumVersions.gitProblem(environment).ifPresent(problem -> {
            throw Refusal.unavailable(problem.line());
        });
        try {
            Optional<LockedDataFolder> data = LockedDataFolder.take(folders);
            if (data.isEmpty()) {
                return false;
            }
            try {
                new Server(settings(folders, supervisor), data.get(), environment, supervisor).serve(ready);
            } finally {
                data.get().close();
            }
        } catch (IOException e) {
            throw Refusal.unavailable("cannot use the data folder " + folders.data() + " (" + e
                    + "); check its permissions and the disk");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return true;
    }

    /** A mistake in an edit must not keep a crashed server from coming back. */
    static ConfigLoader settings(CoppiceFolders folders, SupervisorPipe supervisor) {
        return new ConfigLoader(folders, supervisor.kept(LAST_GOOD_CONFIG, String.class));
    }

    private void serve(Consumer<ServerInfo> ready) throws IOException, InterruptedException {
        start();
        supervisor.ready();
        listeners.onSocket(socketRouter(), settings.folders().socket());
        ready.accept(reporter.info());
        ServerLogTrimmer log = new ServerLogTrimmer(settings.folders().serverLog());
        while (true) {
            supervisor.keep(LAST_GOOD_CONFIG, settings.text());
            log.rotateIfLarge();
            if (stopper.awaitStop(BETWEEN_CHECKS) || !data.isHeld()) {
                break;
            }
            // An edit of config.yaml may have added a fleet or a forge.
            core.fleet().start();
            landing.forges().start();
        }
        listeners.close();
        notifier.close();
    }

    private void start() throws IOException, InterruptedException {
        LandingService landings = landing.landings();
        landings.start();
        previews.start();
        listeners.onLoopback(loopbackRouter(), settings.current().port(), !settings.namesPort());
        changes.subscribe(id -> {
            core.dispatcher().wake();
            if (id.equals(TaskUpdateFeed.QUEUE)) {
                notifier.wake();
                landings.wake();
            }
        });
        notifier.start();
        core.fleet().start();
        core.dispatcher().start();
        housekeeping.start(vertx);
        new SleepInhibitor(core.store(), settings, core.user()).start(vertx);
        new EndedTaskSecretSweeper(core.secretStore(), core.tasks()).start();
        schedules.start();
        landing.forges().start();
    }

    /** The API alone. The socket's folder is what guards it. */
    Router socketRouter() {
        Router router = Router.router(vertx);
        api.mount(router);
        return router;
    }

    private Router loopbackRouter() {
        Router router = Router.router(vertx);
        router.route()
                .handler(new AccessGuard(credentials, () -> settings.current().origins()));
        api.mount(router);
        PageWiring.routes(settings, changes, core, landing, notifier, schedules, previews)
                .mount(router);
        return router;
    }
}
