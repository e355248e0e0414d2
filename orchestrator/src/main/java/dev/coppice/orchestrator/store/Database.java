package dev.coppice.orchestrator.store;

import static java.util.Objects.requireNonNullElse;

import dev.coppice.orchestrator.error.Refusal;
import dev.coppice.worker.filesystem.BundledFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** The SQLite file, brought up to this version's schema. Every call blocks. */
public final class Database implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Database.class);

    /** In order. A released migration is never edited; {@code user_version} counts those applied. */
    static final List<String> MIGRATIONS = List.of(
            "001-tasks.sql",
            "002-outbox.sql",
            "003-schedules.sql",
            "004-reviews.sql",
            "005-activity.sql",
            "006-line.sql",
            "007-loops.sql",
            "008-fleet.sql",
            "009-submissions.sql",
            "010-landings.sql",
            TurnsMigration.SCRIPT,
            "012-schedule-accounts.sql",
            "013-evidence.sql",
            "014-holds.sql",
            "015-batches.sql",
            "016-search.sql",
            "017-forges.sql",
            "018-page-reasons.sql",
            OptionsMigration.SCRIPT);

    /** What follows a script, where SQL alone would be unreadable. */
    private static final Map<String, Consumer<Handle>> ROW_MIGRATIONS =
            Map.of(TurnsMigration.SCRIPT, TurnsMigration::run, OptionsMigration.SCRIPT, OptionsMigration::run);

    private final Path file;
    private final Jdbi jdbi;
    private StatementCache statements = new StatementCache();
    private Handle shared;
    private boolean faulted;

    private Database(Path file, Jdbi jdbi, Handle shared) {
        this.file = file;
        this.jdbi = jdbi;
        this.shared = shared.setStatementBuilder(statements);
    }

    public static Database open(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(30_000);
        config.enforceForeignKeys(true);
        // The driver would run one more query after each insert.
        config.setGetGeneratedKeys(false);
        Jdbi jdbi = connect(file, config);
        try {
            // To close a writable connection would fold the write-ahead log of a killed server into the file.
            if (Files.exists(file.resolveSibling(file.getFileName() + "-wal"))) {
                SQLiteConfig readOnly = new SQLiteConfig();
                readOnly.setReadOnly(true);
                connect(file, readOnly).useHandle(handle -> knownVersion(handle, file));
            }
            return new Database(file, jdbi, migrated(jdbi.open(), file));
        } catch (JdbiException e) {
            throw StorageFaultExplainer.explain(e, file)
                    .orElseGet(() -> Refusal.unavailable("cannot open " + file + " ("
                            + requireNonNullElse(e.getCause(), e).getMessage()
                            + "); restore a copy or move the file away: branches and logs are not in it"));
        }
    }

    private static Jdbi connect(Path file, SQLiteConfig config) {
        SQLiteDataSource source = new SQLiteDataSource(config);
        // As a URI, so that a question mark in a folder's name is not taken for options.
        source.setUrl("jdbc:sqlite:" + file.toUri());
        Jdbi jdbi = Jdbi.create(source);
        // Its settings never change, so no statement needs a copy of them all.
        jdbi.getConfig().setEagerCopies(false);
        return jdbi;
    }

    private static int knownVersion(Handle handle, Path file) {
        int version = handle.createQuery("PRAGMA user_version").mapTo(int.class).one();
        if (version > MIGRATIONS.size()) {
            throw Refusal.unavailable(file + " was written by a newer Coppice, and is left untouched; upgrade Coppice");
        }
        return version;
    }

    private static Handle migrated(Handle handle, Path file) {
        try {
            migrate(handle, knownVersion(handle, file));
            return handle;
        } catch (RuntimeException e) {
            abandon(handle);
            throw e;
        }
    }

    private static void migrate(Handle handle, int version) {
        handle.createQuery("PRAGMA journal_mode = WAL").mapTo(String.class).one();
        for (String migration : MIGRATIONS.subList(version, MIGRATIONS.size())) {
            handle.useTransaction(transaction -> {
                Arrays.stream(BundledFiles.text(Database.class, migration).split(";\n"))
                        .filter(sql -> !sql.isBlank())
                        .forEach(transaction::execute);
                ROW_MIGRATIONS.getOrDefault(migration, none -> {}).accept(transaction);
                transaction.execute("PRAGMA user_version = " + (MIGRATIONS.indexOf(migration) + 1));
            });
        }
    }

    /** For the {@link Outbox}, whose deliveries are not part of any task's transaction. */
    public synchronized <T> T withHandle(Function<Handle, T> work) {
        return use(() -> work.apply(shared));
    }

    public synchronized <T> T write(Function<Tables, T> work) {
        return use(() -> shared.inTransaction(handle -> work.apply(new Tables(handle))));
    }

    public synchronized <T> T read(Function<Tables, T> work) {
        return use(() -> work.apply(new Tables(shared)));
    }

    private <T> T use(Supplier<T> work) {
        try {
            if (faulted) {
                reconnect();
            }
            return work.get();
        } catch (JdbiException e) {
            statements.clear();
            Refusal refusal = StorageFaultExplainer.explain(e, file).orElseThrow(() -> e);
            faulted = true;
            throw refusal;
        }
    }

    /** After SQLite has undone a transaction by itself, its driver no longer knows whether one is open. */
    private void reconnect() {
        // Opened first, since the last connection takes the shared memory with it, and a full disk has no room for
        // more.
        Handle fresh = jdbi.open();
        abandon(shared);
        statements = new StatementCache();
        shared = fresh.setStatementBuilder(statements);
        faulted = false;
    }

    private static void abandon(Handle handle) {
        try {
            handle.close();
        } catch (JdbiException e) {
            LOG.debug("a connection did not close cleanly", e);
        }
    }

    @Override
    public synchronized void close() {
        shared.close();
    }
}
