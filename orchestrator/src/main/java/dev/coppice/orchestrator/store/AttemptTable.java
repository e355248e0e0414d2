package dev.coppice.orchestrator.store;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.agents.ChosenAgentAndModel;
import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.StateName;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.Turn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Rows of {@code attempts} and {@code turns}. The turns are the record; an attempt's columns repeat parts of them for queries. */
public final class AttemptTable {
    private static final String HERE = "pool IS NULL";

    private final Handle handle;

    AttemptTable(Handle handle) {
        this.handle = handle;
    }

    /** Where a stored attempt stands. */
    public record Position(int turn, boolean ended) {}

    public Optional<Position> position(AttemptId id) {
        return handle.select(
                        "SELECT turn, ended_at FROM attempts WHERE task_id = ? AND number = ?", id.task(), id.number())
                .map((row, context) -> new Position(row.getInt("turn"), row.getObject("ended_at") != null))
                .findOne();
    }

    public void save(Attempt attempt) {
        AttemptId id = attempt.id();
        handle.createUpdate("""
INSERT OR REPLACE INTO attempts (task_id, number, agent, state, until, begun, cancel_requested,
    started_at, ended_at, choice, turn, priority, pool)
SELECT id, :number, :agent, :state, :until, :begun, :cancel,
    :started, :ended, :choice, :turn, priority, options ->> '$.request.on' FROM tasks WHERE id = :task""")
                .bind("task", id.task())
                .bind("number", id.number())
                .bind("agent", attempt.choice().agent())
                .bind("state", attempt.state().name().label())
                .bind("until", millis(attempt.state().wakeAt()))
                .bind("begun", attempt.launched())
                .bind("cancel", attempt.stopReason().isPresent())
                .bind("started", millis(attempt.startedAt()))
                .bind("ended", millis(attempt.turn().endedAt()))
                .bind("choice", Json.write(attempt.choice()))
                .bind("turn", attempt.turn().number())
                .execute();
        handle.execute(
                "DELETE FROM turns WHERE task_id = ? AND number = ? AND turn > ?",
                id.task(),
                id.number(),
                attempt.turn().number());
        // No transition touches an older turn.
        for (Turn turn : attempt.turns()
                .subList(
                        Math.max(0, attempt.turns().size() - 2), attempt.turns().size())) {
            handle.execute(
                    "INSERT OR REPLACE INTO turns VALUES (?, ?, ?, ?)",
                    id.task(),
                    id.number(),
                    turn.number(),
                    Json.write(turn));
        }
    }

    public Attempt get(AttemptId id) {
        return select("WHERE task_id = ? AND number = ?", id.task(), id.number())
                .get(0);
    }

    public List<Attempt> of(long task) {
        return select("WHERE task_id = ? ORDER BY number", task);
    }

    public List<Attempt> in(StateName state) {
        return select("WHERE state = ? ORDER BY task_id, number", state.label());
    }

    public List<AttemptId> runningHere() {
        return handle.createQuery("SELECT task_id, number FROM attempts WHERE state = 'running' AND " + HERE
                        + " ORDER BY task_id, number")
                .map((row, context) -> id(row))
                .list();
    }

    /** Those that have been asked to stop. */
    public List<Attempt> stopping() {
        return select("WHERE state = 'running' AND cancel_requested");
    }

    public int running(String agent) {
        return count("SELECT count(*) FROM attempts WHERE state = 'running' AND agent = ?", agent);
    }

    /** How many attempts are queued for each pool of workers. */
    public Map<String, Integer> queuedByPool() {
        return handle.createQuery(
                        "SELECT pool, count(*) FROM attempts WHERE state = 'queued' AND pool IS NOT NULL GROUP BY pool")
                .map((row, context) -> Map.entry(row.getString(1), row.getInt(2)))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Integer::sum, TreeMap::new));
    }

    /** Of all that is shown as an attempt, loops included. */
    public int count(StateName state) {
        return count("SELECT count(*) FROM shown_attempts WHERE state = ?", state.label());
    }

    public List<Attempt> due(Instant now) {
        return select("WHERE state = 'waiting' AND until <= ?", now.toEpochMilli());
    }

    /** Those in a state whose agent and account are {@code wanted}. Few choices differ, so few are read. */
    public List<Attempt> in(StateName state, Predicate<ChosenAgentAndModel> wanted) {
        List<String> choices = handle.select("SELECT DISTINCT choice FROM attempts WHERE state = ?", state.label())
                .mapTo(String.class)
                .filter(json -> wanted.test(Json.read(json, ChosenAgentAndModel.class)))
                .list();
        return choices.isEmpty()
                ? List.of()
                : select(
                        "WHERE state = ? AND choice IN (SELECT value FROM json_each(?)) AND (SELECT settled FROM tasks WHERE id = task_id) ORDER BY priority DESC, task_id, number",
                        state.label(),
                        Json.write(choices));
    }

    /** Whether any is queued with a base to start from, or waits for one of these. */
    public boolean anyQueuedOrWaiting(Set<WaitKind> kinds) {
        return count("""
SELECT EXISTS (SELECT 1 FROM shown_attempts JOIN tasks ON id = task_id WHERE state = 'queued' AND settled)
    OR EXISTS (SELECT 1 FROM attempts JOIN turns USING (task_id, number, turn)
        WHERE state = 'waiting' AND record ->> '$.state.cause.type' IN (SELECT value FROM json_each(?)))""", Json.write(kinds)) > 0;
    }

    /** Queued, though a sandbox of theirs exists: they waited for a secret after a restart. */
    public List<Attempt> toCollect() {
        return select("WHERE state = 'queued' AND begun");
    }

    public boolean anyQueued() {
        return count("SELECT EXISTS (SELECT 1 FROM shown_attempts WHERE state = 'queued')") > 0;
    }

    public boolean anyQueuedHere() {
        return count("SELECT EXISTS (SELECT 1 FROM shown_attempts WHERE state = 'queued' AND " + HERE + ")") > 0;
    }

    /**
     * By priority, then work that is under way, then age. The index has that order, so a long queue is never sorted.
     *
     * @param pool a label of workers; null for this machine
     * @param newTasks whether a task none of whose attempts has started may be taken
     */
    public List<Attempt> next(@Nullable String pool, Set<String> exceptAgents, boolean newTasks, int limit) {
        return select("""
INDEXED BY attempts_in_line CROSS JOIN tasks ON tasks.id = task_id
WHERE state = 'queued' AND settled AND coalesce(pool, '') = ? AND agent NOT IN (SELECT value FROM json_each(?))
    AND (? OR EXISTS (SELECT 1 FROM shown_attempts other WHERE other.task_id = tasks.id AND other.started))
ORDER BY attempts.priority DESC, started_at IS NULL, task_id, number LIMIT ?""", requireNonNullElse(pool, ""), Json.write(exceptAgents), newTasks, limit);
    }

    /** Tasks that have started and not ended, each of which may add a result to review. */
    public int tasksUnderWay() {
        return count("""
SELECT count(*) FROM tasks WHERE standing IN ('RUNNING', 'WAITING')
    AND EXISTS (SELECT 1 FROM shown_attempts WHERE task_id = tasks.id AND started)""");
    }

    private int count(String query, Object... arguments) {
        return handle.select(query, arguments).mapTo(int.class).one();
    }

    static AttemptId id(ResultSet row) throws SQLException {
        return new AttemptId(row.getLong("task_id"), row.getInt("number"));
    }

    List<Attempt> select(String rest, Object... arguments) {
        return handle.select("""
SELECT task_id, number, choice, (
    SELECT '[' || group_concat(record ORDER BY turn) || ']' FROM turns
    WHERE turns.task_id = attempts.task_id AND turns.number = attempts.number) AS records
FROM attempts\s""" + rest, arguments)
                .map((row, context) -> new Attempt(
                        id(row),
                        Json.read(row.getString("choice"), ChosenAgentAndModel.class),
                        List.of(Json.read(row.getString("records"), Turn[].class))))
                .list();
    }

    static @Nullable Long millis(@Nullable Instant instant) {
        return instant == null ? null : instant.toEpochMilli();
    }
}
