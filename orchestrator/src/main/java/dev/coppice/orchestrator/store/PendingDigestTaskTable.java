package dev.coppice.orchestrator.store;

import java.util.List;
import org.jdbi.v3.core.Handle;

/** The tasks that have ended since the last digest. */
public final class PendingDigestTaskTable {
    private final Handle handle;

    PendingDigestTaskTable(Handle handle) {
        this.handle = handle;
    }

    public void add(long task) {
        handle.execute("INSERT OR IGNORE INTO digest VALUES (?)", task);
    }

    /** Forgets them too. */
    public List<Long> take() {
        List<Long> ids = handle.createQuery("SELECT id FROM digest JOIN tasks ON id = task_id ORDER BY id")
                .mapTo(Long.class)
                .list();
        handle.execute("DELETE FROM digest");
        return ids;
    }
}
