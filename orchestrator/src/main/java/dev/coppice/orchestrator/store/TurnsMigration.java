package dev.coppice.orchestrator.store;

import static dev.coppice.orchestrator.store.StoredJsonRewriter.object;
import static dev.coppice.orchestrator.store.StoredJsonRewriter.rewrite;
import static dev.coppice.orchestrator.store.StoredJsonRewriter.rowIds;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.migration.OldJsonConverter;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Fills {@code turns} and {@code loops} from the columns of database version 10, and updates the other stored JSON. */
final class TurnsMigration {
    static final String SCRIPT = "011-turns.sql";

    private TurnsMigration() {}

    static void run(Handle handle) {
        rewrite(handle, "tasks", "options", OldJsonConverter::updateOptions);
        rewrite(handle, "outbox", "task", OldJsonConverter::updateNotifiedTask);
        rewrite(handle, "jobs", "description", OldJsonConverter::updateJob);
        for (long rowId : rowIds(handle, "attempts", "status")) {
            attempt(handle, rowId);
        }
        for (String column : List.of("status", "instruction", "findings")) {
            handle.execute("ALTER TABLE attempts DROP COLUMN " + column);
        }
        handle.execute("ALTER TABLE tasks DROP COLUMN loop");
    }

    private record Row(
            long task, int number, ObjectNode attempt, ObjectNode options, ObjectNode loop, boolean roundRuns) {}

    private static void attempt(Handle handle, long rowId) {
        Row row = handle.select("""
SELECT task_id, number, options, coalesce(loop, '{}') AS loop, json_object(
        'status', json(status), 'instruction', json(instruction), 'findings', json(findings),
        'cancelRequested', cancel_requested,
        'startedAt', strftime('%Y-%m-%dT%H:%M:%fZ', started_at / 1000.0, 'unixepoch'),
        'endedAt', strftime('%Y-%m-%dT%H:%M:%fZ', ended_at / 1000.0, 'unixepoch')) AS attempt,
    number = 1 AND EXISTS (SELECT 1 FROM attempts other
        WHERE other.task_id = id AND other.number > 1 AND other.ended_at IS NULL) AS round_runs
FROM attempts JOIN tasks ON id = task_id WHERE attempts.rowid = ?""", rowId)
                .map((result, context) -> new Row(
                        result.getLong("task_id"),
                        result.getInt("number"),
                        object(result.getString("attempt")),
                        object(result.getString("options")),
                        object(result.getString("loop")),
                        result.getBoolean("round_runs")))
                .one();
        if (row.number() == 1 && row.options().hasNonNull("goal")) {
            ObjectNode loop = OldJsonConverter.loop(row.attempt(), row.loop(), row.roundRuns());
            boolean finished = loop.path("finished").asBoolean();
            handle.execute("""
INSERT INTO loops SELECT task_id, ?, until, started_at IS NOT NULL, ?, pool, ? FROM attempts WHERE rowid = ?""", finished ? "done" : loop.at("/state/type").asText(), finished, loop.toString(), rowId);
            if (!finished) {
                handle.execute("DELETE FROM attempts WHERE rowid = ?", rowId);
                return;
            }
        }
        for (JsonNode turn : OldJsonConverter.turns(row.attempt())) {
            handle.execute(
                    "INSERT INTO turns VALUES (?, ?, ?, ?)",
                    row.task(),
                    row.number(),
                    turn.path("number").asInt(),
                    turn.toString());
        }
    }
}
