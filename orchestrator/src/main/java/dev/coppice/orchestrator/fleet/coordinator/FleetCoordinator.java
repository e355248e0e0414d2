package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.FleetSettings;
import dev.coppice.orchestrator.config.value.HostPortAddress;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.Assignment;
import dev.coppice.orchestrator.execution.RemoteCommandRunner;
import dev.coppice.orchestrator.fleet.temporal.TaskQueueNames;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.TurnObserver;
import dev.coppice.worker.spec.TurnResult;
import dev.coppice.worker.threads.DaemonThreads;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's side of its workers: starts their listener and the offers, and enrols and revokes them. Until config.yaml has a {@code fleet}, nothing here runs and no class of Temporal is loaded. */
public final class FleetCoordinator implements RemoteCommandRunner {
    private static final Logger LOG = LoggerFactory.getLogger(FleetCoordinator.class);

    private final Vertx vertx;
    private final ConfigLoader userSettings;
    private final TaskUpdateFeed changes;
    private final FleetStore store;
    private final RemoteTurnRecorder recorder;
    private final RemoteScheduler scheduler;
    private final WorkerRegistry registry;
    private final FleetAvailability status;
    private final JobClaims jobs;
    private final RemoteCommandDispatcher commands;
    private final WorkerRoutes routes;
    private volatile @Nullable Running running;

    private record Running(String url, JobRouter jobRouter) {}

    public FleetCoordinator(
            Vertx vertx,
            ConfigLoader userSettings,
            TaskUpdateFeed changes,
            FleetStore store,
            RemoteTurnRecorder recorder,
            RemoteScheduler scheduler,
            WorkerRegistry registry,
            FleetAvailability status,
            JobClaims jobs,
            RemoteCommandDispatcher commands,
            WorkerRoutes routes) {
        this.vertx = vertx;
        this.userSettings = userSettings;
        this.changes = changes;
        this.store = store;
        this.recorder = recorder;
        this.scheduler = scheduler;
        this.registry = registry;
        this.status = status;
        this.jobs = jobs;
        this.commands = commands;
        this.routes = routes;
    }

    /** Starts, if it is configured and has not yet. Blocks. */
    public synchronized void start() {
        FleetSettings settings = userSettings.latest().fleet();
        if (running != null || settings == null) {
            return;
        }
        TaskQueueNames queues = new TaskQueueNames(store.constant("fleet-id").substring(0, 12));
        JobRouter jobRouter = new JobRouter(recorder, settings, registry, jobs, commands, queues);
        QueueToWorkflowSync sync = new QueueToWorkflowSync(
                store, jobRouter, queues, scheduler, userSettings, changes, status, settings, registry, jobs, commands);
        try {
            running = new Running(listen(settings, routes.router(vertx, sync::welcome)), jobRouter);
            status.report(Optional.empty());
        } catch (RuntimeException e) {
            String trouble = "cannot listen for workers on " + settings.listenAddress() + " ("
                    + requireNonNullElse(e.getCause(), e).getMessage() + "); correct `fleet` in config.yaml";
            LOG.debug(trouble, e);
            status.report(Optional.of(trouble));
            return;
        }
        changes.subscribe(id -> sync.wake());
        DaemonThreads.start("coppice-fleet", sync::loop);
    }

    private String listen(FleetSettings settings, Router router) {
        Path home = userSettings.folders().home();
        HttpServerOptions options = new HttpServerOptions()
                .setHttp2ClearTextEnabled(false)
                .setIdleTimeout(30)
                .setIdleTimeoutUnit(TimeUnit.MINUTES);
        if (settings.cert() != null) {
            options.setSsl(true)
                    .setKeyCertOptions(new PemKeyCertOptions()
                            .setCertPath(String.valueOf(FleetSettings.file(home, settings.cert())))
                            .setKeyPath(String.valueOf(FleetSettings.file(home, settings.key()))));
        }
        HostPortAddress address = settings.listenAddress();
        int port = vertx.createHttpServer(options)
                .requestHandler(router)
                .listen(address.port(), address.host().replaceAll("[\\[\\]]", ""))
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        return (options.isSsl() ? "https://" : "http://") + address.host() + ":" + port;
    }

    /** Workers get nothing more. What they have goes on. Blocks. */
    public void stopStarting() {
        scheduler.stopOffering();
    }

    public FleetJson describe() {
        start();
        boolean configured = userSettings.current().fleet() != null;
        Map<String, Long> load = store.read(FleetTables::open).stream()
                .flatMap(job -> Stream.ofNullable(job.holder()))
                .collect(Collectors.groupingBy(WorkerJob.Holder::name, Collectors.counting()));
        Map<String, Integer> unplaced = new TreeMap<>(scheduler.queuedByPool());
        unplaced.keySet().removeIf(registry::serves);
        Running now = running;
        return new FleetJson(
                configured,
                now == null ? null : now.url(),
                configured || !unplaced.isEmpty() ? status.problem().orElse(null) : null,
                registry.all().stream()
                        .map(member -> new FleetJson.Worker(
                                member.name(),
                                registry.stateOf(member),
                                member.labels(),
                                member.slots(),
                                load.getOrDefault(member.name(), 0L).intValue()))
                        .toList(),
                unplaced);
    }

    FleetJson.Enrolment enrol(String name) {
        start();
        if (userSettings.current().fleet() == null) {
            throw Refusal.badInput(FleetAvailability.NOT_CONFIGURED);
        }
        return new FleetJson.Enrolment(name, registry.enrol(name));
    }

    /** What the worker has ends as interrupted at once, even if the fleet has been taken out of config.yaml. */
    FleetJson revoke(String name) {
        registry.revoke(name);
        Running now = running;
        String reason = "the token of its worker " + name + " was revoked";
        for (WorkerJob job : store.read(FleetTables::open)) {
            if (job.holder() == null || !job.holder().name().equals(name)) {
                continue;
            }
            if (now != null) {
                now.jobRouter().giveUp(job, reason);
            } else if (!job.isCheck()) {
                recorder.lose(job, reason);
            }
        }
        return describe();
    }

    @Override
    public TurnResult run(Assignment assignment, boolean waitForWorker, TurnObserver observer)
            throws IOException, InterruptedException {
        start();
        if (running == null) {
            throw Refusal.unavailable(status.problem().orElse(FleetAvailability.NOT_CONFIGURED));
        }
        return commands.run(assignment, waitForWorker, observer);
    }
}
