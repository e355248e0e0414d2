package dev.coppice.orchestrator.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;

import dev.coppice.orchestrator.task.AttemptId;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** What decides how long Coppice's own refs stay in the user's repository. */
public final class RefRetentionTables {

    /** A failure that nobody has looked at can be retried, and so keeps its base for as long as its worktree. */
    private static final String DEALT_WITH = """
            standing = 'FINISHED' AND (reviewed
                OR NOT EXISTS (SELECT 1 FROM attempts WHERE task_id = tasks.id AND released = 0))""";

    private final Handle handle;

    RefRetentionTables(Handle handle) {
        this.handle = handle;
    }

    /** Tasks that are dealt with, and may still have refs. */
    public List<Long> due(int limit) {
        return handle.select("SELECT id FROM tasks WHERE has_refs AND " + DEALT_WITH + " LIMIT ?", limit)
                .mapTo(long.class)
                .list();
    }

    public void dropped(long task) {
        handle.execute("UPDATE tasks SET has_refs = 0 WHERE id = ?", task);
    }

    /** The commits that tasks which are not dealt with start from, or are to merge. */
    public Set<String> needed() {
        return handle.createQuery(
                        "WITH open AS (SELECT id, base FROM tasks WHERE has_refs AND NOT (" + DEALT_WITH + "))" + """

                        SELECT base FROM open
                        UNION SELECT handed FROM open JOIN targets ON task_id = id WHERE handed IS NOT NULL
                        UNION SELECT commit_id FROM open JOIN turn_results ON task_id = id""")
                .mapTo(String.class)
                .set();
    }

    /** Such a turn may start from a commit of the user's, which is on record nowhere. */
    public boolean anyLaterTurn() {
        return handle.createQuery("""
                        SELECT 1 FROM attempts
                        WHERE state IN ('queued', 'running', 'waiting') AND turn > 1 LIMIT 1""").mapTo(int.class).findOne().isPresent();
    }

    /** By repository, the commits whose pins may still lack the data folder's suffix. */
    public Map<Path, Set<String>> oldPins() {
        return handle.select("SELECT repo, commit_id FROM old_pins")
                .map((row, context) -> Map.entry(Path.of(row.getString("repo")), row.getString("commit_id")))
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toSet())));
    }

    public void forgetOldPins(Path repo) {
        handle.execute("DELETE FROM old_pins WHERE repo = ?", repo.toString());
    }

    public void addAside(AttemptId id, String ref) {
        handle.execute("INSERT OR IGNORE INTO aside_refs VALUES (?, ?, ?)", id.task(), id.number(), ref);
        handle.execute("UPDATE tasks SET has_refs = 1 WHERE id = ?", id.task());
    }

    /** Without those that another attempt has too. */
    public List<String> aside(AttemptId id) {
        return handle.select("""
                        SELECT ref FROM aside_refs own WHERE task_id = ? AND number = ?
                        AND (SELECT count(*) FROM aside_refs WHERE ref = own.ref) = 1""", id.task(), id.number()).mapTo(String.class).list();
    }

    public boolean hasAside(AttemptId id) {
        return handle.select(
                        "SELECT 1 FROM aside_refs WHERE task_id = ? AND number = ? LIMIT 1", id.task(), id.number())
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    public void forgetAside(AttemptId id) {
        handle.execute("DELETE FROM aside_refs WHERE task_id = ? AND number = ?", id.task(), id.number());
    }
}
