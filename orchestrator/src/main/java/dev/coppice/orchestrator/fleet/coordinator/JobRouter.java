package dev.coppice.orchestrator.fleet.coordinator;

import static java.util.Objects.requireNonNull;

import dev.coppice.orchestrator.api.WorkerState;
import dev.coppice.orchestrator.config.settings.FleetSettings;
import dev.coppice.orchestrator.fleet.temporal.JobRoutingActivities;
import dev.coppice.orchestrator.fleet.temporal.TaskQueueNames;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.WorkerJob;
import dev.coppice.worker.spec.AmountFormat;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Tells a job's workflow which worker to ask, and gives up on a job whose worker has gone silent. Blocks. */
final class JobRouter implements JobRoutingActivities {
    private final RemoteTurnRecorder recorder;
    private final FleetSettings settings;
    private final WorkerRegistry registry;
    private final JobClaims jobs;
    private final RemoteCommandDispatcher commands;
    private final TaskQueueNames queues;
    private volatile Instant troubleAt = Instant.now();

    JobRouter(
            RemoteTurnRecorder recorder,
            FleetSettings settings,
            WorkerRegistry registry,
            JobClaims jobs,
            RemoteCommandDispatcher commands,
            TaskQueueNames queues) {
        this.recorder = recorder;
        this.settings = settings;
        this.registry = registry;
        this.jobs = jobs;
        this.commands = commands;
        this.queues = queues;
    }

    void temporalFailed() {
        troubleAt = Instant.now();
    }

    @Override
    public @Nullable Whereabouts locate(String id) {
        // In this order, since a claim turns an offer into a job.
        Optional<JobClaims.Offer> offer = jobs.offer(id);
        Optional<WorkerJob> job = jobs.find(id);
        if (job.isPresent()) {
            return job.get().standing() == WorkerJob.Standing.OPEN
                    ? whereabouts(
                            job.get().attempt(), job.get().pool(), job.get().holder())
                    : null;
        }
        return offer.map(open -> whereabouts(open.attempt().id(), open.pool(), null))
                .orElse(null);
    }

    private Whereabouts whereabouts(AttemptId attempt, String pool, WorkerJob.@Nullable Holder holder) {
        Optional<WorkerJob.Holder> last = jobs.lastHolder(attempt)
                .filter(one -> registry.find(one.name())
                        .filter(member -> member.state() == WorkerState.READY)
                        .isPresent());
        return new Whereabouts(
                queues.pool(pool),
                last.map(one -> queues.own(one.instance())).orElse(null),
                holder == null ? null : queues.own(holder.instance()),
                settings.silenceLimit().toMillis());
    }

    @Override
    public void lost(String id) {
        // Silence proves nothing while Temporal or this server was away, so the worker is then asked again.
        if (troubleAt.plus(settings.silenceLimit()).isAfter(Instant.now())) {
            return;
        }
        jobs.find(id).filter(job -> job.standing() == WorkerJob.Standing.OPEN).ifPresent(job -> {
            WorkerJob.Holder holder = requireNonNull(job.holder());
            registry.lost(holder);
            giveUp(
                    job,
                    "its worker " + holder.name() + " was not heard for "
                            + AmountFormat.duration(settings.silenceLimit()) + "; retry or reply to run it again");
        });
    }

    void giveUp(WorkerJob job, String reason) {
        if (job.isCheck()) {
            commands.close(job.id(), Optional.empty());
        } else {
            recorder.lose(job, reason);
        }
    }
}
