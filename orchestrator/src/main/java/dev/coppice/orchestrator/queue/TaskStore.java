package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Tables;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** The one way to change tasks: in a transaction, in which features handle its events. Every call blocks. */
public final class TaskStore {
    private final Database database;
    private final TaskUpdateFeed changes;
    private final Clock clock;
    private final List<TaskEventHandler> handlers;

    /** Each event goes to the {@code handlers} in this order. */
    public TaskStore(Database database, TaskUpdateFeed changes, Clock clock, List<TaskEventHandler> handlers) {
        this.database = database;
        this.changes = changes;
        this.clock = clock;
        this.handlers = handlers;
    }

    public <T> T change(Function<TaskTransaction, T> work) {
        Set<String> changed = new LinkedHashSet<>();
        T result = database.write(tables -> {
            TaskTransaction transaction = new TaskTransaction(tables, now(), handlers, changed);
            T value = work.apply(transaction);
            transaction.beforeCommit();
            return value;
        });
        changed.forEach(changes::publish);
        return result;
    }

    public void apply(Consumer<TaskTransaction> work) {
        change(transaction -> {
            work.accept(transaction);
            return true;
        });
    }

    /** For a change that only pages care about, such as a new phase. */
    public void progress(long task, Consumer<Tables> work) {
        database.write(tables -> {
            work.accept(tables);
            return true;
        });
        progressed(task);
    }

    /** Tells the pages of a change that is not stored. Does not block. */
    public void progressed(long task) {
        changes.progressed(Long.toString(task));
    }

    public <T> T read(Function<Tables, T> work) {
        return database.read(work);
    }

    /** In whole milliseconds, as times are stored. */
    public ZonedDateTime now() {
        return ZonedDateTime.now(clock).truncatedTo(ChronoUnit.MILLIS);
    }
}
