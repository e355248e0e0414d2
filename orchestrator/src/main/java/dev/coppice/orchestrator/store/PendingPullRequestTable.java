package dev.coppice.orchestrator.store;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** The tasks whose pull request is still to be opened. */
public final class PendingPullRequestTable {
    private final Handle handle;

    PendingPullRequestTable(Handle handle) {
        this.handle = handle;
    }

    public void add(long task) {
        handle.execute("INSERT OR IGNORE INTO publications VALUES (?)", task);
    }

    public List<Long> tasks() {
        return handle.createQuery("SELECT task_id FROM publications")
                .mapTo(Long.class)
                .list();
    }

    public void remove(long task) {
        handle.execute("DELETE FROM publications WHERE task_id = ?", task);
    }
}
