package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.task.Hold;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What holds attempts back: providers' limits, outages and refusals. */
public final class HoldTable {
    private final Handle handle;

    HoldTable(Handle handle) {
        this.handle = handle;
    }

    public List<Hold> all() {
        return handle.createQuery("SELECT record FROM holds")
                .mapTo(String.class)
                .map(json -> Json.read(json, Hold.class))
                .list();
    }

    public Optional<Hold> find(WaitKind kind, Hold.Scope scope) {
        return all().stream()
                .filter(hold -> hold.kind() == kind && hold.scope().equals(scope))
                .findFirst();
    }

    /** Replaces one of the same kind and scope. */
    public void save(Hold hold) {
        remove(hold);
        handle.execute("INSERT INTO holds VALUES (?)", Json.write(hold));
    }

    public void remove(Hold hold) {
        for (String json : handle.createQuery("SELECT record FROM holds")
                .mapTo(String.class)
                .list()) {
            Hold stored = Json.read(json, Hold.class);
            if (stored.kind() == hold.kind() && stored.scope().equals(hold.scope())) {
                handle.execute("DELETE FROM holds WHERE record = ?", json);
            }
        }
    }
}
