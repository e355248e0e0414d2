package dev.coppice.orchestrator.store;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.api.Refusal;
import dev.coppice.worker.files.Resources;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** The SQLite file, brought up to this version's schema. Every call blocks. */
public final class Database implements AutoCloseable {
    /** In order. A released migration is never edited; {@code user_version} counts those applied. */
    private static final List<String> MIGRATIONS = List.of(
            "001-tasks.sql",
            "002-outbox.sql",
            "003-schedules.sql",
            "004-reviews.sql",
            "005-activity.sql",
            "006-line.sql",
            "007-loops.sql",
            "008-fleet.sql");

    private final Jdbi jdbi;
    private final Handle shared;

    private Database(Jdbi jdbi, Handle shared) {
        this.jdbi = jdbi;
        this.shared = shared;
    }

    public static Database open(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(30_000);
        config.enforceForeignKeys(true);
        SQLiteDataSource source = new SQLiteDataSource(config);
        // As a URI, so that a question mark in a folder's name is not taken for options.
        source.setUrl("jdbc:sqlite:" + file.toUri());
        Jdbi jdbi = Jdbi.create(source);
        try {
            Handle handle = jdbi.open();
            migrate(handle, file);
            return new Database(jdbi, handle);
        } catch (JdbiException e) {
            throw Refusal.unavailable(
                    "cannot open " + file + " ("
                            + requireNonNullElse(e.getCause(), e).getMessage()
                            + "); check the disk and the folder's permissions, or move a damaged file away: branches are not in it");
        }
    }

    private static void migrate(Handle handle, Path file) {
        int version = handle.createQuery("PRAGMA user_version").mapTo(int.class).one();
        if (version > MIGRATIONS.size()) {
            handle.close();
            throw Refusal.unavailable(file + " was written by a newer Coppice, and is left untouched; upgrade Coppice");
        }
        handle.createQuery("PRAGMA journal_mode = WAL").mapTo(String.class).one();
        for (String migration : MIGRATIONS.subList(version, MIGRATIONS.size())) {
            handle.useTransaction(transaction -> {
                Arrays.stream(Resources.text(Database.class, migration).split(";\n"))
                        .filter(sql -> !sql.isBlank())
                        .forEach(transaction::execute);
                transaction.execute("PRAGMA user_version = " + (MIGRATIONS.indexOf(migration) + 1));
            });
        }
    }

    /** For stores that keep their own connections. */
    public Jdbi jdbi() {
        return jdbi;
    }

    public synchronized <T> T write(Function<Tables, T> work) {
        return shared.inTransaction(handle -> work.apply(new Tables(handle)));
    }

    public synchronized <T> T read(Function<Tables, T> work) {
        return work.apply(new Tables(shared));
    }

    @Override
    public synchronized void close() {
        shared.close();
    }
}
