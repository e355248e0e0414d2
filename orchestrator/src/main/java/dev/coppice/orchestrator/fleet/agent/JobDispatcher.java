package dev.coppice.orchestrator.fleet.agent;

import dev.coppice.orchestrator.fleet.protocol.FleetMessages;
import dev.coppice.orchestrator.fleet.temporal.JobActivity;
import dev.coppice.orchestrator.fleet.temporal.JobPoller;
import dev.coppice.worker.filesystem.FileTrees;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes the jobs that Temporal brings, as far as there are slots for them, and sends heartbeats while they run. */
final class JobDispatcher implements JobActivity {
    private static final Logger LOG = LoggerFactory.getLogger(JobDispatcher.class);
    private static final Duration PULSE = Duration.ofMillis(250);

    private final OrchestratorClient client;
    private final JobRunner.Factory runners;
    private final int slots;
    private final Runnable changed;
    private final Map<String, JobRunner> jobs = new HashMap<>();
    private final Set<String> claiming = new HashSet<>();
    private final Set<String> waiting = new HashSet<>();
    private volatile boolean draining;
    private volatile boolean cutOff;

    /** {@code changed} is told whenever {@link #wantsMore} may have another answer. */
    JobDispatcher(OrchestratorClient client, JobRunner.Factory runners, int slots, Runnable changed) {
        this.client = client;
        this.runners = runners;
        this.slots = slots;
        this.changed = changed;
    }

    /** Goes on with what an earlier run of this worker left undelivered. */
    void resume(Path jobsFolder) throws IOException {
        for (Path folder : FileTrees.children(jobsFolder)) {
            Optional<FleetMessages.JobDescription> description = JobRunner.unsettled(folder);
            if (description.isPresent()) {
                start(folder.getFileName().toString(), description.get());
            }
        }
    }

    synchronized boolean wantsMore() {
        return !draining && !cutOff && jobs.size() + claiming.size() + waiting.size() < slots;
    }

    synchronized int busy() {
        return jobs.size() + claiming.size();
    }

    /** Runs {@code work} unless a job uses this folder of the worker's. None can begin to meanwhile. */
    synchronized boolean ifUnused(String workerFolder, Retry.Call<Boolean> work)
            throws IOException, InterruptedException {
        return jobs.values().stream().noneMatch(job -> job.workerFolder().equals(workerFolder)) && work.make();
    }

    void drain() {
        draining = true;
        changed.run();
    }

    synchronized void cancelAll() {
        jobs.values().forEach(JobRunner::cancel);
    }

    boolean isCutOff() {
        return cutOff;
    }

    void reconnected() {
        cutOff = false;
    }

    @Override
    public boolean take(String id, Claim claim, boolean cancelled) {
        try {
            Optional<JobRunner> job = known(id);
            if (job.isEmpty() && reserve(id, claim)) {
                job = claim(id);
            }
            if (job.isPresent()) {
                follow(job.get(), cancelled);
            }
            return job.isPresent();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private synchronized Optional<JobRunner> known(String id) {
        return Optional.ofNullable(jobs.get(id));
    }

    private boolean reserve(String id, Claim claim) throws InterruptedException {
        try {
            while (!tryReserve(id, claim)) {
                if (claim != Claim.PREFERRED || draining || JobPoller.heartbeat() != JobPoller.Pulse.GO_ON) {
                    return false;
                }
                Thread.sleep(PULSE.toMillis());
            }
            return true;
        } finally {
            synchronized (this) {
                waiting.remove(id);
            }
        }
    }

    private synchronized boolean tryReserve(String id, Claim claim) {
        boolean room = switch (claim) {
            case HOLDER -> true;
            case PREFERRED -> !draining && busy() < slots;
            case ANYONE -> wantsMore();
        };
        if (claim == Claim.PREFERRED) {
            waiting.add(id);
        }
        return room && claiming.add(id);
    }

    private Optional<JobRunner> claim(String id) throws InterruptedException {
        try {
            changed.run();
            FleetMessages.JobDescription description =
                    id.matches("\\w[\\w.-]*") ? client.claim(id).description() : null;
            return description == null ? Optional.empty() : Optional.of(start(id, description));
        } catch (IOException e) {
            LOG.warn("cannot take {}: {}", id, e.getMessage());
            cutOff = true;
            return Optional.empty();
        } finally {
            synchronized (this) {
                claiming.remove(id);
            }
            changed.run();
        }
    }

    /** An earlier turn of the same attempt can still be here if this worker was given up. It is ended first. */
    private synchronized JobRunner start(String id, FleetMessages.JobDescription description) throws IOException {
        JobRunner same = jobs.get(id);
        if (same != null) {
            return same;
        }
        JobRunner job = runners.create(id, description);
        List<JobRunner> earlier = jobs.values().stream()
                .filter(other -> other.workerFolder().equals(job.workerFolder()))
                .toList();
        jobs.put(id, job);
        claiming.remove(id);
        LOG.info("took {}", job.workerFolder());
        Runnable work = () -> {
            try {
                earlier.forEach(JobRunner::cancel);
                earlier.forEach(other -> other.over().join());
                job.run();
            } finally {
                finished(id);
                job.over().complete(true);
                changed.run();
            }
        };
        new Thread(work, "coppice-job-" + job.workerFolder()).start();
        return job;
    }

    private synchronized void finished(String id) {
        jobs.remove(id);
    }

    private static void follow(JobRunner job, boolean cancelled) throws InterruptedException {
        for (JobPoller.Pulse pulse = cancelled ? JobPoller.Pulse.CANCELLED : JobPoller.Pulse.GO_ON;
                pulse != JobPoller.Pulse.DROPPED;
                pulse = JobPoller.heartbeat()) {
            if (pulse == JobPoller.Pulse.CANCELLED) {
                job.cancel();
            }
            try {
                job.over().get(PULSE.toMillis(), TimeUnit.MILLISECONDS);
                return;
            } catch (TimeoutException | ExecutionException running) {
                LOG.trace("{} goes on", job.workerFolder());
            }
        }
    }
}
