package dev.coppice.orchestrator.fleet.temporal;

import io.temporal.activity.ActivityCancellationType;
import io.temporal.activity.ActivityOptions;
import io.temporal.activity.LocalActivityOptions;
import io.temporal.api.enums.v1.TimeoutType;
import io.temporal.common.RetryOptions;
import io.temporal.failure.ActivityFailure;
import io.temporal.failure.TimeoutFailure;
import io.temporal.workflow.CancellationScope;
import io.temporal.workflow.Workflow;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Brings a job to a worker, and watches over it there. When heartbeats stop, the same worker is asked again on its own
 * queue: one that was only restarted or cut off picks the job up where it stands, and one that does not is lost. No other
 * worker ever gets a job that one has taken.
 */
public final class JobWorkflowImpl implements JobWorkflow {
    /** Keeps the history short. The orchestrator starts a new workflow for a job that is still open. */
    private static final int MOST_TRIES = 100;

    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final Duration FOR_PREFERRED = Duration.ofSeconds(15);
    private static final Duration LONGEST_JOB = Duration.ofDays(365);

    private final JobRoutingActivities locator = Workflow.newLocalActivityStub(
            JobRoutingActivities.class,
            LocalActivityOptions.newBuilder()
                    .setStartToCloseTimeout(Duration.ofMinutes(1))
                    .build());
    private @Nullable CancellationScope running;
    private boolean cancelled;

    private enum Answer {
        DELIVERED,
        DECLINED,
        UNHEARD,
        BROKEN_OFF
    }

    @Override
    public void place(String job) {
        boolean askPreferred = true;
        for (int tries = 0; tries < MOST_TRIES; tries++) {
            JobRoutingActivities.Whereabouts where = locator.locate(job);
            if (where == null) {
                return;
            }
            // Half for the heartbeat to time out, and half for the worker to answer again.
            Duration half = Duration.ofMillis(where.patienceMillis() / 2);
            Answer answer;
            if (where.holder() != null) {
                answer = ask(job, where.holder(), JobActivity.Claim.HOLDER, half, half);
                if (answer == Answer.UNHEARD) {
                    locator.lost(job);
                }
            } else if (where.preferred() != null && askPreferred) {
                answer = ask(
                        job,
                        where.preferred(),
                        JobActivity.Claim.PREFERRED,
                        Collections.min(List.of(half, FOR_PREFERRED)),
                        half);
                askPreferred = answer == Answer.BROKEN_OFF;
            } else {
                answer = ask(job, where.pool(), JobActivity.Claim.ANYONE, LONGEST_JOB, half);
            }
            if (answer == Answer.DECLINED) {
                Workflow.sleep(PAUSE);
            }
        }
    }

    private Answer ask(String job, String queue, JobActivity.Claim claim, Duration toStart, Duration silence) {
        JobActivity worker = Workflow.newActivityStub(
                JobActivity.class,
                ActivityOptions.newBuilder()
                        .setTaskQueue(queue)
                        .setScheduleToStartTimeout(toStart)
                        .setStartToCloseTimeout(LONGEST_JOB)
                        .setHeartbeatTimeout(silence)
                        .setCancellationType(ActivityCancellationType.WAIT_CANCELLATION_COMPLETED)
                        .setRetryOptions(
                                RetryOptions.newBuilder().setMaximumAttempts(1).build())
                        .build());
        AtomicBoolean taken = new AtomicBoolean();
        try {
            running = Workflow.newCancellationScope(() -> taken.set(worker.take(job, claim, cancelled)));
            running.run();
            return taken.get() ? Answer.DELIVERED : Answer.DECLINED;
        } catch (ActivityFailure failure) {
            boolean unheard = failure.getCause() instanceof TimeoutFailure timeout
                    && timeout.getTimeoutType() == TimeoutType.TIMEOUT_TYPE_SCHEDULE_TO_START;
            return unheard ? Answer.UNHEARD : Answer.BROKEN_OFF;
        }
    }

    @Override
    public void cancel() {
        if (!cancelled && running != null) {
            running.cancel();
        }
        cancelled = true;
    }
}
