package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.LandingBatchJson;
import dev.coppice.orchestrator.api.ServerInfo;
import dev.coppice.orchestrator.api.SignInCode;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.settings.Settings;
import dev.coppice.orchestrator.config.tasks.Templates;
import dev.coppice.orchestrator.doctor.Doctor;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.Previews;
import dev.coppice.orchestrator.execution.ResultSandboxes;
import dev.coppice.orchestrator.forge.ForgePosts;
import dev.coppice.orchestrator.forge.ForgeWatcher;
import dev.coppice.orchestrator.forge.IssueRequests;
import dev.coppice.orchestrator.forge.ThreadServices;
import dev.coppice.orchestrator.forge.client.ForgeConnections;
import dev.coppice.orchestrator.http.AccessGuard;
import dev.coppice.orchestrator.http.ApiRoutes;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.orchestrator.http.LandingRoutes;
import dev.coppice.orchestrator.http.LogRoutes;
import dev.coppice.orchestrator.http.MonitorRoutes;
import dev.coppice.orchestrator.http.NotifyRoutes;
import dev.coppice.orchestrator.http.PrometheusMetrics;
import dev.coppice.orchestrator.http.QueueRoutes;
import dev.coppice.orchestrator.http.ReviewRoutes;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.http.ScheduleRoutes;
import dev.coppice.orchestrator.http.ServerRoutes;
import dev.coppice.orchestrator.http.SubmissionRoutes;
import dev.coppice.orchestrator.http.TaskRoutes;
import dev.coppice.orchestrator.http.TerminalRoutes;
import dev.coppice.orchestrator.http.WebCredentials;
import dev.coppice.orchestrator.install.Folders;
import dev.coppice.orchestrator.install.Supervisor;
import dev.coppice.orchestrator.install.Version;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.landing.ConflictHandover;
import dev.coppice.orchestrator.landing.Landings;
import dev.coppice.orchestrator.landing.MergeCheck;
import dev.coppice.orchestrator.landing.OpenedWorktrees;
import dev.coppice.orchestrator.landing.PullRequests;
import dev.coppice.orchestrator.landing.PushedBranches;
import dev.coppice.orchestrator.landing.ResultCleanup;
import dev.coppice.orchestrator.landing.ReviewRecorder;
import dev.coppice.orchestrator.landing.TaskRepositories;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.pages.BoardPages;
import dev.coppice.orchestrator.pages.ComparePages;
import dev.coppice.orchestrator.pages.DiffPages;
import dev.coppice.orchestrator.pages.FormPages;
import dev.coppice.orchestrator.pages.LandingPanel;
import dev.coppice.orchestrator.pages.LatestActions;
import dev.coppice.orchestrator.pages.Pages;
import dev.coppice.orchestrator.pages.PreviewPages;
import dev.coppice.orchestrator.pages.QueuePanel;
import dev.coppice.orchestrator.pages.SchedulePages;
import dev.coppice.orchestrator.pages.ScoreboardPage;
import dev.coppice.orchestrator.pages.TaskPages;
import dev.coppice.orchestrator.queue.ChangeFeed;
import dev.coppice.orchestrator.queue.RestrictedReplies;
import dev.coppice.orchestrator.queue.Takeovers;
import dev.coppice.orchestrator.queue.TaskControls;
import dev.coppice.orchestrator.queue.TaskLookup;
import dev.coppice.orchestrator.retention.DiskReclaimer;
import dev.coppice.orchestrator.retention.Housekeeping;
import dev.coppice.orchestrator.retention.MergedBranchWatcher;
import dev.coppice.orchestrator.retention.SecretExpiry;
import dev.coppice.orchestrator.retention.WorktreeRetention;
import dev.coppice.orchestrator.review.AcceptPreviews;
import dev.coppice.orchestrator.review.Comparisons;
import dev.coppice.orchestrator.review.Scoreboard;
import dev.coppice.orchestrator.schedule.Schedules;
import dev.coppice.orchestrator.scheduler.SleepInhibitor;
import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Outbox;
import dev.coppice.orchestrator.submit.Submissions;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.TaskGroup;
import dev.coppice.worker.machine.LeastVersions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Wires the server's parts together, and runs them until it is told to stop. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final String LAST_GOOD_CONFIG = "config";
    private static final Duration LONGEST_CANCEL = Duration.ofMinutes(2);

    private final Settings settings;
    private final DataFolder data;
    private final Supervisor supervisor;
    private final Vertx vertx;
    private final String token;
    private final WebCredentials credentials;
    private final TaskServices core;
    private final Housekeeping housekeeping;
    private final Notifier notifier;
    private final ChangeFeed changes = new ChangeFeed();
    private final TaskControls controls;
    private final Landings landings;
    private final Schedules schedules;
    private final Previews previews;
    private final ForgeWatcher forges;
    private final List<RouteGroup> api = new ArrayList<>();
    private final List<RouteGroup> pages = new ArrayList<>();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private volatile String url = "";

    Server(Settings settings, DataFolder data, Map<String, String> environment, Supervisor supervisor)
            throws IOException {
        this.supervisor = supervisor;
        this.settings = settings;
        this.data = data;
        Clock clock = Clock.system(ZoneId.systemDefault());
        Database database = data.openDatabase();
        token = data.token();
        credentials = new WebCredentials(token, clock);
        vertx = newVertx();
        core = TaskServices.of(vertx, settings, environment, supervisor, database, changes, clock);
        TaskLookup tasks = core.tasks();
        Keyring keyring = core.keyring();
        controls = new TaskControls(core.store(), tasks, keyring);
        DiskReclaimer disk = new DiskReclaimer(new WorktreeRetention(core.store()), core.runner());
        housekeeping = new Housekeeping(settings, core.refs(), new MergedBranchWatcher(core.store(), keyring), disk);
        notifier = newNotifier(database, clock);
        Submissions submissions =
                new Submissions(core.store(), tasks, settings, keyring, core.refs(), core.health()::problem);
        schedules = new Schedules(database, submissions, changes, clock);
        previews = addTrying();
        addServerRoutes();
        ForgeConnections connections = new ForgeConnections(vertx, settings, keyring, clock);

        TaskRepositories repositories = new TaskRepositories(keyring);
        ConflictHandover handover = new ConflictHandover(
                tasks, controls, new ReviewRecorder(core.store()), repositories, core.refs(), settings);
        PushedBranches branches = new PushedBranches(core.store(), repositories, settings);
        addTaskRoutes(submissions.withIssues(new IssueRequests(connections)::read), branches);
        landings = addLanding(addReview(), disk, handover, new PullRequests(connections, branches));
        forges = new ForgeWatcher(
                connections,
                new ThreadServices(core.store(), landings, handover, branches),
                submissions,
                new ForgePosts(new Outbox(database.jdbi()), clock),
                changes);
    }

    private void addServerRoutes() {
        Supplier<FleetJson> fleet = core.fleet()::describe;
        Doctor doctor =
                new Doctor(settings, core.keyring(), core.runner(), this::outsideFindings, core.fleet()::describe);
        api.add(new ServerRoutes(this::info, this::stop, core.keyring(), doctor));
        api.add(new QueueRoutes(core.queue()));
        api.add(new MonitorRoutes(
                core.monitor(), new PrometheusMetrics(core.queue(), core.monitor(), settings, notifier, fleet)));
        api.add(new NotifyRoutes(settings, notifier));
        QueuePanel queue = new QueuePanel(core.queue(), settings, notifier, fleet, this::forgeProblems);
        pages.add(queue);
        pages.add(new BoardPages(
                core.tasks(),
                controls,
                queue,
                new LatestActions(core.tasks(), core.runner()),
                this::landingsUnderWay,
                schedules));
    }

    private void addTaskRoutes(Submissions submissions, PushedBranches branches) {
        RestrictedReplies restricted =
                new RestrictedReplies(settings, task -> branches.followed(task).isPresent());
        api.add(new SubmissionRoutes(submissions, new Templates(settings)));
        api.add(new TaskRoutes(core.tasks(), controls, restricted, this::cancel));
        api.add(new LogRoutes(core.tasks(), core.runner()));
        api.add(new ScheduleRoutes(schedules));
        // The form comes first, or "new" would be taken for a task's id.
        pages.add(new FormPages(core.tasks(), submissions, schedules, settings, core.keyring()));
        pages.add(new TaskPages(core.tasks(), controls, this::cancel, settings));
        pages.add(new SchedulePages(schedules));
    }

    private Previews addTrying() {
        ResultSandboxes sandboxes = new ResultSandboxes(core.tasks(), settings, core.keyring());
        api.add(new TerminalRoutes(
                new Takeovers(core.store(), core.tasks(), settings, core.keyring(), core.runner()), sandboxes));
        Previews made = new Previews(vertx, sandboxes, core.runner());
        pages.add(new PreviewPages(made));
        return made;
    }

    private Comparisons addReview() {
        TaskLookup tasks = core.tasks();
        Comparisons comparisons = core.comparisons();
        AcceptPreviews pending = comparisons.previews();
        api.add(new ReviewRoutes(tasks, pending, comparisons, settings.folders().run()));
        pages.add(new ComparePages(tasks, comparisons, previews::offered));
        pages.add(new ScoreboardPage(new Scoreboard(tasks)));
        pages.add(new DiffPages(tasks, pending, comparisons.diffs()));
        return comparisons;
    }

    private Landings addLanding(
            Comparisons comparisons, DiskReclaimer disk, ConflictHandover handover, PullRequests pullRequests) {
        TaskLookup tasks = core.tasks();
        TaskRepositories repositories = handover.repositories();
        Landings made =
                new Landings(core.store(), handover, new MergeCheck(core.commands()), pullRequests, comparisons::rank);
        pages.add(new LandingPanel(made));
        OpenedWorktrees opened = new OpenedWorktrees(
                tasks, repositories, settings.folders().data().resolve("worktrees"));
        api.add(new LandingRoutes(
                made,
                handover,
                opened,
                new ResultCleanup(tasks, handover.reviews(), repositories, core.refs(), disk, opened),
                core.keyring()));
        return made;
    }

    private List<DoctorFinding> outsideFindings() {
        return Stream.concat(Stream.of(notifier.finding()), forges.findings().stream())
                .toList();
    }

    private List<String> forgeProblems() {
        return forges.problems();
    }

    private List<LandingBatchJson> landingsUnderWay() {
        return landings.underWay();
    }

    /** Ends what runs or lands under this id. Landings come first, since they need no room on the disk. */
    private TaskJson cancel(String id) {
        landings.cancel(id);
        return controls.cancel(id);
    }

    private Notifier newNotifier(Database database, Clock clock) {
        return new Notifier(
                vertx,
                new Outbox(database.jdbi()),
                () -> settings.latest().channels(),
                core.keyring()::environmentWithoutKeys,
                () -> settings.latest().linkBase(url),
                clock);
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

    static Vertx newVertx() {
        return Vertx.vertx(new VertxOptions()
                .setEventLoopPoolSize(2)
                .setUseDaemonThread(true)
                .setMaxWorkerExecuteTime(Duration.ofHours(1).toNanos())
                .setFileSystemOptions(new FileSystemOptions().setClassPathResolvingEnabled(false)));
    }

    private void serve(Consumer<ServerInfo> ready) throws IOException, InterruptedException {
        landings.start();
        previews.start();
        HttpListeners listeners = new HttpListeners(vertx);
        url = listeners.onLoopback(webRouter(), settings.current().port(), !settings.namesPort());
        changes.subscribe(id -> {
            core.dispatcher().wake();
            if (id.equals(ChangeFeed.QUEUE)) {
                notifier.wake();
                landings.wake();
            }
        });
        notifier.start();
        core.fleet().start();
        core.dispatcher().start();
        housekeeping.start(vertx);
        new SleepInhibitor(core.store(), settings, core.keyring()).start(vertx);
        new SecretExpiry(core.keyring(), core.tasks()).start();
        schedules.start();
        forges.start();
        supervisor.ready();
        listeners.onSocket(socketRouter(), settings.folders().socket());
        ready.accept(info());
        ServerLog log = new ServerLog(settings.folders().serverLog());
        boolean stopping = false;
        while (!stopping) {
            supervisor.keep(LAST_GOOD_CONFIG, settings.text());
            log.rotateIfLarge();
            stopping = stopped.await(5, TimeUnit.SECONDS) || !data.isHeld();
            core.fleet().start();
            forges.start();
        }
        listeners.close();
        notifier.close();
    }

    Router socketRouter() {
        return apiRouter(Router.router(vertx));
    }

    private Router webRouter() {
        Router router = Router.router(vertx);
        router.route()
                .handler(new AccessGuard(credentials, () -> settings.current().origins()));
        new Pages(changes, pages).mount(apiRouter(router));
        return router;
    }

    private Router apiRouter(Router router) {
        new ApiRoutes(api).mount(router);
        core.fleet().mount(router);
        router.post("/api/v1/sign-in-codes")
                .handler(JsonResponses.json(201, context -> new SignInCode(credentials.newCode())));
        return router;
    }

    /** Every command asks this first, `stop` among them, so it answers even if the database does not. */
    private ServerInfo info() {
        int running = core.dispatcher().running().size();
        List<String> missing = List.of();
        try {
            running = running().size();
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
                core.keyring().wantedVariables(),
                missing);
    }

    /** Here and on workers. */
    private Set<AttemptId> running() {
        Set<AttemptId> ids = new HashSet<>(core.dispatcher().running());
        core.tasks().attemptsIn(StateName.RUNNING).forEach(attempt -> ids.add(attempt.id()));
        return ids;
    }

    private List<String> missingVariables() {
        Map<String, String> known = core.keyring().environment();
        // Any key that is not known yet may be the one that an adopted agent waits for, or that a schedule or forge
        // will need.
        boolean adopted =
                !core.dispatcher().running().isEmpty() || core.tasks().counts().getOrDefault(TaskGroup.WAITING, 0) > 0;
        Stream<String> unknown = core.keyring()
                .secretVariables()
                .filter(name -> known.getOrDefault(name, "").isBlank());
        return adopted || schedules.any() || !settings.current().forges().isEmpty()
                ? Stream.concat(unknown, core.keyring().awaitedVariables().stream())
                        .distinct()
                        .toList()
                : List.of();
    }

    /** Blocks until what is cancelled has ended, so that its work is on its branch. */
    private void stop(boolean cancelRunning) {
        core.dispatcher().stopStarting();
        core.fleet().stopStarting();
        forges.stop();
        landings.stop();
        if (cancelRunning) {
            running().forEach(id -> controls.cancel(id.toString()));
            long deadline = System.nanoTime()
                    + settings.current().grace().plus(LONGEST_CANCEL).toNanos();
            while (!running().isEmpty() && System.nanoTime() < deadline) {
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        }
        stopped.countDown();
    }
}
