package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.PushedBranch;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The branches that results were pushed to. */
public final class PushTable {
    private final Handle handle;

    PushTable(Handle handle) {
        this.handle = handle;
    }

    /** Oldest first. */
    public List<PushedBranch> of(long task) {
        return handle.select("SELECT record FROM pushes WHERE task_id = ? ORDER BY rowid", task)
                .mapTo(String.class)
                .map(json -> Json.read(json, PushedBranch.class))
                .list();
    }

    public void save(PushedBranch branch) {
        handle.execute(
                "INSERT INTO pushes VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET record = excluded.record",
                branch.attempt().task(),
                branch.attempt().number(),
                Json.write(branch));
    }

    public void remove(AttemptId id) {
        handle.execute("DELETE FROM pushes WHERE task_id = ? AND number = ?", id.task(), id.number());
    }
}
