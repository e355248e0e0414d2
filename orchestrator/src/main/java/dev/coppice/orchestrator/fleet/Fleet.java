package dev.coppice.orchestrator.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.FleetJson;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.Endpoint;
import dev.coppice.orchestrator.config.FleetSettings;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.dispatch.Assignment;
import dev.coppice.orchestrator.dispatch.OwnChanges;
import dev.coppice.orchestrator.dispatch.RemoteChecks;
import dev.coppice.orchestrator.http.Replies;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.queue.Changes;
import dev.coppice.orchestrator.queue.RemoteBook;
import dev.coppice.orchestrator.queue.TaskRefs;
import dev.coppice.orchestrator.queue.Tasks;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.task.Job;
import dev.coppice.worker.files.Daemons;
import dev.coppice.worker.run.Worker;
import dev.coppice.worker.spec.AttemptResult;
import dev.coppice.worker.spec.TurnObserver;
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

/** The orchestrator's workers. Until config.yaml has a {@code fleet}, nothing here runs and no class of Temporal is loaded. */
public final class Fleet implements RemoteChecks {
    private static final Logger LOG = LoggerFactory.getLogger(Fleet.class);
    private static final String NONE = "config.yaml has no `fleet`; docs/fleet.md says how to set one up";

    private final Vertx vertx;
    private final Parts parts;
    private final Roster roster;
    private volatile @Nullable Running running;
    private volatile String trouble = NONE;

    /** What the fleet works with. */
    public record Parts(
            RemoteBook book,
            Tasks tasks,
            Changes changes,
            Settings settings,
            Keyring keyring,
            Worker worker,
            TaskRefs refs,
            OwnChanges ownChanges,
            String version) {}

    private record Running(String url, Coordinator coordinator, Checks checks) {}

    public Fleet(Vertx vertx, Parts parts) {
        this.vertx = vertx;
        this.parts = parts;
        this.roster = new Roster(parts.book());
    }

    /** Starts, if it is configured and has not yet. Blocks. */
    public synchronized void start() {
        FleetSettings settings = parts.settings().latest().fleet();
        if (running != null || settings == null) {
            return;
        }
        Jobs jobs = new Jobs(parts, roster);
        Checks checks = new Checks(parts, jobs, roster);
        Coordinator coordinator = new Coordinator(parts, settings, roster, jobs, checks);
        Inbox inbox = new Inbox(parts.settings().folders().attempts().resolve("inbox"));
        Reports reports = new Reports(parts, jobs, checks, inbox);
        WorkerRoutes routes = new WorkerRoutes(roster, jobs, reports, inbox, (holder, hello) -> {
            if (!parts.version().equals(hello.version())) {
                throw Refusal.badInput(
                        "the orchestrator is Coppice " + parts.version() + "; install the same version on this worker");
            }
            roster.greet(holder, hello);
            return coordinator.welcome(holder.name());
        });
        try {
            running = new Running(listen(settings, routes), coordinator, checks);
        } catch (RuntimeException e) {
            trouble = "cannot listen for workers on " + settings.door() + " ("
                    + requireNonNullElse(e.getCause(), e).getMessage() + "); correct `fleet` in config.yaml";
            LOG.debug(trouble, e);
            return;
        }
        parts.changes().subscribe(id -> coordinator.wake());
        Daemons.start("coppice-fleet", coordinator::loop);
    }

    private String listen(FleetSettings settings, WorkerRoutes routes) {
        Path home = parts.settings().folders().home();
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
        Endpoint door = settings.door();
        int port = vertx.createHttpServer(options)
                .requestHandler(routes.router(vertx))
                .listen(door.port(), door.host().replaceAll("[\\[\\]]", ""))
                .toCompletionStage()
                .toCompletableFuture()
                .join()
                .actualPort();
        return (options.isSsl() ? "https://" : "http://") + door.host() + ":" + port;
    }

    /** Workers get nothing more. What they have goes on. Blocks. */
    public void stopStarting() {
        parts.book().stopOffering();
    }

    private Optional<String> problem() {
        Running now = running;
        return now == null ? Optional.of(trouble) : now.coordinator().problem();
    }

    /** Why a pool takes nothing. Does not block. */
    public Optional<String> troubleOf(String label) {
        return problem()
                .or(() -> roster.serves(label)
                        ? Optional.empty()
                        : Optional.of("no worker with the label " + label
                                + " is ready; start one with `coppice worker --label " + label + "`"));
    }

    public FleetJson describe() {
        start();
        boolean configured = parts.settings().current().fleet() != null;
        Map<String, Long> load = parts.book().read(FleetTables::open).stream()
                .flatMap(job -> Stream.ofNullable(job.holder()))
                .collect(Collectors.groupingBy(Job.Holder::name, Collectors.counting()));
        Map<String, Integer> unplaced = new TreeMap<>(parts.book().queuedByPool());
        unplaced.keySet().removeIf(roster::serves);
        Running now = running;
        return new FleetJson(
                configured,
                now == null ? null : now.url(),
                configured || !unplaced.isEmpty() ? problem().orElse(null) : null,
                roster.all().stream()
                        .map(member -> new FleetJson.Worker(
                                member.name(),
                                roster.stateOf(member),
                                member.labels(),
                                member.slots(),
                                load.getOrDefault(member.name(), 0L).intValue()))
                        .toList(),
                unplaced);
    }

    public FleetJson.Enrolment enrol(String name) {
        start();
        if (parts.settings().current().fleet() == null) {
            throw Refusal.badInput(NONE);
        }
        return new FleetJson.Enrolment(name, roster.enrol(name));
    }

    /** What the worker has ends as interrupted at once, even if the fleet has been taken out of config.yaml. */
    public FleetJson revoke(String name) {
        roster.revoke(name);
        Running now = running;
        String reason = "the token of its worker " + name + " was revoked";
        for (Job job : parts.book().read(FleetTables::open)) {
            if (job.holder() == null || !job.holder().name().equals(name)) {
                continue;
            }
            if (now != null) {
                now.coordinator().giveUp(job, reason);
            } else if (!job.isCheck()) {
                parts.book().lose(job, reason);
            }
        }
        return describe();
    }

    @Override
    public AttemptResult run(Assignment assignment, boolean patient, TurnObserver observer)
            throws IOException, InterruptedException {
        start();
        Running now = running;
        if (now == null) {
            throw Refusal.unavailable(trouble);
        }
        return now.checks().run(assignment, patient, observer);
    }

    public void mount(Router router) {
        router.get("/api/v1/workers").handler(Replies.json(200, context -> describe()));
        router.post("/api/v1/workers")
                .handler(Replies.json(
                        201,
                        context -> enrol(requireNonNullElse(
                                Replies.body(context, FleetJson.Enrolment.class).name(), ""))));
        router.delete("/api/v1/workers/:name").handler(Replies.json(200, context -> revoke(context.pathParam("name"))));
    }
}
