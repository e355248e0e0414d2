package dev.coppice.orchestrator.fleet.temporal;

import io.temporal.activity.ActivityInterface;
import org.jspecify.annotations.Nullable;

/** What a workflow asks of its orchestrator, whose database alone says who has a job. */
@ActivityInterface(namePrefix = "Coppice")
public interface JobRoutingActivities {
    /**
     * Where to take a job, as names of task queues.
     *
     * @param patienceMillis how long its worker may be silent
     */
    record Whereabouts(
            String pool,
            @Nullable String preferred,
            @Nullable String holder,
            long patienceMillis) {}

    /** Null once the job is over or withdrawn. */
    @Nullable
    Whereabouts locate(String job);

    /** The job's holder has not answered. */
    void lost(String job);
}
