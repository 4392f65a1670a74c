package dev.heddle.store.database;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.StringJoiner;
import javax.sql.DataSource;
import org.flywaydb.core.api.CoreErrorCode;
import org.flywaydb.core.api.FlywayException;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** Configures and checks the connection to PostgreSQL. No message from here contains the password. */
public final class Postgres {
    /** A table that exists only until a store has been copied in from H2. No server starts while it does. */
    public static final String UNFINISHED_MIGRATION = "unfinished_migration";

    private static final Logger LOG = LoggerFactory.getLogger(Postgres.class);

    /** The same parameter in the URL wins over each of these. Times are seconds. */
    private static final Map<String, String> DRIVER_DEFAULTS = Map.of(
            "ApplicationName", "heddle",
            "reWriteBatchedInserts", "true",
            "connectTimeout", "3",
            "loginTimeout", "10",
            "socketTimeout", "30",
            "tcpKeepAlive", "true",
            "targetServerType", "primary",
            // Otherwise an error quotes the failed row, including any secrets.
            "logServerErrorDetail", "false");

    /**
     * A server that freezes inside a transaction must not keep its locks from the next leader. And with
     * synchronous_commit off, a commit returns before it is on the disk; any stricter value is left alone.
     */
    private static final String SESSION_SETTINGS = """
            select set_config('idle_in_transaction_session_timeout', '5s', false),
                   case when current_setting('synchronous_commit') = 'off'
                        then set_config('synchronous_commit', 'on', false) end""";

    private static final long CONNECTION_WAIT_MS = 3000;
    private static final long VALIDATION_MS = 2000;
    private static final long KEEPALIVE_MS = 30_000;

    private final HikariDataSource pool;
    private final String place;

    public interface Work {
        void run(Connection connection) throws SQLException;
    }

    private Postgres(HikariDataSource pool, String place) {
        this.pool = pool;
        this.place = place;
    }

    /** Null for any other database. */
    public static @Nullable Postgres behind(DataSource dataSource) {
        if (dataSource instanceof HikariDataSource pool
                && String.valueOf(pool.getJdbcUrl()).startsWith("jdbc:postgresql:")) {
            return new Postgres(pool, place(pool.getJdbcUrl()));
        }
        return null;
    }

    /** The hosts, ports and database. */
    public String place() {
        return place;
    }

    /** Returns the pool, which must not have connected yet. */
    DataSource prepare(Work check) {
        withConnection(connection -> {
            if (Schema.hasTable(connection, UNFINISHED_MIGRATION)) {
                throw new StoreException("`heddle migrate` has not finished filling the database at " + place
                        + "; wait for it, or run it again");
            }
            check.run(connection);
            upgrade(connection);
        });
        return pool;
    }

    /** Makes the tables, or brings them up to date. The connection is that of {@link #withConnection}. */
    public void upgrade(Connection connection) throws SQLException {
        Schema.upgradeShared(withoutTimeouts(), connection);
    }

    /** Runs work on a connection without time limits, outside the pool, and explains a failure in one line. */
    public void withConnection(Work work) {
        if (!pool.isRunning()) {
            applyDefaults();
        }
        try (Connection connection = withoutTimeouts().getConnection()) {
            checkSettings(connection);
            work.run(connection);
        } catch (SQLException e) {
            throw new StoreException("cannot use PostgreSQL at " + place + ": " + explain(e), e);
        } catch (FlywayException e) {
            if (e.getErrorCode() != CoreErrorCode.NON_EMPTY_SCHEMA_WITHOUT_SCHEMA_HISTORY_TABLE) {
                throw e;
            }
            throw new StoreException(
                    "the database at " + place + " has tables that are not Heddle's; use an empty database,"
                            + " or name an empty schema with ?currentSchema= in the URL",
                    e);
        }
    }

    private void applyDefaults() {
        HikariConfig unset = new HikariConfig();
        DRIVER_DEFAULTS.forEach(pool.getDataSourceProperties()::putIfAbsent);
        String own = pool.getConnectionInitSql();
        pool.setConnectionInitSql(own == null ? SESSION_SETTINGS : SESSION_SETTINGS + "; " + own);
        if (pool.getConnectionTimeout() == unset.getConnectionTimeout()) {
            pool.setConnectionTimeout(CONNECTION_WAIT_MS);
        }
        if (pool.getValidationTimeout() == unset.getValidationTimeout()) {
            pool.setValidationTimeout(VALIDATION_MS);
        }
        if (pool.getKeepaliveTime() == unset.getKeepaliveTime()) {
            pool.setKeepaliveTime(KEEPALIVE_MS);
        }
    }

    /** A migration may take minutes, and so may the wait for another server's. */
    private DataSource withoutTimeouts() {
        Properties properties = new Properties();
        properties.putAll(pool.getDataSourceProperties());
        properties.remove("socketTimeout");
        SimpleDriverDataSource direct =
                new SimpleDriverDataSource(new Driver(), pool.getJdbcUrl(), pool.getUsername(), pool.getPassword());
        direct.setConnectionProperties(properties);
        return direct;
    }

    private void checkSettings(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(
                        "select current_setting('server_encoding'), current_setting('fsync'), current_schema()")) {
            row.next();
            // One character that the database cannot hold would fail the commit of everyone's changes.
            if (!Set.of("UTF8", "SQL_ASCII").contains(row.getString(1))) {
                throw new StoreException("the database at " + place + " has the encoding " + row.getString(1)
                        + "; make one with createdb --encoding=UTF8 --template=template0");
            }
            if (row.getString(2).equals("off")) {
                LOG.warn(
                        "PostgreSQL at {} runs with fsync=off, so a power cut can lose what was acknowledged;"
                                + " set fsync=on",
                        place);
            }
            if (row.getString(3) == null) {
                throw new StoreException("the database at " + place
                        + " has no schema that this user may use; create the one that currentSchema names");
            }
        }
    }

    private static String explain(SQLException failure) {
        String said = StoreException.firstLine(failure.getMessage());
        Throwable root = NestedExceptionUtils.getMostSpecificCause(failure);
        String credentials = "; check spring.datasource.username and SPRING_DATASOURCE_PASSWORD";
        return switch (String.valueOf(failure.getSQLState())) {
            case "28P01" -> "it refuses the user or the password" + credentials;
            case "28000", "08004" -> said + credentials;
            case "3D000" -> "there is no such database; make it with createdb";
            case "08001" ->
                (root instanceof UnknownHostException ? "the host is unknown" : root.getMessage())
                        + "; check that it runs there, and spring.datasource.url";
            default -> said;
        };
    }

    /** The hosts, ports and database, without the parameters, among which a password may be. */
    private static String place(String url) {
        Properties parts = url.split("\\?", 2)[0].matches(".*[@;&=].*") ? null : Driver.parseURL(url, null);
        if (parts == null) {
            throw new StoreException("spring.datasource.url must look like jdbc:postgresql://host:5432/database;"
                    + " give the user as spring.datasource.username and the password as SPRING_DATASOURCE_PASSWORD");
        }
        String[] hosts = parts.getProperty("PGHOST", "").split(",");
        String[] ports = parts.getProperty("PGPORT", "").split(",");
        StringJoiner place = new StringJoiner(",", "", "/" + parts.getProperty("PGDBNAME", ""));
        for (int i = 0; i < hosts.length; i++) {
            place.add(hosts[i] + ":" + ports[i]);
        }
        return place.toString();
    }
}
