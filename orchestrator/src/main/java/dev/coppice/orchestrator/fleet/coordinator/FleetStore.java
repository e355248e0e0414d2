package dev.coppice.orchestrator.fleet.coordinator;

import dev.coppice.orchestrator.queue.TaskStore;
import dev.coppice.orchestrator.store.FleetTables;
import dev.coppice.orchestrator.store.NamedValueTable;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;

/** Reads and changes the stored workers and jobs. Every call blocks. */
public record FleetStore(TaskStore store) {
    public <T> T read(Function<FleetTables, T> question) {
        return store.read(tables -> question.apply(tables.fleet()));
    }

    public void write(Consumer<FleetTables> change) {
        store.apply(transaction -> {
            change.accept(transaction.tables().fleet());
            transaction.queueChanged();
        });
    }

    /** A random value that stays the same for this database. */
    public String constant(String name) {
        return store.change(transaction -> {
            NamedValueTable values = transaction.tables().values();
            String value = values.get(name)
                    .orElseGet(() -> UUID.randomUUID().toString().replace("-", ""));
            values.set(name, value);
            return value;
        });
    }
}
