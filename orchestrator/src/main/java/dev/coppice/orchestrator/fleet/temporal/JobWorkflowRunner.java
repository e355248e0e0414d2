package dev.coppice.orchestrator.fleet.temporal;

import io.temporal.worker.Worker;
import io.temporal.worker.WorkerOptions;
import java.io.IOException;
import java.time.Duration;

/** Runs the jobs' workflows and their routing activities in the server's process. */
final class JobWorkflowRunner {
    /** A busy machine is no deadlock. */
    private static final Duration DEADLOCK = Duration.ofSeconds(8);

    private JobWorkflowRunner() {}

    static void start(TemporalConnection connection, TaskQueueNames queues, JobRoutingActivities locator)
            throws IOException {
        Worker worker = connection
                .factory()
                .newWorker(
                        queues.workflows(),
                        WorkerOptions.newBuilder()
                                .setLocalActivityWorkerOnly(true)
                                .setMaxConcurrentWorkflowTaskExecutionSize(16)
                                .setMaxConcurrentLocalActivityExecutionSize(4)
                                .setDefaultDeadlockDetectionTimeout(DEADLOCK.toMillis())
                                .build());
        worker.registerWorkflowImplementationTypes(JobWorkflowImpl.class);
        worker.registerActivitiesImplementations(locator);
        connection.call(connection.factory()::start);
    }
}
