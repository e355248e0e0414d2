package dev.coppice.orchestrator.app;

import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.queue.TaskQueries;
import dev.coppice.orchestrator.scheduler.Dispatcher;
import dev.coppice.orchestrator.task.AttemptId;
import java.util.HashSet;
import java.util.Set;

/** The attempts that run now, here and on workers. */
record RunningAttempts(Dispatcher dispatcher, TaskQueries tasks) {
    /** Needs no database. */
    Set<AttemptId> here() {
        return dispatcher.running();
    }

    /** Blocks. */
    Set<AttemptId> all() {
        Set<AttemptId> ids = new HashSet<>(here());
        tasks.attemptsIn(StateName.RUNNING).forEach(attempt -> ids.add(attempt.id()));
        return ids;
    }
}
