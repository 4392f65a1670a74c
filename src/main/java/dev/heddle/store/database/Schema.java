package dev.heddle.store.database;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Locale;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;

/** Brings a database to the format that this version reads and writes. */
public final class Schema {
    /** The number of the last migration, which writes it to the {@code store} table. */
    public static final int FORMAT = 2;

    /** The key of PostgreSQL's advisory lock: "heddle" in ASCII. */
    private static final long MIGRATION_LOCK = 0x686564646c65L;

    private Schema() {}

    /** Flyway is slow to load, so a store that is up to date does without it. */
    static void upgrade(DataSource dataSource, Connection connection) throws SQLException {
        if (isBehind(connection)) {
            Flyway flyway = Flyway.configure(Schema.class.getClassLoader())
                    .dataSource(dataSource)
                    .load();
            // Flyway refuses to repeat a migration that it has seen fail, but each of ours can run twice.
            flyway.repair();
            flyway.migrate();
        }
    }

    /** On PostgreSQL: runs all migrations in one transaction, under a lock that closing the connection releases. */
    static void upgradeShared(DataSource dataSource, Connection connection) throws SQLException {
        if (!isBehind(connection)) {
            return;
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute("select pg_advisory_lock(" + MIGRATION_LOCK + ")");
        }
        if (isBehind(connection)) {
            Flyway.configure(Schema.class.getClassLoader())
                    .dataSource(dataSource)
                    .locations("db/migration", "db/postgresql")
                    .group(true)
                    .load()
                    .migrate();
        }
    }

    private static boolean isBehind(Connection connection) throws SQLException {
        int stored = storedFormat(connection);
        if (stored > FORMAT) {
            throw new StoreException("the store has format " + stored + ", but this Heddle reads only up to " + FORMAT
                    + "; run the newer Heddle that wrote it, or restore a backup");
        }
        return stored < FORMAT;
    }

    public static boolean hasTable(Connection connection, String name) throws SQLException {
        String table = connection.getMetaData().storesUpperCaseIdentifiers() ? name.toUpperCase(Locale.ROOT) : name;
        try (ResultSet tables = connection.getMetaData().getTables(null, connection.getSchema(), table, null)) {
            return tables.next();
        }
    }

    /** False for a store of format 1, even if its migration has begun. */
    static boolean hasLog(Connection connection) throws SQLException {
        return storedFormat(connection) >= 2;
    }

    static int storedFormat(Connection connection) throws SQLException {
        if (!hasTable(connection, "store")) {
            return 0;
        }
        return Sql.of("select format from store")
                .findFirst(connection, (row, number) -> row.getInt(1))
                .orElse(0);
    }
}
