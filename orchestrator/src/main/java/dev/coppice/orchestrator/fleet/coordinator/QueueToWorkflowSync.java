package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.WorkerState;
import dev.coppice.orchestrator.config.settings.ConfigLoader;
import dev.coppice.orchestrator.config.settings.FleetSettings;
import dev.coppice.orchestrator.config.settings.TemporalConnectionSettings;
import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.fleet.temporal.JobWorkflowClient;
import dev.coppice.orchestrator.fleet.temporal.TaskQueueNames;
import dev.coppice.orchestrator.queue.TaskUpdateFeed;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.task.WorkerJob;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps Temporal's workflows in step with the queue. It runs only where a fleet is configured. */
final class QueueToWorkflowSync {
    private static final Logger LOG = LoggerFactory.getLogger(QueueToWorkflowSync.class);
    private static final Duration TICK = Duration.ofSeconds(1);
    private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(3);
    /** Sent again now and then, which also mends a Temporal that has lost its data. */
    private static final Duration REPEAT = Duration.ofSeconds(30);

    private final FleetStore store;
    private final JobRouter router;
    private final RemoteScheduler scheduler;
    private final ConfigLoader userSettings;
    private final TaskUpdateFeed changes;
    private final FleetAvailability status;

    private final FleetSettings settings;
    private final WorkerRegistry registry;
    private final JobClaims jobs;
    private final RemoteCommandDispatcher commands;
    private final TaskQueueNames queues;
    private final Semaphore wakeUps = new Semaphore(0);
    private final Map<String, Sent> sent = new HashMap<>();
    private @Nullable JobWorkflowClient workflows;
    private Instant lookedAt = Instant.EPOCH;

    private record Sent(Instant at, boolean cancelled) {}

    QueueToWorkflowSync(
            FleetStore store,
            JobRouter router,
            TaskQueueNames queues,
            RemoteScheduler scheduler,
            ConfigLoader userSettings,
            TaskUpdateFeed changes,
            FleetAvailability status,
            FleetSettings settings,
            WorkerRegistry registry,
            JobClaims jobs,
            RemoteCommandDispatcher commands) {
        this.store = store;
        this.router = router;
        this.scheduler = scheduler;
        this.userSettings = userSettings;
        this.changes = changes;
        this.status = status;
        this.settings = settings;
        this.registry = registry;
        this.jobs = jobs;
        this.commands = commands;
        this.queues = queues;
    }

    FleetMessages.Welcome welcome(String name) {
        return new FleetMessages.Welcome(name, queues.installation(), address().namespace());
    }

    void wake() {
        wakeUps.release();
    }

    void loop() {
        try {
            while (true) {
                try {
                    pass(look());
                } catch (IOException | RuntimeException e) {
                    router.temporalFailed();
                    report(requireNonNullElse(e.getMessage(), e.toString()));
                    lookedAt = Instant.EPOCH;
                    Thread.sleep(TICK.toMillis());
                }
                wakeUps.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS);
                wakeUps.drainPermits();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private TemporalConnectionSettings address() {
        return settings.temporalAddress(userSettings.folders().home());
    }

    private JobWorkflowClient look() throws IOException {
        JobWorkflowClient temporal = workflows == null ? JobWorkflowClient.open(address(), queues, router) : workflows;
        workflows = temporal;
        if (lookedAt.plus(BETWEEN_LOOKS).isBefore(Instant.now())) {
            temporal.ping();
            report(null);
            registry.all().stream()
                    .filter(member -> member.state() != WorkerState.NEW && member.state() != WorkerState.STOPPED)
                    .forEach(member ->
                            temporal.lastPoll(member.instance()).ifPresent(when -> registry.polled(member, when)));
            lookedAt = Instant.now();
        }
        return temporal;
    }

    private void report(@Nullable String latest) {
        if (status.report(Optional.ofNullable(latest))) {
            LOG.warn(latest == null ? "Temporal answers again" : latest);

            changes.publish(TaskUpdateFeed.QUEUE);
        }
    }

    private void pass(JobWorkflowClient temporal) throws IOException {
        Set<String> wanted = new LinkedHashSet<>();
        scheduler.offers(userSettings.current()).forEach(attempt -> wanted.add(jobs.idOf(attempt)));
        store.read(FleetTables::open).forEach(job -> wanted.add(job.id()));
        Set<String> cancelled = store.read(FleetTables::cancelled);
        for (String id : wanted) {
            Sent before = sent.get(id);
            boolean cancel = cancelled.contains(id) || commands.isCancelled(id);
            if (before == null
                    || before.cancelled() != cancel
                    || before.at().plus(REPEAT).isBefore(Instant.now())) {
                if (cancel) {
                    temporal.cancel(id);
                } else {
                    temporal.start(id);
                }
                sent.put(id, new Sent(Instant.now(), cancel));
            }
        }
        for (String id :
                sent.keySet().stream().filter(id -> !wanted.contains(id)).toList()) {
            // The workflow of a job that a worker took ends by itself.
            if (jobs.find(id).map(WorkerJob::holder).isEmpty()) {
                temporal.withdraw(id);
            }
            sent.remove(id);
        }
    }
}
