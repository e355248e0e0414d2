package dev.coppice.orchestrator.store;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** Which tasks each idempotency key made. A key lasts as long as its tasks. */
public final class IdempotencyKeyTable {
    private final Handle handle;

    IdempotencyKeyTable(Handle handle) {
        this.handle = handle;
    }

    /** {@code fingerprint} stands for the whole request. */
    public record Row(long task, String fingerprint) {}

    public List<Row> find(String key) {
        return handle.select("SELECT task_id, fingerprint FROM submissions WHERE key = ? ORDER BY task_id", key)
                .map((row, context) -> new Row(row.getLong("task_id"), row.getString("fingerprint")))
                .list();
    }

    public void add(String key, Row row) {
        handle.execute("INSERT INTO submissions VALUES (?, ?, ?)", key, row.task(), row.fingerprint());
    }
}
