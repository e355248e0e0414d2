package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.task.CheckRuns;
import dev.coppice.orchestrator.task.Evidence;
import dev.coppice.orchestrator.task.EvidenceStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Each task's evidence, and the results of checks on bases, which tasks share. */
public final class EvidenceTables {
    private static final Duration BASE_LASTS = Duration.ofDays(7);

    private final Handle handle;

    EvidenceTables(Handle handle) {
        this.handle = handle;
    }

    /** Evidence that has a step to come or under way. {@code pool} is null for this machine. */
    public record Open(
            long task,
            EvidenceStatus.Stage stage,
            boolean running,
            @Nullable Instant until,
            int priority,
            @Nullable String pool) {}

    Evidence of(long task) {
        return handle.select("SELECT record FROM evidence WHERE task_id = ?", task)
                .map((row, context) -> Json.read(row.getString(1), Evidence.class))
                .findOne()
                .orElse(Evidence.NONE);
    }

    public void save(long task, Evidence evidence) {
        EvidenceStatus status = evidence.status();
        handle.execute(
                "INSERT OR REPLACE INTO evidence VALUES (?, ?, ?, ?, ?)",
                task,
                status.stage().name(),
                status.runningRound() != 0,
                AttemptTable.millis(status.until()),
                Json.write(evidence));
    }

    /** By priority, then age. */
    public List<Open> open() {
        return handle.createQuery("""
     SELECT task_id, stage, running, until, priority, options ->> '$.request.on' AS pool
     FROM evidence INDEXED BY evidence_open CROSS JOIN tasks ON id = task_id
     WHERE stage != 'IDLE' OR running ORDER BY priority DESC, id""")
                .map((row, context) -> new Open(
                        row.getLong("task_id"),
                        EvidenceStatus.Stage.valueOf(row.getString("stage")),
                        row.getBoolean("running"),
                        row.getObject("until") == null ? null : Instant.ofEpochMilli(row.getLong("until")),
                        row.getInt("priority"),
                        row.getString("pool")))
                .list();
    }

    public Optional<CheckRuns.Result> base(String key, Instant now) {
        return handle.select(
                        "SELECT record FROM base_checks WHERE key = ? AND at > ?",
                        key,
                        now.minus(BASE_LASTS).toEpochMilli())
                .map((row, context) -> Json.read(row.getString(1), CheckRuns.Result.class))
                .findOne();
    }

    public void saveBase(String key, CheckRuns.Result result, Instant now) {
        handle.execute(
                "DELETE FROM base_checks WHERE at <= ?", now.minus(BASE_LASTS).toEpochMilli());
        handle.execute(
                "INSERT OR REPLACE INTO base_checks VALUES (?, ?, ?)", key, now.toEpochMilli(), Json.write(result));
    }
}
