package dev.coppice.orchestrator.store;

import dev.coppice.orchestrator.migration.OldJsonConverter;
import org.jdbi.v3.core.Handle;

/** Moves the options of each stored task and job into their {@code request}. */
final class OptionsMigration {
    static final String SCRIPT = "019-options-and-pins.sql";

    private OptionsMigration() {}

    static void run(Handle handle) {
        StoredJsonRewriter.rewrite(handle, "tasks", "options", OldJsonConverter::nestOptions);
        StoredJsonRewriter.rewrite(handle, "jobs", "description", OldJsonConverter::nestJobOptions);
    }
}
