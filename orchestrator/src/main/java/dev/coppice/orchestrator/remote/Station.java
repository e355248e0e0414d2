package dev.coppice.orchestrator.remote;

import dev.coppice.orchestrator.api.Folders;
import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.orchestrator.config.Settings;
import dev.coppice.orchestrator.config.TemporalAddress;
import dev.coppice.orchestrator.keys.Keyring;
import dev.coppice.orchestrator.temporal.Intake;
import dev.coppice.orchestrator.temporal.Queues;
import dev.coppice.orchestrator.wire.Messages;
import dev.coppice.worker.files.Trees;
import dev.coppice.worker.machine.Machine;
import dev.coppice.worker.run.Worker;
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
public final class Station {
    private static final Logger LOG = LoggerFactory.getLogger(Station.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final long BETWEEN_SWEEPS_SECONDS = 30;

    private final Plan plan;
    private final Link link;
    private final String instance;
    private final Semaphore wakeUps = new Semaphore(0);
    private volatile boolean draining;

    /** {@code temporal} is given the orchestrator's namespace. */
    public record Plan(
            URI orchestrator,
            String token,
            List<Path> credentials,
            @Nullable Path ca,
            Function<String, TemporalAddress> temporal,
            List<String> labels,
            int slots,
            String version) {}

    /** {@code instance} names this worker's data folder, for as long as that exists. */
    public Station(Plan plan, String instance) {
        this.plan = plan;
        this.instance = instance;
        this.link = new Link(plan.orchestrator(), plan.token(), instance, plan.ca());
    }

    /** Takes no more jobs; {@link #run} returns when the last is delivered. Any thread may call it. */
    public void drain() {
        draining = true;
        wakeUps.release();
    }

    /** {@code folders} are the worker's own; each orchestrator gets a part of them. */
    public void run(Vertx vertx, Folders folders, Map<String, String> environment, Consumer<String> ready)
            throws IOException, InterruptedException {
        Messages.Welcome welcome = Persistence.until(() -> draining, () -> hello("stopped"));
        Settings settings = new Settings(
                new Folders(folders.home(), folders.config(), folders.attempts().resolve(welcome.installation())));
        Keyring keyring = new Keyring(settings, environment);
        Worker worker = new Worker(vertx, Trees.createPrivate(settings.folders().attempts()), keyring::environment);
        worker.problem().ifPresent(problem -> {
            throw Refusal.unavailable(problem.line());
        });
        worker.stores().keepWarm(() -> settings.current().warmth());
        Bench bench = new Bench(link, settings, keyring, worker, welcome.name(), Machine.bootId(), plan.credentials());
        Slots slots = new Slots(bench, plan.slots(), wakeUps::release);
        slots.resume();
        Queues queues = new Queues(welcome.installation());
        List<String> pools = plan.labels().stream().map(queues::pool).toList();
        TemporalAddress address = plan.temporal().apply(welcome.namespace());
        try (Intake intake = Persistence.until(
                () -> draining,
                () -> new Intake(address, welcome.name(), pools, queues.own(instance), plan.slots(), slots))) {
            Persistence.until(() -> draining, () -> hello("ready"));
            ready.accept(welcome.name());
            keepSweeping(new Sweeper(bench, slots));
            serve(intake, slots, bench);
        }
        tell("stopped");
    }

    private void serve(Intake intake, Slots slots, Bench bench) throws InterruptedException {
        boolean toldOfDrain = false;
        while (!draining || slots.busy() > 0 || !toldOfDrain) {
            if (link.revoked().isDone()) {
                slots.cancelAll();
                draining = true;
            }
            if (draining && !toldOfDrain) {
                slots.drain();
                tell("draining");
                toldOfDrain = true;
            } else if (slots.isCutOff() && tell(draining ? "draining" : "ready")) {
                slots.reconnected();
            }
            intake.takeFromPools(slots.wantsMore()
                    && bench.worker().freeBytes()
                            >= bench.settings().current().minFreeDisk().bytes());
            wakeUps.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS);
            wakeUps.drainPermits();
        }
        if (link.revoked().isDone()) {
            throw Refusal.unavailable(link.revoked().join());
        }
    }

    private Messages.Welcome hello(String state) throws IOException, InterruptedException {
        return link.hello(new Messages.Hello(plan.version(), plan.labels(), plan.slots(), state));
    }

    private boolean tell(String state) throws InterruptedException {
        try {
            hello(state);
            return true;
        } catch (Link.Refused refused) {
            // As after an upgrade of the orchestrator. It would never get another job.
            LOG.warn(refused.getMessage());
            drain();
            return true;
        } catch (IOException e) {
            LOG.debug("cannot tell the orchestrator that this worker is {}", state, e);
            return false;
        }
    }

    private static void keepSweeping(Sweeper sweeper) {
        CompletableFuture.delayedExecutor(BETWEEN_SWEEPS_SECONDS, TimeUnit.SECONDS)
                .execute(() -> {
                    try {
                        sweeper.sweep();
                    } catch (IOException | RuntimeException e) {
                        LOG.warn("cannot reclaim disk space", e);
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                    keepSweeping(sweeper);
                });
    }
}
