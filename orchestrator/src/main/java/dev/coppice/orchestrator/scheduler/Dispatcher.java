package dev.coppice.orchestrator.scheduler;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.worker.spec.SandboxProblem;
import dev.coppice.worker.threads.DaemonThreads;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a thread to what the scheduler claims and to what an earlier server left running, and passes on stop requests. */
public final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration STORE_RETRY = Duration.ofSeconds(5);

    private final Scheduler scheduler;
    private final ConfigLoader settings;
    private final Supplier<Optional<SandboxProblem>> sandboxProblem;
    private final Map<WorkQueue, WorkRunner> runners;
    private final Map<AttemptId, AtomicReference<Optional<String>>> stopReasons = new ConcurrentHashMap<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private final Thread thread = DaemonThreads.named("coppice-dispatch").newThread(this::loop);
    private volatile boolean starting = true;

    public Dispatcher(
            Scheduler scheduler,
            ConfigLoader settings,
            Supplier<Optional<SandboxProblem>> sandboxProblem,
            Map<WorkQueue, WorkRunner> runners) {
        this.scheduler = scheduler;
        this.settings = settings;
        this.sandboxProblem = sandboxProblem;
        this.runners = runners;
    }

    public void start() {
        scheduler.running().forEach(this::launch);
        thread.start();
    }

    /** A pass claims all that it can, so its own changes call for no other. */
    public void wake() {
        if (!thread.equals(Thread.currentThread())) {
            wakeUps.release();
        }
    }

    /** Starts nothing more. What runs goes on, under this server or the next. */
    public synchronized void stopStarting() {
        starting = false;
    }

    /** What has a thread here. Does not block. */
    public Set<AttemptId> running() {
        return Set.copyOf(stopReasons.keySet());
    }

    private void loop() {
        try {
            while (true) {
                try {
                    pass();
                } catch (RuntimeException e) {
                    LOG.error("cannot read the queue", e);
                }
                wakeUps.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS);
                wakeUps.drainPermits();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void pass() {
        scheduler
                .stopReasons()
                .forEach((id, reason) ->
                        Optional.ofNullable(stopReasons.get(id)).ifPresent(signal -> signal.set(Optional.of(reason))));
        if (starting) {
            boolean anyQueued = scheduler.refresh();
            scheduler
                    .claim(
                            anyQueued ? settings.latest() : settings.current(),
                            anyQueued ? sandboxProblem.get().map(SandboxProblem::line) : Optional.empty())
                    .forEach(this::launch);
        }
    }

    private void launch(Scheduler.Claim claim) {
        AtomicReference<Optional<String>> stopReason = new AtomicReference<>(Optional.empty());
        stopReasons.put(claim.id(), stopReason);
        DaemonThreads.start("coppice-attempt-" + claim.id(), () -> {
            try {
                store(claim.id(), requireNonNull(runners.get(claim.queue())).run(claim.id(), stopReason::get));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                stopReasons.remove(claim.id(), stopReason);
            }
        });
    }

    /** The work has run and must not be lost, as when the disk is full just now. */
    private static void store(AttemptId id, Runnable outcome) throws InterruptedException {
        while (true) {
            try {
                outcome.run();
                return;
            } catch (RuntimeException e) {
                LOG.error("cannot store the state of attempt {}", id, e);
                Thread.sleep(STORE_RETRY.toMillis());
            }
        }
    }
}
