package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.task.Loop;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Rows of {@code loops}. Queries give the ids of their tasks. */
public final class LoopTable {
    private final Handle handle;

    LoopTable(Handle handle) {
        this.handle = handle;
    }

    public void save(long task, Loop loop) {
        handle.execute(
                """
INSERT OR REPLACE INTO loops (task_id, state, until, started, finished, record, pool)
SELECT id, ?, ?, ?, ?, ?, options ->> '$.request.on' FROM tasks WHERE id = ?""",
                loop.state().name().label(),
                AttemptTable.millis(loop.state().wakeAt()),
                loop.startedAt() != null,
                loop.finished(),
                Json.write(loop),
                task);
    }

    public Optional<Loop> find(long task) {
        return handle.select("SELECT record FROM loops WHERE task_id = ?", task)
                .map((row, context) -> Json.read(row.getString(1), Loop.class))
                .findOne();
    }

    public List<Long> in(StateName state) {
        return ids("WHERE state = ?", state.label());
    }

    public List<Long> runningHere() {
        return ids("WHERE state = 'running' AND pool IS NULL");
    }

    public List<Long> due(Instant now) {
        return ids("WHERE state = 'waiting' AND until <= ?", now.toEpochMilli());
    }

    /** The queued loops of this machine, or those of the workers, in the order of {@link AttemptTable#next}. */
    public List<Long> next(boolean here, boolean newTasks) {
        return ids("""
JOIN tasks ON id = task_id WHERE state = 'queued' AND settled AND (pool IS NULL) = ? AND (? OR started)
ORDER BY priority DESC, started DESC, id""", here, newTasks);
    }

    private List<Long> ids(String rest, Object... arguments) {
        return handle.select("SELECT task_id FROM loops " + rest, arguments)
                .mapTo(long.class)
                .list();
    }
}
