package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.api.WorkerState;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.TemporalConnectionSettings;
import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.orchestrator.execution.TurnLauncher;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.fleet.temporal.JobPoller;
import dev.coppice.orchestrator.fleet.temporal.TaskQueueNames;
import dev.coppice.orchestrator.install.CoppiceFolders;
import dev.coppice.orchestrator.keys.TaskSecretStore;
import dev.coppice.orchestrator.keys.UserEnvironment;
import dev.coppice.worker.machine.SandboxStartCheck;
import dev.coppice.worker.turn.AttemptStorage;
import dev.coppice.worker.turn.TurnRunner;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The process behind {@code coppice worker}. */
public final class WorkerDaemon {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerDaemon.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final long BETWEEN_SWEEPS_SECONDS = 30;

    private final Plan plan;
    private final OrchestratorClient client;
    private final String instance;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile boolean draining;

    /** {@code temporal} is given the orchestrator's namespace. */
    public record Plan(
            URI orchestrator,
            String token,
            List<Path> credentials,
            @Nullable Path ca,
            Function<String, TemporalConnectionSettings> temporal,
            List<String> labels,
            int slots,
            String version) {}

    /** {@code instance} names this worker's data folder, for as long as that exists. */
    public WorkerDaemon(Plan plan, String instance) {
        this.plan = plan;
        this.instance = instance;
        this.client = new OrchestratorClient(plan.orchestrator(), plan.token(), instance, plan.ca());
    }

    /** Takes no more jobs; {@link #run} returns when the last is delivered. Any thread may call it. */
    public void drain() {
        draining = true;
        wakeUps.release();
    }

    /** {@code folders} are the worker's own; each orchestrator gets a part of them. */
    public void run(Vertx vertx, CoppiceFolders folders, Map<String, String> environment, Consumer<String> ready)
            throws IOException, InterruptedException {
        FleetMessages.Welcome welcome = Retry.until(() -> draining, () -> hello(WorkerState.STOPPED));
        ConfigLoader settings = new ConfigLoader(new CoppiceFolders(
                folders.home(), folders.config(), folders.attempts().resolve(welcome.installation())));
        UserEnvironment user = new UserEnvironment(settings, environment);
        TurnRunner runner = TurnRunner.open(
                vertx,
                settings.folders().attempts(),
                user::variables,
                () -> settings.current().cacheLimits());
        SandboxStartCheck.problem(user.variables()).ifPresent(problem -> {
            throw Refusal.unavailable(problem.line());
        });

        JobFolders jobFolders = JobFolders.in(settings.folders());
        WorkerTurnLauncher launcher = new WorkerTurnLauncher(
                settings,
                new TaskSecretStore(settings, user),
                new TurnLauncher(settings, user, runner, plan.credentials()));
        JobDispatcher slots = new JobDispatcher(
                client,
                (id, job) -> new JobRunner(client, launcher, runner, user, jobFolders, welcome.name(), id, job),
                plan.slots(),
                wakeUps::release);
        JobMigration.run(jobFolders.jobs());
        slots.resume(jobFolders.jobs());
        TaskQueueNames queues = new TaskQueueNames(welcome.installation());
        List<String> pools = plan.labels().stream().map(queues::pool).toList();
        TemporalConnectionSettings address = plan.temporal().apply(welcome.namespace());
        try (JobPoller poller = Retry.until(
                () -> draining,
                () -> new JobPoller(address, welcome.name(), pools, queues.own(instance), plan.slots(), slots))) {
            Retry.until(() -> draining, () -> hello(WorkerState.READY));
            ready.accept(welcome.name());
            keepSweeping(new JobCleaner(settings, runner.storage(), jobFolders.jobs(), slots));
            serve(poller, slots, runner.storage(), settings);
        }
        tell(WorkerState.STOPPED);
    }

    private void serve(JobPoller poller, JobDispatcher slots, AttemptStorage storage, ConfigLoader settings)
            throws InterruptedException {
        boolean toldOfDrain = false;
        while (!draining || slots.busy() > 0 || !toldOfDrain) {
            if (client.revoked().isDone()) {
                slots.cancelAll();
                draining = true;
            }
            if (draining && !toldOfDrain) {
                slots.drain();
                tell(WorkerState.DRAINING);
                toldOfDrain = true;
            } else if (slots.isCutOff() && tell(draining ? WorkerState.DRAINING : WorkerState.READY)) {
                slots.reconnected();
            }
            poller.takeFromPools(slots.wantsMore()
                    && storage.freeBytes() >= settings.current().minFreeDisk().bytes());
            wakeUps.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS);
            wakeUps.drainPermits();
        }
        if (client.revoked().isDone()) {
            throw Refusal.unavailable(client.revoked().join());
        }
    }

    private FleetMessages.Welcome hello(WorkerState state) throws IOException, InterruptedException {
        return client.hello(new FleetMessages.Hello(plan.version(), plan.labels(), plan.slots(), state));
    }

    private boolean tell(WorkerState state) throws InterruptedException {
        try {
            hello(state);
            return true;
        } catch (OrchestratorClient.Refused refused) {
            // As after an upgrade of the orchestrator. It would never get another job.
            LOG.warn(refused.getMessage());
            drain();
            return true;
        } catch (IOException e) {
            LOG.debug("cannot tell the orchestrator that this worker is {}", state, e);
            return false;
        }
    }

    private static void keepSweeping(JobCleaner cleaner) {
        CompletableFuture.delayedExecutor(BETWEEN_SWEEPS_SECONDS, TimeUnit.SECONDS)
                .execute(() -> {
                    try {
                        cleaner.sweep();
                    } catch (IOException | RuntimeException e) {
                        LOG.warn("cannot reclaim disk space", e);
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                    keepSweeping(cleaner);
                });
    }
}
