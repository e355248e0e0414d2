package dev.coppice.orchestrator.fleet.temporal;

import dev.coppice.orchestrator.config.settings.TemporalConnectionSettings;
import io.grpc.StatusRuntimeException;
import io.temporal.api.enums.v1.TaskQueueType;
import io.temporal.api.enums.v1.WorkflowIdConflictPolicy;
import io.temporal.api.taskqueue.v1.TaskQueue;
import io.temporal.api.workflowservice.v1.DescribeTaskQueueRequest;
import io.temporal.client.WorkflowExecutionAlreadyStarted;
import io.temporal.client.WorkflowNotFoundException;
import io.temporal.client.WorkflowOptions;
import io.temporal.client.WorkflowStub;
import java.io.IOException;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's calls to Temporal, which start, cancel and withdraw a job's workflow. Every call blocks. */
public final class JobWorkflowClient {
    private static final Logger LOG = LoggerFactory.getLogger(JobWorkflowClient.class);

    private final TemporalConnection connection;
    private final TaskQueueNames queues;

    private JobWorkflowClient(TemporalConnection connection, TaskQueueNames queues) {
        this.connection = connection;
        this.queues = queues;
    }

    public static JobWorkflowClient open(
            TemporalConnectionSettings address, TaskQueueNames queues, JobRoutingActivities locator)
            throws IOException {
        TemporalConnection connection = TemporalConnection.open(address, "coppice-orchestrator");
        try {
            JobWorkflowRunner.start(connection, queues, locator);
        } catch (IOException e) {
            connection.close();
            throw e;
        }
        return new JobWorkflowClient(connection, queues);
    }

    public void ping() throws IOException {
        connection.ping();
    }

    /** Harmless for a job that has a workflow. */
    public void start(String job) throws IOException {
        connection.call(() -> {
            try {
                stub(job).start(job);
            } catch (WorkflowExecutionAlreadyStarted e) {
                LOG.debug("{} has its workflow", job, e);
            }
        });
    }

    public void cancel(String job) throws IOException {
        connection.call(() -> stub(job).signalWithStart("cancel", new Object[0], new Object[] {job}));
    }

    public void withdraw(String job) throws IOException {
        connection.call(() -> {
            try {
                connection.client().newUntypedWorkflowStub(workflowId(job)).terminate("no longer on offer");
            } catch (WorkflowNotFoundException e) {
                LOG.debug("{} has ended by itself", job, e);
            }
        });
    }

    /** When a worker last asked Temporal for work. */
    public Optional<Instant> lastPoll(String instance) {
        try {
            return connection
                    .service()
                    .describeTaskQueue(DescribeTaskQueueRequest.newBuilder()
                            .setNamespace(connection.address().namespace())
                            .setTaskQueue(TaskQueue.newBuilder().setName(queues.own(instance)))
                            .setTaskQueueType(TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY)
                            .build())
                    .getPollersList()
                    .stream()
                    .map(poller ->
                            Instant.ofEpochSecond(poller.getLastAccessTime().getSeconds()))
                    .max(Comparator.naturalOrder());
        } catch (StatusRuntimeException e) {
            LOG.debug("cannot list the pollers of {}", instance, e);
            return Optional.empty();
        }
    }

    private WorkflowStub stub(String job) {
        return connection
                .client()
                .newUntypedWorkflowStub(
                        JobWorkflow.TYPE,
                        WorkflowOptions.newBuilder()
                                .setWorkflowId(workflowId(job))
                                .setTaskQueue(queues.workflows())
                                .setWorkflowIdConflictPolicy(
                                        WorkflowIdConflictPolicy.WORKFLOW_ID_CONFLICT_POLICY_USE_EXISTING)
                                .build());
    }

    private static String workflowId(String job) {
        return "coppice-" + job;
    }
}
