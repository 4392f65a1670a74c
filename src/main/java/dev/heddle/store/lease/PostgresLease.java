package dev.heddle.store.lease;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.store.database.Sql;
import dev.heddle.store.database.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;

/** The lease, as the single row of the table {@code lease}. Its own connection keeps renewals from being delayed. */
public final class PostgresLease implements Lease, AutoCloseable {
    private static final long CONNECTION_WAIT_MS = 1000;
    private static final long VALIDATION_MS = 500;
    private static final String SILENCE_SECONDS = "2";

    /** The second column is read as it was before the update, so it counts only if the claim is lost. */
    private static final String CLAIM = """
            with won as (
                update lease
                   set holder = ?, seat = ?, url = ?, expires_at = clock_timestamp() + ? * interval '1 millisecond'
                 where holder = ? or seat = ? or expires_at <= clock_timestamp()
                returning id)
            select exists (select from won), (select url from lease where expires_at > clock_timestamp())""";

    private static final String HELD = "select from lease where holder = ? and expires_at > clock_timestamp()";

    /**
     * Ends the sessions that lock the epoch. It checks the lease in the same statement, so that a server that was
     * paused and lost the lease cannot end its successor's sessions.
     */
    private static final String EVICT = """
            select pg_terminate_backend(pid) from pg_locks
             where database = (select oid from pg_database where datname = current_database())
               and relation = 'store'::regclass
               and mode in ('RowShareLock', 'RowExclusiveLock')
               and pid <> pg_backend_pid()
               and exists (""" + HELD + ")";

    private final String holder = UUID.randomUUID().toString();
    private final HikariDataSource pool = new HikariDataSource();
    private final JdbcTemplate jdbc = new JdbcTemplate(pool);

    public PostgresLease(HikariConfig main) {
        pool.setPoolName("heddle-lease");
        pool.setJdbcUrl(main.getJdbcUrl());
        pool.setUsername(main.getUsername());
        pool.setPassword(main.getPassword());
        pool.setSchema(main.getSchema());
        pool.setConnectionInitSql(main.getConnectionInitSql());
        pool.setDataSourceProperties(main.getDataSourceProperties());
        pool.addDataSourceProperty("socketTimeout", SILENCE_SECONDS);
        pool.setMaximumPoolSize(1);
        pool.setConnectionTimeout(CONNECTION_WAIT_MS);
        pool.setValidationTimeout(VALIDATION_MS);
    }

    @Override
    public ClaimResult claim(Candidate candidate) {
        return jdbc.queryForObject(
                CLAIM,
                (row, number) -> row.getBoolean(1)
                        ? new ClaimResult(true, candidate.url())
                        : new ClaimResult(false, row.getString(2)),
                holder,
                candidate.seat(),
                candidate.url(),
                candidate.duration().toMillis(),
                holder,
                candidate.seat());
    }

    @Override
    public void release() {
        jdbc.update(
                "update lease set holder = null, seat = null, url = null, expires_at = '-infinity' where holder = ?",
                holder);
    }

    /**
     * Locks the epoch's row for this transaction, and throws unless this server holds the lease. A frozen leader would
     * keep that lock for as long as its connection lives, so its session is ended first.
     */
    public void lockEpochAsHolder(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // If another takes the lock right after the eviction, the next try evicts that one.
            statement.execute("set local lock_timeout = '500ms'");
            findsRow(connection, EVICT);
            statement.execute("select from store for update");
        }
        // Checked under the lock: a server that takes the lease after this needs the lock too, so gets a later epoch.
        if (!findsRow(connection, HELD)) {
            throw new StoreException("this server does not hold the lease");
        }
    }

    @Override
    public void close() {
        pool.close();
    }

    private boolean findsRow(Connection connection, String sql) throws SQLException {
        return Sql.of(sql, holder).findFirst(connection, (row, number) -> true).isPresent();
    }
}
