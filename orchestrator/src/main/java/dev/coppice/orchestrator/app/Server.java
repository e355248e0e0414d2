package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.AttemptJson;
import dev.coppice.orchestrator.api.Folders;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.SignInCode;
import dev.coppice.orchestrator.api.Version;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.dispatch.Disk;
import dev.coppice.orchestrator.dispatch.Dispatcher;
import dev.coppice.orchestrator.dispatch.Housekeeping;
import dev.coppice.orchestrator.dispatch.OwnChanges;
import dev.coppice.orchestrator.dispatch.SandboxHealth;
import dev.coppice.orchestrator.dispatch.SleepInhibitor;
import dev.coppice.orchestrator.dispatch.Verifier;
import dev.coppice.orchestrator.doctor.Doctor;
import dev.coppice.orchestrator.fleet.Fleet;
import dev.coppice.orchestrator.http.Access;
import dev.coppice.orchestrator.http.ApiRoutes;
import dev.coppice.orchestrator.http.Credentials;
import dev.coppice.orchestrator.http.Replies;
import dev.coppice.orchestrator.http.Services;
import dev.coppice.orchestrator.improve.Judge;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.landing.Cleanup;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.landing.OpenedWorktrees;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.pages.Pages;
import dev.coppice.orchestrator.queue.Changes;
import dev.coppice.orchestrator.queue.Claims;
import dev.coppice.orchestrator.queue.Controls;
import dev.coppice.orchestrator.queue.Gate;
import dev.coppice.orchestrator.queue.Ledger;
import dev.coppice.orchestrator.queue.LoopBook;
import dev.coppice.orchestrator.queue.RemoteBook;
import dev.coppice.orchestrator.queue.Retention;
import dev.coppice.orchestrator.queue.ReviewBook;
import dev.coppice.orchestrator.queue.Reviews;
import dev.coppice.orchestrator.queue.Submissions;
import dev.coppice.orchestrator.queue.TaskRefs;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.queue.Vitals;
import dev.coppice.orchestrator.review.Comparisons;
import dev.coppice.orchestrator.review.PendingChanges;
import dev.coppice.orchestrator.schedule.Schedules;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Outbox;
import dev.coppice.orchestrator.task.Group;
import dev.coppice.orchestrator.task.State;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.run.Worker;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the server's parts together, and runs them until it is told to stop. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final Duration LONGEST_CANCEL = Duration.ofMinutes(2);

    private final Settings settings;
    private final DataFolder data;
    private final Vertx vertx;
    private final String token;
    private final Credentials credentials;
    private final Keyring keyring;
    private final Tasks tasks;
    private final Controls controls;
    private final Dispatcher dispatcher;
    private final Housekeeping housekeeping;
    private final SleepInhibitor inhibitor;
    private final Notifier notifier;
    private final Fleet fleet;
    private final Services services;
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile String url = "";

    Server(Settings settings, DataFolder data, Map<String, String> environment) throws IOException {
        this.settings = settings;
        this.data = data;
        Clock clock = Clock.system(ZoneId.systemDefault());
        Database database = data.openDatabase();
        token = data.token();
        credentials = new Credentials(token, clock);
        vertx = newVertx();
        keyring = new Keyring(settings, environment);
        Changes changes = new Changes();
        Ledger ledger = new Ledger(database, changes, clock);
        Gate gate = new Gate();
        tasks = new Tasks(ledger, gate);
        Worker worker = new Worker(vertx, settings.folders().attempts(), keyring::environment);
        worker.stores().keepWarm(() -> settings.current().warmth());
        controls = new Controls(ledger, tasks, keyring, gate, settings, worker.stores()::stock);
        Claims claims = new Claims(ledger, gate, Machine.bootId());
        ReviewBook reviews = new ReviewBook(ledger);
        TaskRefs refs = new TaskRefs(ledger, keyring);
        OwnChanges ownChanges = new OwnChanges(reviews, keyring);
        fleet = new Fleet(
                vertx,
                new Fleet.Parts(
                        new RemoteBook(ledger, gate),
                        tasks,
                        changes,
                        settings,
                        keyring,
                        worker,
                        refs,
                        ownChanges,
                        Version.current()));
        gate.explainPoolsWith(fleet::troubleOf);
        SandboxHealth health = new SandboxHealth(worker, keyring);
        Dispatcher.Parts parts =
                new Dispatcher.Parts(claims, tasks, settings, keyring, worker, refs, ownChanges, fleet);
        dispatcher = new Dispatcher(parts, health, new Judge(parts, new LoopBook(ledger)));
        Disk disk = new Disk(new Retention(ledger), worker);
        housekeeping = new Housekeeping(parts, new Reviews(ledger, keyring), disk);
        Landings.Parts landing =
                new Landings.Parts(tasks, reviews, controls, settings, keyring, refs, new Verifier(parts));
        OpenedWorktrees opened = new OpenedWorktrees(landing);
        inhibitor = new SleepInhibitor(parts);
        notifier = newNotifier(database, clock);
        Submissions submissions = new Submissions(ledger, tasks, settings, keyring, refs, health::problem);
        PendingChanges pending = new PendingChanges(keyring::environment, tasks::lineage);
        Comparisons comparisons = new Comparisons(keyring::environment, tasks::unreviewed, pending);
        services = new Services(
                tasks,
                submissions,
                controls,
                new Vitals(ledger, settings),
                changes,
                settings,
                keyring,
                new Doctor(settings, keyring, worker, notifier::finding, fleet::describe),
                notifier,
                comparisons,
                pending,
                new Schedules(database, submissions, changes, clock),
                new Landings(landing, task -> comparisons.best(task).map(AttemptJson::id)),
                opened,
                new Cleanup(landing, disk, opened),
                fleet::describe,
                worker::log,
                this::info,
                this::stop);
        keyring.onArrival(claims::keysArrived);
        claims.keysArrived(environment.keySet());
    }

    private Notifier newNotifier(Database database, Clock clock) {
        return new Notifier(
                vertx,
                new Outbox(database.jdbi()),
                () -> settings.latest().channels(),
                keyring::environmentWithoutKeys,
                () -> settings.latest().linkBase(url),
                clock);
    }

    /**
     * Blocks until the server is stopped; the process should then exit. Sandboxes go on, and the next server adopts them.
     *
     * @return false, at once, if another server holds the data folder
     */
    public static boolean run(Folders folders, Map<String, String> environment, Consumer<ServerInfo> ready) {
        try {
            Optional<DataFolder> data = DataFolder.take(folders);
            if (data.isEmpty()) {
                return false;
            }
            try {
                new Server(new Settings(folders), data.get(), environment).serve(ready);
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

    static Vertx newVertx() {
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(2)
                .setUseDaemonThread(true)
                .setMaxWorkerExecuteTime(Duration.ofHours(1).toNanos())
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    }

    private void serve(Consumer<ServerInfo> ready) throws IOException, InterruptedException {
        services.landings().start();
        Listeners listeners = new Listeners(vertx);
        url = listeners.onLoopback(webRouter(), settings.current().port(), !settings.namesPort());
        services.changes().subscribe(id -> {
            dispatcher.wake();
            if (id.equals(Changes.QUEUE)) {
                notifier.wake();
                services.landings().wake();
            }
        });
        notifier.start();
        fleet.start();
        dispatcher.start();
        housekeeping.start(vertx);
        inhibitor.start(vertx);
        services.schedules().start();
        listeners.onSocket(socketRouter(), settings.folders().socket());
        ready.accept(info());
        ServerLog log = new ServerLog(settings.folders().serverLog());
        boolean stopping = false;
        while (!stopping) {
            log.rotateIfLarge();
            stopping = stopped.await(5, TimeUnit.SECONDS) || !data.isHeld();
            fleet.start();
        }
        listeners.close();
        notifier.close();
    }

    Router socketRouter() {
        return apiRouter(Router.router(vertx));
    }

    private Router webRouter() {
        Router router = Router.router(vertx);
        router.route().handler(new Access(credentials, () -> settings.current().origins()));
        Pages.mount(apiRouter(router), services);
        return router;
    }

    private Router apiRouter(Router router) {
        ApiRoutes.mount(router, services);
        fleet.mount(router);
        router.post("/api/v1/sign-in-codes")
                .handler(Replies.json(201, context -> new SignInCode(credentials.newCode())));
        return router;
    }

    /** Every command asks this first, `stop` among them, so it answers even if the database does not. */
    private ServerInfo info() {
        int running = dispatcher.running();
        List<String> missing = List.of();
        try {
            running = tasks.attemptsIn(State.RUNNING).size();
            missing = missingVariables();
        } catch (Refusal fault) {
            LOG.warn(fault.getMessage());
        }
        return new ServerInfo(
                Version.current(),
                ProcessHandle.current().pid(),
                url,
                token,
                running,
                keyring.wantedVariables(),
                missing);
    }

    private List<String> missingVariables() {
        Map<String, String> known = keyring.environment();
        // Any key that is not known yet may be the one that an adopted agent waits for, or that a schedule will need.
        boolean adopted = dispatcher.running() > 0 || tasks.counts().getOrDefault(Group.WAITING, 0) > 0;
        return adopted || services.schedules().any()
                ? keyring.secretVariables()
                        .filter(name -> known.getOrDefault(name, "").isBlank())
                        .toList()
                : List.of();
    }

    /** Blocks until what is cancelled has ended, so that its work is on its branch. */
    private void stop(boolean cancelRunning) {
        dispatcher.stopStarting();
        fleet.stopStarting();
        services.landings().cancelAll();
        if (cancelRunning) {
            tasks.attemptsIn(State.RUNNING)
                    .forEach(attempt -> controls.cancel(attempt.id().toString()));
            dispatcher.awaitIdle(settings.current().grace().plus(LONGEST_CANCEL));
        }
        stopped.countDown();
    }
}
