package dev.coppice.orchestrator.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jdbi.v3.core.statement.DefaultStatementBuilder;
import org.jdbi.v3.core.statement.StatementContext;
import org.sqlite.jdbc4.JDBC4PreparedStatement;

/**
 * Reuses one connection's statements, since SQLite takes longer to prepare most than to run them. Values are always
 * bound, so there are few. The driver closes them with the connection.
 */
final class KeptStatements extends DefaultStatementBuilder {
    private final Map<String, PreparedStatement> idle = new HashMap<>();
    private final IdentityHashMap<Statement, String> lent = new IdentityHashMap<>();

    @Override
    public PreparedStatement create(Connection connection, String sql, StatementContext context) throws SQLException {
        PreparedStatement kept = idle.remove(sql);
        PreparedStatement statement = kept == null ? super.create(connection, sql, context) : kept;
        lent.put(statement, sql);
        return statement;
    }

    @Override
    public void close(Connection connection, String template, Statement statement) throws SQLException {
        String sql = lent.remove(statement);
        // The driver finalizes a statement that has failed, though isClosed() does not say so.
        if (sql != null
                && statement instanceof JDBC4PreparedStatement prepared
                && !prepared.pointer.isClosed()
                && !idle.containsKey(sql)) {
            prepared.clearParameters();
            idle.put(sql, prepared);
        } else {
            super.close(connection, template, statement);
        }
    }
}
