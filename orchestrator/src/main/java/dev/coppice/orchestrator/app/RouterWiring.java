package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.SignInCode;
import dev.coppice.orchestrator.api.TaskJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.doctor.Doctor;
import dev.coppice.orchestrator.fleet.coordinator.WorkerAdminRoutes;
import dev.coppice.orchestrator.http.AccessGuard;
import dev.coppice.orchestrator.http.ApiRoutes;
import dev.coppice.orchestrator.http.ComparisonAndPatchRoutes;
import dev.coppice.orchestrator.http.HealthAndMetricsRoutes;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.orchestrator.http.LogRoutes;
import dev.coppice.orchestrator.http.NotifyRoutes;
import dev.coppice.orchestrator.http.PrometheusMetrics;
import dev.coppice.orchestrator.http.QueueRoutes;
import dev.coppice.orchestrator.http.ResultActionRoutes;
import dev.coppice.orchestrator.http.RouteGroup;
import dev.coppice.orchestrator.http.ScheduleRoutes;
import dev.coppice.orchestrator.http.ServerRoutes;
import dev.coppice.orchestrator.http.SubmissionRoutes;
import dev.coppice.orchestrator.http.TaskRoutes;
import dev.coppice.orchestrator.http.TerminalRoutes;
import dev.coppice.orchestrator.http.WebCredentials;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.pages.BoardHeaderRoutes;
import dev.coppice.orchestrator.pages.BoardPageRoutes;
import dev.coppice.orchestrator.pages.ComparePageRoutes;
import dev.coppice.orchestrator.pages.DiffPageRoutes;
import dev.coppice.orchestrator.pages.LandingPanelRoutes;
import dev.coppice.orchestrator.pages.LastLogLineReader;
import dev.coppice.orchestrator.pages.PageRoutes;
import dev.coppice.orchestrator.pages.PreviewPageRoutes;
import dev.coppice.orchestrator.pages.SchedulePageRoutes;
import dev.coppice.orchestrator.pages.ScoreboardPageRoutes;
import dev.coppice.orchestrator.pages.TaskFormRoutes;
import dev.coppice.orchestrator.pages.TaskPageRoutes;
import dev.coppice.orchestrator.queue.AttachService;
import dev.coppice.orchestrator.queue.RestrictedCallerGuard;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.review.ComparisonService;
import dev.coppice.orchestrator.review.Scoreboard;
import dev.coppice.orchestrator.schedule.ScheduleService;
import dev.coppice.orchestrator.submit.Submissions;
import io.vertx.core.Vertx;
import io.vertx.ext.web.Router;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Wires up the API and the pages. */
final class RouterWiring {
    private final FeatureWiring services;
    private final ConfigLoader settings;
    private final TaskWiring core;
    private final LandingWiring landing;
    private final WebCredentials credentials;
    private final Submissions submissions;
    private final ApiRoutes api;

    RouterWiring(
            FeatureWiring services, ServerInfoReporter reporter, ServerStopper stopper, WebCredentials credentials) {
        this.services = services;
        this.settings = services.settings();
        this.core = services.core();
        this.landing = services.landing();
        this.credentials = credentials;
        this.submissions = core.submissions().withIssues(landing.issues()::read);
        this.api = api(reporter, stopper);
    }

    /** The API alone. The socket's folder is what guards it. */
    Router forSocket(Vertx vertx) {
        Router router = Router.router(vertx);
        api.mount(router);
        return router;
    }

    Router forLoopback(Vertx vertx) {
        Router router = Router.router(vertx);
        router.route()
                .handler(new AccessGuard(credentials, () -> settings.current().origins()));
        api.mount(router);
        pages().mount(router);
        return router;
    }

    private ApiRoutes api(ServerInfoReporter reporter, ServerStopper stopper) {
        TaskQueries tasks = core.tasks();
        TaskSecretStore secretStore = core.secretStore();
        Supplier<FleetJson> fleet = core.fleet()::describe;
        Doctor doctor = new Doctor(settings, secretStore, this::outsideFindings, fleet);
        AttachService takeovers = new AttachService(
                core.store(), tasks, settings, secretStore, core.runner().storage());
        PrometheusMetrics metrics =
                new PrometheusMetrics(core.queue(), core.monitor(), settings, services.notifier(), fleet);
        RestrictedCallerGuard restricted = new RestrictedCallerGuard(
                settings, task -> landing.branches().followed(task).isPresent());
        ComparisonService comparisons = core.comparisons();
        return new ApiRoutes(List.of(
                new TerminalRoutes(takeovers, services.sandboxes()),
                new ServerRoutes(reporter::info, stopper::stop, secretStore.user(), doctor),
                new QueueRoutes(core.queue()),
                new HealthAndMetricsRoutes(core.monitor(), metrics),
                new NotifyRoutes(settings, services.notifier()),
                new SubmissionRoutes(submissions, new TaskTemplates(settings)),
                new TaskRoutes(tasks, core.controls(), restricted, this::cancel),
                new LogRoutes(tasks, core.runner().storage()),
                new ScheduleRoutes(services.schedules()),
                new ComparisonAndPatchRoutes(
                        tasks,
                        comparisons.previews(),
                        comparisons,
                        settings.folders().run()),
                new ResultActionRoutes(
                        landing.landings(),
                        landing.handover(),
                        landing.opened(),
                        landing.discarder(),
                        landing.cleanup(),
                        secretStore.user()),
                new WorkerAdminRoutes(core.fleet()),
                router -> router.post("/api/v1/sign-in-codes")
                        .handler(JsonResponses.json(201, context -> new SignInCode(credentials.newCode())))));
    }

    private PageRoutes pages() {
        TaskQueries tasks = core.tasks();
        ScheduleService schedules = services.schedules();
        ComparisonService comparisons = core.comparisons();
        BoardHeaderRoutes queue = new BoardHeaderRoutes(
                core.queue(), settings, services.notifier(), core.fleet()::describe, landing.forges()::problems);
        LastLogLineReader actions = new LastLogLineReader(tasks, core.runner().storage());
        List<RouteGroup> groups = List.of(
                new PreviewPageRoutes(services.previews()),
                queue,
                new BoardPageRoutes(tasks, core.controls(), queue, actions, landing.landings()::underWay, schedules),
                // The form comes first, or "new" would be taken for a task's id.
                new TaskFormRoutes(
                        tasks,
                        submissions,
                        schedules,
                        settings,
                        core.secretStore().user()),
                new TaskPageRoutes(tasks, core.controls(), this::cancel, settings),
                new SchedulePageRoutes(schedules),
                new ComparePageRoutes(tasks, comparisons, services.previews()::offered),
                new ScoreboardPageRoutes(new Scoreboard(tasks)),
                new DiffPageRoutes(tasks, comparisons.previews(), comparisons.diffs()),
                new LandingPanelRoutes(landing.landings()));
        return new PageRoutes(services.changes(), groups);
    }

    private List<DoctorFinding> outsideFindings() {
        return Stream.concat(Stream.of(services.notifier().finding()), landing.forges().findings().stream())
                .toList();
    }

    /** Ends what runs or lands under this id. Landings come first, since they need no room on the disk. */
    private TaskJson cancel(String id) {
        landing.landings().cancel(id);
        return core.controls().cancel(id);
    }
}
