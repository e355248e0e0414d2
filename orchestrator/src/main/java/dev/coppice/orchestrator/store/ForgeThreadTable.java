package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.task.ForgeThread;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** The issues and pull requests that Coppice works from, or has. */
public final class ForgeThreadTable {
    private final Handle handle;

    ForgeThreadTable(Handle handle) {
        this.handle = handle;
    }

    public void save(ForgeThread thread) {
        handle.execute(
                """
                INSERT INTO forge_threads VALUES (?, ?, ?, ?, ?, ?)
                ON CONFLICT (key) DO UPDATE SET open = excluded.open, record = excluded.record""", thread.key(), thread.project(), thread.issue(), thread.task(), thread.open(), Json.write(thread));
    }

    public List<ForgeThread> open(String project) {
        return select("project = ? AND open", project);
    }

    public List<ForgeThread> ofIssue(String project, long issue) {
        return select("project = ? AND issue = ?", project, issue);
    }

    public Optional<ForgeThread> ofTask(long task) {
        return select("task_id = ?", task).stream().findFirst();
    }

    private List<ForgeThread> select(String condition, Object... arguments) {
        return handle.select("SELECT record FROM forge_threads WHERE " + condition + " ORDER BY rowid", arguments)
                .mapTo(String.class)
                .map(json -> Json.read(json, ForgeThread.class))
                .list();
    }
}
