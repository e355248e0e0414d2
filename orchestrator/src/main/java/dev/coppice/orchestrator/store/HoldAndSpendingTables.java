package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.api.Json;
import dev.coppice.orchestrator.api.WaitKind;
import dev.coppice.orchestrator.task.Hold;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import org.jdbi.v3.core.Handle;

/** What holds the queue back: providers' limits, outages and refusals, the day's spending, and named marks such as a pause. */
public final class HoldAndSpendingTables {
    private final Handle handle;

    HoldAndSpendingTables(Handle handle) {
        this.handle = handle;
    }

    public List<Hold> holds() {
        return handle.createQuery("SELECT record FROM holds")
                .mapTo(String.class)
                .map(json -> Json.read(json, Hold.class))
                .list();
    }

    public Optional<Hold> hold(WaitKind kind, Hold.Scope scope) {
        return holds().stream()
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

    public void spend(LocalDate day, double usd) {
        handle.execute(
                "INSERT INTO spending VALUES (?, ?) ON CONFLICT (day) DO UPDATE SET usd = usd + excluded.usd",
                day.toString(),
                usd);
    }

    public double spent(LocalDate day) {
        return handle.select("SELECT usd FROM spending WHERE day = ?", day.toString())
                .mapTo(double.class)
                .findOne()
                .orElse(0.0);
    }

    public double spentEver() {
        return handle.select("SELECT total(usd) FROM spending")
                .mapTo(double.class)
                .one();
    }

    public Optional<String> mark(String name) {
        return handle.select("SELECT value FROM marks WHERE name = ?", name)
                .mapTo(String.class)
                .findOne();
    }

    /** Says whether that changed anything. */
    public boolean setMark(String name, String value) {
        return handle.execute(
                        "INSERT INTO marks VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value WHERE value != excluded.value",
                        name,
                        value)
                > 0;
    }

    public void clearMark(String name) {
        handle.execute("DELETE FROM marks WHERE name = ?", name);
    }
}
