package dev.coppice.orchestrator.store;

import java.time.LocalDate;
import org.jdbi.v3.core.Handle;

/** What the models have cost, day by day. */
public final class SpendingTable {
    private final Handle handle;

    SpendingTable(Handle handle) {
        this.handle = handle;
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
}
