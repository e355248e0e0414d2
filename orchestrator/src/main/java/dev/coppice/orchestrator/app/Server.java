package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.WebCredentials;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.install.SupervisorPipe;
import dev.coppice.orchestrator.landing.LandingService;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.retention.EndedTaskSecretSweeper;
import dev.coppice.orchestrator.scheduler.SleepInhibitor;
import dev.coppice.orchestrator.store.Database;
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
    private final FeatureWiring services;
    private final ServerInfoReporter reporter;
    private final ServerStopper stopper;
    private final RouterWiring routers;

    Server(ConfigLoader settings, LockedDataFolder data, Map<String, String> environment, SupervisorPipe supervisor)
            throws IOException {
        this.settings = settings;
        this.data = data;
        this.supervisor = supervisor;
        Clock clock = Clock.system(ZoneId.systemDefault());
        Database database = data.openDatabase();
        String token = data.token();
        services = FeatureWiring.of(vertx, settings, environment, supervisor, database, listeners::origin, clock);
        TaskWiring core = services.core();
        LandingWiring landing = services.landing();
        RunningAttempts running = new RunningAttempts(core.dispatcher(), core.tasks());
        BooleanSupplier queuesByItself =
                () -> services.schedules().any() || !settings.current().forges().isEmpty();
        reporter = new ServerInfoReporter(
                running, core.tasks(), core.secretStore().user(), queuesByItself, listeners::origin, token);
        stopper = new ServerStopper(
                List.of(
                        core.dispatcher()::stopStarting,
                        core.fleet()::stopStarting,
                        landing.forges()::stop,
                        landing.landings()::stop),
                running,
                core.controls(),
                settings);
        routers = new RouterWiring(services, reporter, stopper, new WebCredentials(token, clock));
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
            services.core().fleet().start();
            services.landing().forges().start();
        }
        listeners.close();
        services.notifier().close();
    }

    private void start() throws IOException, InterruptedException {
        TaskWiring core = services.core();
        LandingService landings = services.landing().landings();
        landings.start();
        services.previews().start();
        listeners.onLoopback(routers.forLoopback(vertx), settings.current().port(), !settings.namesPort());
        services.changes().subscribe(id -> {
            core.dispatcher().wake();
            if (id.equals(TaskUpdateFeed.QUEUE)) {
                services.notifier().wake();
                landings.wake();
            }
        });
        services.notifier().start();
        core.fleet().start();
        core.dispatcher().start();
        services.housekeeping().start(vertx);
        new SleepInhibitor(core.store(), settings, core.secretStore().user()).start(vertx);
        new EndedTaskSecretSweeper(core.secretStore(), core.tasks()).start();
        services.schedules().start();
        services.landing().forges().start();
    }

    Router socketRouter() {
        return routers.forSocket(vertx);
    }
}
