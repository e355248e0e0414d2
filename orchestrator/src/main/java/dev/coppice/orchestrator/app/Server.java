package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.http.WebCredentials;
import dev.coppice.orchestrator.install.Folders;
import dev.coppice.orchestrator.install.Supervisor;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.queue.ChangeFeed;
import dev.coppice.orchestrator.retention.SecretExpiry;
import dev.coppice.orchestrator.scheduler.SleepInhibitor;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.worker.machine.LeastVersions;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Starts the server's parts, and runs them until it is told to stop. */
public final class Server {
    private static final String LAST_GOOD_CONFIG = "config";
    private static final Duration BETWEEN_CHECKS = Duration.ofSeconds(5);

    private final Vertx vertx = VertxFactory.create();
    private final HttpListeners listeners = new HttpListeners(vertx);
    private final Settings settings;
    private final DataFolder data;
    private final Supervisor supervisor;
    private final ServerServices services;
    private final ServerControl control;
    private final ServerRouters routers;

    Server(Settings settings, DataFolder data, Map<String, String> environment, Supervisor supervisor)
            throws IOException {
        this.settings = settings;
        this.data = data;
        this.supervisor = supervisor;
        Clock clock = Clock.system(ZoneId.systemDefault());
        Database database = data.openDatabase();
        String token = data.token();
        services = ServerServices.of(vertx, settings, environment, supervisor, database, listeners::origin, clock);
        control = new ServerControl(services, listeners::origin, token);
        routers = new ServerRouters(services, control, new WebCredentials(token, clock));
    }

    /**
     * Blocks until the server is stopped; the process should then exit. Sandboxes go on, and the next server adopts them.
     *
     * @return false, at once, if another server holds the data folder
     */
    public static boolean run(
            Folders folders, Map<String, String> environment, Supervisor supervisor, Consumer<ServerInfo> ready) {
        LeastVersions.gitProblem(environment).ifPresent(problem -> {
            throw Refusal.unavailable(problem.line());
        });
        try {
            Optional<DataFolder> data = DataFolder.take(folders);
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
    static Settings settings(Folders folders, Supervisor supervisor) {
        return new Settings(folders, supervisor.kept(LAST_GOOD_CONFIG, String.class));
    }

    private void serve(Consumer<ServerInfo> ready) throws IOException, InterruptedException {
        start();
        supervisor.ready();
        listeners.onSocket(socketRouter(), settings.folders().socket());
        ready.accept(control.info());
        ServerLog log = new ServerLog(settings.folders().serverLog());
        while (true) {
            supervisor.keep(LAST_GOOD_CONFIG, settings.text());
            log.rotateIfLarge();
            if (control.awaitStop(BETWEEN_CHECKS) || !data.isHeld()) {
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
        TaskServices core = services.core();
        Landings landings = services.landing().landings();
        landings.start();
        services.previews().start();
        listeners.onLoopback(routers.forLoopback(vertx), settings.current().port(), !settings.namesPort());
        services.changes().subscribe(id -> {
            core.dispatcher().wake();
            if (id.equals(ChangeFeed.QUEUE)) {
                services.notifier().wake();
                landings.wake();
            }
        });
        services.notifier().start();
        core.fleet().start();
        core.dispatcher().start();
        services.housekeeping().start(vertx);
        new SleepInhibitor(core.store(), settings, core.keyring()).start(vertx);
        new SecretExpiry(core.keyring(), core.tasks()).start();
        services.schedules().start();
        services.landing().forges().start();
    }

    Router socketRouter() {
        return routers.forSocket(vertx);
    }
}
