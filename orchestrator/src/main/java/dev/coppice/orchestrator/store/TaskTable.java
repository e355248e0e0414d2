package dev.coppice.orchestrator.store;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.LandingTarget;
import dev.coppice.orchestrator.task.Loop;
import dev.coppice.orchestrator.task.LoopGoal;
import dev.coppice.orchestrator.task.NewTask;
import dev.coppice.orchestrator.task.Task;
import dev.coppice.orchestrator.task.TaskBase;
import dev.coppice.orchestrator.task.TaskFilter;
import dev.coppice.orchestrator.task.TaskOptions;
import dev.coppice.orchestrator.task.TaskReference;
import dev.coppice.orchestrator.task.TaskStatus;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdbi.v3.core.Handle;

/** Rows of {@code tasks}, each read with its attempts. */
public final class TaskTable {
    private final Handle handle;

    TaskTable(Handle handle) {
        this.handle = handle;
    }

    public long insert(NewTask task, Instant now) {
        TaskReference after = task.source().after();
        return handle.createQuery("""
                        INSERT INTO tasks (title, repo, base, base_branch, after_task, after_attempt, settled, dirty,
                            priority, created_at, standing, options, warnings, prompt)
                        VALUES (:title, :repo, :base, :branch, :afterTask, :afterAttempt, :settled, :dirty,
                            :priority, :now, 'WAITING', :options, :warnings, :prompt)
                        RETURNING id""")
                .bind("title", task.title())
                .bind("repo", task.source().repo().toString())
                .bind("base", task.source().base())
                .bind("branch", task.source().branch())
                .bind("afterTask", after == null ? null : (Long) after.task())
                .bind("afterAttempt", after == null ? null : after.attempt())
                .bind("settled", task.source().settled())
                .bind("dirty", task.source().dirty())
                .bind("priority", task.priority())
                .bind("now", now.toEpochMilli())
                .bind("options", Json.write(task.options()))
                .bind("warnings", Json.write(task.warnings()))
                .bind("prompt", task.prompt())
                .mapTo(long.class)
                .one();
    }

    /** Makes sure that no new task gets this id or a lower one. Says whether one could have. */
    public boolean skipPast(long id) {
        handle.execute(
                "INSERT INTO sqlite_sequence SELECT 'tasks', 0 WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = 'tasks')");
        return handle.execute("UPDATE sqlite_sequence SET seq = ? WHERE name = 'tasks' AND seq < ?", id, id) > 0;
    }

    public Optional<Task> find(long id) {
        return handle.select("SELECT * FROM tasks WHERE id = ?", id)
                .map((row, context) -> read(row))
                .findOne();
    }

    public Task get(long id) {
        return find(id).orElseThrow();
    }

    public List<Task> list(TaskFilter filter) {
        return list(filter, List.of(), List.of());
    }

    /** Counts the tasks of {@code also} as part of the filter's group, and leaves out those of {@code except}. */
    public List<Task> list(TaskFilter filter, Collection<Long> also, Collection<Long> except) {
        TaskSearchConditions search = TaskSearchConditions.of(requireNonNullElse(filter.text(), ""));
        String inGroup = also.isEmpty()
                ? " AND standing = :group"
                : " AND (standing = :group OR id IN (SELECT value FROM json_each(:also)))";
        return handle.createQuery("SELECT * FROM tasks WHERE id < :before" + (filter.group() == null ? "" : inGroup)
                        + (except.isEmpty() ? "" : " AND id NOT IN (SELECT value FROM json_each(:except))")
                        + search.sql() + " AND (:repo = '' OR repo = :repo) ORDER BY id DESC LIMIT :limit")
                .bindMap(search.values())
                .bind("also", Json.write(also))
                .bind("except", Json.write(except))
                .bind("repo", requireNonNullElse(filter.repo(), ""))
                .bind("before", requireNonNullElse(filter.before(), Long.MAX_VALUE))
                .bind("group", String.valueOf(filter.group()))
                .bind("limit", filter.limit())
                .map((row, context) -> read(row))
                .list();
    }

    /** Every repository that has a task. It steps through the index, so its cost follows their number. */
    public List<String> repos() {
        return handle.createQuery("""
                        WITH RECURSIVE known (path) AS (
                            SELECT min(repo) FROM tasks
                            UNION ALL SELECT (SELECT min(repo) FROM tasks WHERE repo > path) FROM known WHERE path IS NOT NULL)
                        SELECT path FROM known WHERE path IS NOT NULL""").mapTo(String.class).list();
    }

    public Map<TaskStatus, Integer> counts() {
        Map<TaskStatus, Integer> counts = new EnumMap<>(TaskStatus.class);
        for (TaskStatus group : TaskStatus.values()) {
            counts.put(group, count(group));
        }
        return counts;
    }

    public int count(TaskStatus group) {
        return handle.select("SELECT count(*) FROM tasks WHERE standing = ?", group.name())
                .mapTo(int.class)
                .one();
    }

    public Set<Long> unfinishedIds() {
        return handle.createQuery("SELECT id FROM tasks WHERE standing IN ('RUNNING', 'WAITING')")
                .mapTo(long.class)
                .set();
    }

    public boolean anyUnfinished() {
        return handle.createQuery("SELECT 1 FROM tasks WHERE standing IN ('RUNNING', 'WAITING') LIMIT 1")
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    /** Leaves out tasks that wait for another's result: with nothing else left, they wait for a plan's approval. */
    public boolean anyUnderWay() {
        return handle.createQuery("SELECT 1 FROM tasks WHERE standing IN ('RUNNING', 'WAITING') AND settled LIMIT 1")
                .mapTo(int.class)
                .findOne()
                .isPresent();
    }

    public List<String> recentRepos() {
        return handle.createQuery("""
                        SELECT repo FROM (SELECT id, repo FROM tasks ORDER BY id DESC LIMIT 200)
                        GROUP BY repo ORDER BY max(id) DESC LIMIT 10""").mapTo(String.class).list();
    }

    /** The tasks that still wait for this one's result. */
    public List<Task> followers(long id) {
        return handle.select("SELECT * FROM tasks WHERE after_task = ? AND settled = 0", id)
                .map((row, context) -> read(row))
                .list();
    }

    public void settle(long id, String base) {
        handle.execute("UPDATE tasks SET base = ?, settled = 1 WHERE id = ?", base, id);
    }

    public void setWarnings(long id, List<String> warnings) {
        handle.execute("UPDATE tasks SET warnings = ? WHERE id = ?", Json.write(warnings), id);
    }

    public int priority(long id) {
        return handle.select("SELECT priority FROM tasks WHERE id = ?", id)
                .mapTo(int.class)
                .one();
    }

    /** Notes that a turn has ended which the user has not been told of. */
    public void setUnannounced(long id) {
        handle.execute("UPDATE tasks SET unannounced = 1 WHERE id = ?", id);
    }

    /** Says whether there was anything to announce. */
    public boolean clearUnannounced(long id) {
        return handle.execute("UPDATE tasks SET unannounced = 0 WHERE id = ? AND unannounced", id) > 0;
    }

    public void setReviewed(long id, boolean reviewed) {
        handle.execute("UPDATE tasks SET reviewed = ?, has_refs = 1 WHERE id = ?", reviewed, id);
    }

    /** Keeps the column that lists filter on in step with the attempts. */
    public void regroup(Task task) {
        handle.execute(
                "UPDATE tasks SET standing = ?, has_refs = 1 WHERE id = ? AND standing != ?",
                task.group().name(),
                task.id(),
                task.group().name());
    }

    private Task read(ResultSet row) throws SQLException {
        long id = row.getLong("id");
        TaskReference after = row.getObject("after_task") == null
                ? null
                : new TaskReference(
                        row.getLong("after_task"),
                        row.getObject("after_attempt") == null ? null : row.getInt("after_attempt"));
        TaskOptions options = Json.read(row.getString("options"), TaskOptions.class);
        Map<Integer, LandingTarget> targets = new LandingAndCommitTables(handle).targets(id);
        LoopGoal goal = options.goal();
        Loop loop = goal == null ? null : new LoopTable(handle).find(id).orElse(null);
        List<Attempt> attempts = new ArrayList<>(new AttemptTable(handle).of(id));
        if (goal != null && loop != null && !loop.finished()) {
            attempts.add(0, loop.asAttempt(id, goal, null, null));
        }
        return new Task(
                id,
                row.getString("title"),
                row.getString("prompt"),
                new TaskBase(
                        Path.of(row.getString("repo")),
                        row.getString("base"),
                        row.getString("base_branch"),
                        after,
                        row.getBoolean("settled"),
                        row.getBoolean("dirty")),
                options,
                row.getInt("priority"),
                List.of(Json.read(row.getString("warnings"), String[].class)),
                Instant.ofEpochMilli(row.getLong("created_at")),
                row.getBoolean("reviewed"),
                List.copyOf(attempts),
                new ReviewTable(handle).of(id),
                targets,
                targets.isEmpty() ? Map.of() : new LandingAndCommitTables(handle).landings(id),
                loop,
                options.request().on() == null ? Map.of() : new FleetTables(handle).holders(id),
                new EvidenceTables(handle).of(id));
    }
}
