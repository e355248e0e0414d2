package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.task.LandingBatch;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The landing queue. */
public final class LandingBatchTable {
    /** So that whoever waits for one can still read how it ended. */
    private static final int ENDED_KEPT = 200;

    private final Handle handle;

    LandingBatchTable(Handle handle) {
        this.handle = handle;
    }

    /** The id of a new batch, which must be saved in the same transaction. */
    public long reserve() {
        long id = handle.createQuery("INSERT INTO batches (open, record) VALUES (0, '') RETURNING id")
                .mapTo(long.class)
                .one();
        handle.execute("DELETE FROM batches WHERE NOT open AND id < ?", id - ENDED_KEPT);
        return id;
    }

    public void save(LandingBatch batch) {
        handle.execute(
                "UPDATE batches SET open = ?, record = ? WHERE id = ?", !batch.ended(), Json.write(batch), batch.id());
    }

    public Optional<LandingBatch> find(long id) {
        return select("id = ?", id).stream().findFirst();
    }

    /** Oldest first. */
    public List<LandingBatch> open() {
        return select("open");
    }

    private List<LandingBatch> select(String condition, Object... arguments) {
        return handle.select("SELECT record FROM batches WHERE " + condition + " ORDER BY id", arguments)
                .mapTo(String.class)
                .map(json -> Json.read(json, LandingBatch.class))
                .list();
    }
}
