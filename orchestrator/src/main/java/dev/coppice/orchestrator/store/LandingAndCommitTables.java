package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.LandingJson;
import dev.coppice.orchestrator.change.ResultLineage;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.Task;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Where results are to land, where they have, and what each turn left. A later turn erases none of it. */
public final class LandingAndCommitTables {

    /** Each costs a call of git whenever a change is worked out. */
    private static final int MOST_LANDINGS = 50;

    private static final String FAMILY = """
            WITH RECURSIVE family (id) AS (
                VALUES (?) UNION SELECT tasks.id FROM tasks JOIN family ON after_task = family.id)
            """;

    private final Handle handle;

    LandingAndCommitTables(Handle handle) {
        this.handle = handle;
    }

    /** By the attempt's number. */
    Map<Integer, LandingTarget> targets(long task) {
        return handle.select("SELECT * FROM targets WHERE task_id = ?", task)
                .map((row, context) -> Map.entry(
                        row.getInt("number"),
                        new LandingTarget(row.getString("branch"), row.getString("served"), row.getString("handed"))))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    public void setTarget(AttemptId id, LandingTarget target) {
        handle.execute(
                "INSERT OR REPLACE INTO targets VALUES (?, ?, ?, ?, ?)",
                id.task(),
                id.number(),
                target.branch(),
                target.served(),
                target.handed());
    }

    /** By the attempt's number, oldest first. */
    Map<Integer, List<LandingJson>> landings(long task) {
        return handle.select("SELECT * FROM landings WHERE task_id = ? ORDER BY rowid", task)
                .map((row, context) ->
                        Map.entry(row.getInt("number"), Json.read(row.getString("landing"), LandingJson.class)))
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }

    public void addLanding(AttemptId id, LandingJson landing) {
        handle.execute("INSERT INTO landings VALUES (?, ?, ?)", id.task(), id.number(), Json.write(landing));
    }

    /** Oldest first. */
    public List<ResultLineage.TurnCommit> turns(AttemptId id) {
        return handle.select(
                        "SELECT result FROM turn_results WHERE task_id = ? AND number = ? ORDER BY rowid",
                        id.task(),
                        id.number())
                .map((row, context) -> Json.read(row.getString(1), ResultLineage.TurnCommit.class))
                .list();
    }

    /** The first record of a commit stays, since its own commits may have reached the user's branches by the second. */
    public void addTurn(AttemptId id, ResultLineage.TurnCommit turn) {
        handle.execute(
                "INSERT OR IGNORE INTO turn_results VALUES (?, ?, ?, ?, ?)",
                id.task(),
                id.number(),
                turn.branch(),
                turn.commit(),
                Json.write(turn));
    }

    private record Link(long id, String base, long leader, boolean dirty) {}

    /** With the turns and landings of every task that follows the same first one. */
    public ResultLineage lineage(Task task, Attempt attempt) {
        List<Link> chain = handle.select("""
                        WITH RECURSIVE chain AS (
                            SELECT id, base, after_task, dirty FROM tasks WHERE id = ?
                            UNION SELECT tasks.id, tasks.base, tasks.after_task, tasks.dirty
                            FROM tasks JOIN chain ON tasks.id = chain.after_task)
                        SELECT * FROM chain ORDER BY id""", task.id())
                .map((row, context) -> new Link(
                        row.getLong("id"), row.getString("base"), row.getLong("after_task"), row.getBoolean("dirty")))
                .list();
        Link first = chain.get(0);
        return new ResultLineage(
                task.source().repo(),
                first.base(),
                first.dirty(),
                chain.stream()
                        .skip(1)
                        .map(link -> new ResultLineage.Followed(link.leader(), link.base()))
                        .toList(),
                handle.select(
                                FAMILY + "SELECT result FROM turn_results WHERE task_id IN family ORDER BY rowid",
                                first.id())
                        .map((row, context) -> Json.read(row.getString(1), ResultLineage.TurnCommit.class))
                        .list(),
                handle.select(FAMILY + """
                                SELECT landing FROM (
                                    SELECT rowid AS seq, landing FROM landings WHERE task_id IN family
                                    ORDER BY task_id = ? DESC, rowid DESC LIMIT ?)
                                ORDER BY seq""", first.id(), task.id(), MOST_LANDINGS)
                        .map((row, context) -> Json.read(row.getString(1), LandingJson.class))
                        .list(),
                task.landings(attempt));
    }
}
