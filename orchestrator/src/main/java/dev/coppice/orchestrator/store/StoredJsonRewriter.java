package dev.coppice.orchestrator.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.coppice.orchestrator.api.Json;
import java.util.List;
import java.util.function.Consumer;
import org.jdbi.v3.core.Handle;

/** Changes the JSON in a column, for a migration. */
final class StoredJsonRewriter {
    private StoredJsonRewriter() {}

    /** One row at a time, since all of them may not fit the memory. */
    static void rewrite(Handle handle, String table, String column, Consumer<ObjectNode> update) {
        for (long rowId : rowIds(handle, table, column)) {
            ObjectNode record = object(handle.select("SELECT " + column + " FROM " + table + " WHERE rowid = ?", rowId)
                    .mapTo(String.class)
                    .one());
            update.accept(record);
            handle.execute("UPDATE " + table + " SET " + column + " = ? WHERE rowid = ?", record.toString(), rowId);
        }
    }

    static List<Long> rowIds(Handle handle, String table, String column) {
        return handle.createQuery("SELECT rowid FROM " + table + " WHERE " + column + " IS NOT NULL")
                .mapTo(long.class)
                .list();
    }

    static ObjectNode object(String json) {
        return Json.read(json, ObjectNode.class);
    }
}
