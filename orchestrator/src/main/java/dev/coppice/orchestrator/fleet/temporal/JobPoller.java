package dev.coppice.orchestrator.fleet.temporal;

import dev.coppice.orchestrator.config.settings.TemporalConnectionSettings;
import io.temporal.activity.Activity;
import io.temporal.client.ActivityCanceledException;
import io.temporal.client.ActivityCompletionException;
import io.temporal.client.ActivityCompletionFailureException;
import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A worker's side of Temporal: it polls its pools' queues and its own. */
public final class JobPoller implements AutoCloseable {
    private static final Duration BETWEEN_HEARTBEATS = Duration.ofSeconds(2);
    /** Its own queue also brings jobs that only wait, or that it has already. */
    private static final int OWN_AT_ONCE = 1000;

    private final TemporalConnection connection;
    private final List<Worker> pools = new ArrayList<>();

    /** What a heartbeat brought back. */
    public enum Pulse {
        GO_ON,
        CANCELLED,
        /** Temporal has given this call up, and will make another if the job is still wanted. */
        DROPPED
    }

    public JobPoller(
            TemporalConnectionSettings address,
            String name,
            List<String> poolQueues,
            String ownQueue,
            int slots,
            JobActivity activity)
            throws IOException {
        connection = TemporalConnection.open(address, "coppice-worker-" + name);
        poolQueues.forEach(queue -> pools.add(poller(queue, slots, activity)));
        poller(ownQueue, OWN_AT_ONCE, activity);
        try {
            connection.call(connection.factory()::start);
        } catch (IOException e) {
            connection.close();
            throw e;
        }
    }

    private Worker poller(String queue, int atOnce, JobActivity activity) {
        Worker worker = connection
                .factory()
                .newWorker(
                        queue,
                        WorkerOptions.newBuilder()
                                .setMaxConcurrentActivityExecutionSize(atOnce)
                                .setMaxConcurrentActivityTaskPollers(2)
                                .setMaxHeartbeatThrottleInterval(BETWEEN_HEARTBEATS)
                                .build());
        worker.registerActivitiesImplementations(activity);
        return worker;
    }

    /** A poll that is under way may still bring one job. */
    public void takeFromPools(boolean wanted) {
        pools.stream()
                .filter(pool -> pool.isSuspended() == wanted)
                .forEach(wanted ? Worker::resumePolling : Worker::suspendPolling);
    }

    /** For the thread of an activity. */
    public static Pulse heartbeat() {
        try {
            Activity.getExecutionContext().heartbeat(null);
            return Pulse.GO_ON;
        } catch (ActivityCanceledException e) {
            return Pulse.CANCELLED;
        } catch (ActivityCompletionFailureException unreachable) {
            return Pulse.GO_ON;
        } catch (ActivityCompletionException e) {
            return Pulse.DROPPED;
        }
    }

    @Override
    public void close() {
        connection.close();
    }
}
