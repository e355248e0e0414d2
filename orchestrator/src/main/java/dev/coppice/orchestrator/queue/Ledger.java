package dev.coppice.orchestrator.queue;

import dev.coppice.orchestrator.store.Database;
import dev.coppice.orchestrator.store.Tables;
import dev.coppice.orchestrator.task.Attempt;
import dev.coppice.orchestrator.task.AttemptId;
import java.time.Clock;
import java.time.ZonedDateTime;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** The one way to change tasks: in a transaction, with what follows from an ending, and listeners told afterwards. */
public final class Ledger {
    private final Database database;
    private final Changes changes;
    private final Clock clock;

    public Ledger(Database database, Changes changes, Clock clock) {
        this.database = database;
        this.changes = changes;
        this.clock = clock;
    }

    <T> T change(Function<Transaction, T> work) {
        Set<String> changed = new LinkedHashSet<>();
        T result = database.write(tables -> {
            Transaction transaction = new Transaction(tables, now(), changed);
            T value = work.apply(transaction);
            Digest.sendIfDrained(transaction);
            return value;
        });
        changed.forEach(changes::publish);
        return result;
    }

    void apply(Consumer<Transaction> work) {
        change(transaction -> {
            work.accept(transaction);
            return true;
        });
    }

    /** For a change from which nothing follows, since the attempt keeps its state. */
    void progress(AttemptId id, UnaryOperator<Attempt> step) {
        database.write(tables -> {
            tables.attempts().save(step.apply(tables.attempts().get(id)));
            return true;
        });
        changes.progressed(Long.toString(id.task()));
    }

    <T> T read(Function<Tables, T> work) {
        return database.read(work);
    }

    ZonedDateTime now() {
        return ZonedDateTime.now(clock);
    }
}
