package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.task.AttemptId;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The columns of {@code attempts} that say what each ended attempt holds on disk. Saving an attempt resets them. */
public final class DiskUsageTable {
    private final Handle handle;

    DiskUsageTable(Handle handle) {
        this.handle = handle;
    }

    /** An ended attempt that still has its worktree. {@code judged} if it is an experiment that can get no further turn. */
    public record Kept(AttemptId id, Instant endedAt, long bytes, boolean judged) {}

    /** Oldest first. */
    public List<Kept> kept() {
        return handle.createQuery("""
                        SELECT task_id, number, ended_at, bytes,
                          (SELECT record ->> ('$.experiments."' || number || '".outcome') FROM loops WHERE loops.task_id = attempts.task_id) IS NOT NULL AS judged
                        FROM attempts WHERE released = 0 AND ended_at IS NOT NULL ORDER BY ended_at""")
                .map((row, context) -> new Kept(
                        AttemptTable.id(row),
                        Instant.ofEpochMilli(row.getLong("ended_at")),
                        row.getLong("bytes"),
                        row.getBoolean("judged")))
                .list();
    }

    public List<AttemptId> unmeasured() {
        return handle.createQuery("SELECT task_id, number FROM attempts WHERE bytes IS NULL AND ended_at IS NOT NULL")
                .map((row, context) -> AttemptTable.id(row))
                .list();
    }

    public void measured(AttemptId id, long bytes) {
        handle.execute("UPDATE attempts SET bytes = ? WHERE task_id = ? AND number = ?", bytes, id.task(), id.number());
    }

    public void released(AttemptId id) {
        handle.execute(
                "UPDATE attempts SET released = 1, bytes = NULL WHERE task_id = ? AND number = ?",
                id.task(),
                id.number());
    }

    public long bytes() {
        return handle.createQuery("SELECT coalesce(sum(bytes), 0) FROM attempts WHERE bytes IS NOT NULL")
                .mapTo(long.class)
                .one();
    }
}
