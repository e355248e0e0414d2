package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.DoctorFinding;
import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.SignInCode;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.tasks.TaskTemplates;
import dev.coppice.orchestrator.doctor.Doctor;
import dev.coppice.orchestrator.execution.ShellAndPreviewAssignments;
import dev.coppice.orchestrator.fleet.coordinator.WorkerAdminRoutes;
import dev.coppice.orchestrator.forge.ForgeWatcher;
import dev.coppice.orchestrator.http.ApiRoutes;
import dev.coppice.orchestrator.http.ComparisonAndPatchRoutes;
import dev.coppice.orchestrator.http.HealthAndMetricsRoutes;
import dev.coppice.orchestrator.http.JsonResponses;
import dev.coppice.orchestrator.http.LogRoutes;
import dev.coppice.orchestrator.http.NotifyRoutes;
import dev.coppice.orchestrator.http.PrometheusMetrics;
import dev.coppice.orchestrator.http.QueueRoutes;
import dev.coppice.orchestrator.http.RestrictedCallerGuard;
import dev.coppice.orchestrator.http.ResultActionRoutes;
import dev.coppice.orchestrator.http.ScheduleRoutes;
import dev.coppice.orchestrator.http.ServerRoutes;
import dev.coppice.orchestrator.http.SubmissionRoutes;
import dev.coppice.orchestrator.http.TaskRoutes;
import dev.coppice.orchestrator.http.TerminalRoutes;
import dev.coppice.orchestrator.http.WebCredentials;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.notify.Notifier;
import dev.coppice.orchestrator.queue.AttachService;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.review.AttemptComparisonService;
import dev.coppice.orchestrator.schedule.ScheduleService;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Wires up the routes of the HTTP API. */
final class ApiWiring {
    private ApiWiring() {}

    static ApiRoutes routes(
            ConfigLoader settings,
            TaskWiring core,
            LandingWiring landing,
            Notifier notifier,
            ScheduleService schedules,
            ShellAndPreviewAssignments sandboxes,
            ServerInfoReporter reporter,
            ServerStopper stopper,
            WebCredentials credentials) {
        TaskQueries tasks = core.tasks();
        TaskSecretStore secretStore = core.secretStore();
        Supplier<FleetJson> fleet = core.fleet()::describe;
        Doctor doctor = new Doctor(
                settings, core.user(), secretStore, () -> outsideFindings(notifier, landing.forges()), fleet);
        AttachService takeovers = new AttachService(
                core.store(), tasks, settings, secretStore, core.runner().storage());
        PrometheusMetrics metrics = new PrometheusMetrics(core.queue(), core.monitor(), settings, notifier, fleet);
        RestrictedCallerGuard restricted = new RestrictedCallerGuard(
                settings, task -> landing.branches().followed(task).isPresent());
        AttemptComparisonService comparisons = core.comparisons();
        return new ApiRoutes(List.of(
                new TerminalRoutes(takeovers, sandboxes),
                new ServerRoutes(reporter::info, stopper::stop, core.user(), doctor),
                new QueueRoutes(core.queue()),
                new HealthAndMetricsRoutes(core.monitor(), metrics),
                new NotifyRoutes(settings, notifier),
                new SubmissionRoutes(landing.submissions(), new TaskTemplates(settings)),
                new TaskRoutes(tasks, core.controls(), restricted, id -> landing.cancel(id, core.controls())),
                new LogRoutes(tasks, core.runner().storage()),
                new ScheduleRoutes(schedules),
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
                        core.user()),
                new WorkerAdminRoutes(core.fleet()),
                router -> router.post("/api/v1/sign-in-codes")
                        .handler(JsonResponses.json(201, context -> new SignInCode(credentials.newCode())))));
    }

    private static List<DoctorFinding> outsideFindings(Notifier notifier, ForgeWatcher forges) {
        return Stream.concat(Stream.of(notifier.finding()), forges.findings().stream())
                .toList();
    }
}
