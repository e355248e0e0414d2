package dev.coppice.orchestrator.store;

import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** Single values by name, such as the pause, or that the user has been told of something. */
public final class NamedValueTable {
    private final Handle handle;

    NamedValueTable(Handle handle) {
        this.handle = handle;
    }

    public Optional<String> get(String name) {
        return handle.select("SELECT value FROM marks WHERE name = ?", name)
                .mapTo(String.class)
                .findOne();
    }

    /** Says whether that changed anything. */
    public boolean set(String name, String value) {
        return handle.execute(
                        "INSERT INTO marks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE value != excluded.value",
                        name,
                        value)
                > 0;
    }

    public void clear(String name) {
        handle.execute("DELETE FROM marks WHERE name = ?", name);
    }
}
