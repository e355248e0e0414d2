package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.ReviewJson;
import dev.coppice.orchestrator.api.ReviewState;
import dev.coppice.orchestrator.task.AttemptId;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** What became of results. */
public final class ReviewTable {
    private final Handle handle;

    ReviewTable(Handle handle) {
        this.handle = handle;
    }

    /** By the attempt's number. */
    Map<Integer, ReviewJson> of(long task) {
        return handle.select("SELECT * FROM reviews WHERE task_id = ?", task)
                .map((row, context) ->
                        Map.entry(row.getInt("number"), Json.read(row.getString("review"), ReviewJson.class)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void save(AttemptId id, ReviewJson review) {
        handle.execute(
                "INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)",
                id.task(),
                id.number(),
                review.state().label(),
                Json.write(review));
    }

    public void clear(AttemptId id) {
        handle.execute("DELETE FROM reviews WHERE task_id = ? AND number = ?", id.task(), id.number());
    }

    public List<AttemptId> in(ReviewState state) {
        return handle.select("SELECT * FROM reviews WHERE state = ?", state.label())
                .map((row, context) -> AttemptTable.id(row))
                .list();
    }
}
