package dev.heddle.store.database;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.api.AppId;
import dev.heddle.api.ProblemException;
import dev.heddle.store.format.UnreadableRowException;
import java.nio.channels.OverlappingFileLockException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import javax.sql.DataSource;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.h2.message.DbException;
import org.h2.mvstore.MVStore;
import org.hibernate.StatelessSession;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.RowCallbackHandler;
import org.springframework.jdbc.core.RowMapper;

/** An open database: runs queries, and makes commits durable. */
public final class Database {
    /** Fewer than the pool's ten connections, so that no flood of reads keeps a commit waiting for one. */
    private static final int MAX_READERS = 6;

    /** How long reads fail fast after one got no connection. Otherwise each queued read would wait for the timeout. */
    private static final Duration REFUSE_READS = Duration.ofSeconds(1);

    /** The pool's own 30 s would hold up the next try at a recovery. */
    private static final Duration REOPEN_WAIT = Duration.ofSeconds(5);

    private static final int FETCH_ROWS = 1000;
    private static final int H2_ALREADY_OPEN = 90020;
    private static final int H2_FILE_CORRUPTED = 90030;

    private final DataSource dataSource;
    private final JdbcTemplate jdbc;
    private final boolean embedded;
    private final @Nullable CommitMarker marker;
    private final Semaphore readers = new Semaphore(MAX_READERS, true);
    private final Object largeRows = new Object();
    private volatile long refuseReadsUntilNanos = System.nanoTime();

    private Database(DataSource dataSource, boolean embedded, @Nullable CommitMarker marker) {
        this.marker = marker;
        this.dataSource = dataSource;
        this.embedded = embedded;
        jdbc = new JdbcTemplate(dataSource);
        jdbc.setFetchSize(FETCH_ROWS);
    }

    public static Database open(DataSource dataSource) {
        Postgres postgres = Postgres.behind(dataSource);
        if (postgres != null) {
            return open(postgres, connection -> {});
        }
        try (Connection connection = dataSource.getConnection()) {
            Schema.upgrade(dataSource, connection);
            return new Database(
                    dataSource,
                    connection.getMetaData().getDatabaseProductName().equals("H2"),
                    null);
        } catch (SQLException e) {
            throw cannotOpen(e);
        }
    }

    /** {@code check} sees the database before any table is made in it. */
    public static Database open(Postgres postgres, Postgres.Work check) {
        return new Database(postgres.prepare(check), false, null);
    }

    public static boolean isAlreadyOpen(SQLException failure) {
        return failure.getErrorCode() == H2_ALREADY_OPEN;
    }

    public static StoreException cannotOpen(SQLException failure) {
        return new StoreException(
                isAlreadyOpen(failure)
                        ? "another server is using the store in this data directory; stop it, or choose another --data-dir"
                        : "cannot open the store: " + StoreException.firstLine(failure.getMessage()),
                failure);
    }

    /** The same database, whose progress is noted in this marker. */
    public Database markedIn(CommitMarker marker) {
        return new Database(dataSource, embedded, marker);
    }

    /** Only the store in a server's data directory has one. */
    public @Nullable CommitMarker marker() {
        return marker;
    }

    /** Names the ways out if a recovery failed on a row that it cannot do without, or H2 found its file damaged. */
    public RuntimeException explained(RuntimeException failure) {
        if (failure instanceof UnreadableRowException) {
            String salvage = marker == null ? "`heddle salvage --spring.datasource.url=URL`" : marker.salvage();
            return new StoreException(
                    failure.getMessage() + ". Repair the row, restore a backup, or go on without it after " + salvage,
                    failure);
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (marker != null && cause instanceof SQLException sql && sql.getErrorCode() == H2_FILE_CORRUPTED) {
                return marker.damaged(sql);
            }
        }
        return failure;
    }

    /** Wraps a database without migrating it, to read it. */
    public static Database unchanged(DataSource dataSource) {
        return new Database(dataSource, true, null);
    }

    public boolean hasTable(String name) {
        return Boolean.TRUE.equals(
                jdbc.execute((ConnectionCallback<Boolean>) connection -> Schema.hasTable(connection, name)));
    }

    /** False only for an {@link #unchanged} store of format 1. */
    public boolean hasLog() {
        return Boolean.TRUE.equals(jdbc.execute((ConnectionCallback<Boolean>) Schema::hasLog));
    }

    public boolean embedded() {
        return embedded;
    }

    public DataSource dataSource() {
        return dataSource;
    }

    /**
     * H2 closes its file when a write fails, but its connections still appear valid. It opens the file again only once
     * all of them are closed.
     *
     * <p>On a full disk it may also abandon the file with its lock held, and then refuses to open it as "already in
     * use". Nothing refers to that lock any more, so only the garbage collector can release it.
     */
    public void reopen(RuntimeException failure) {
        if (embedded && dataSource instanceof HikariDataSource pool) {
            pool.getHikariPoolMXBean().softEvictConnections();
            pool.getHikariConfigMXBean().setConnectionTimeout(REOPEN_WAIT.toMillis());
            if (NestedExceptionUtils.getRootCause(failure) instanceof OverlappingFileLockException) {
                System.gc();
            }
        }
    }

    /** Returns once the session's transaction would survive a power cut. */
    public void commit(StatelessSession session) {
        session.getTransaction().commit();
        refuseReadsUntilNanos = System.nanoTime();
        if (embedded) {
            session.doWork(Database::syncEmbedded);
        }
    }

    /**
     * Writes and syncs what H2 has committed. Its own {@code checkpoint sync} does not wait for a chunk that its background
     * thread has just queued.
     */
    public static void syncEmbedded(Connection connection) throws SQLException {
        SessionLocal session =
                (SessionLocal) connection.unwrap(JdbcConnection.class).getSession();
        try {
            MVStore store = session.getDatabase().getStore().getMvStore();
            store.commit();
            store.executeFilestoreOperation(store::sync);
        } catch (RuntimeException e) {
            throw DbException.toSQLException(e);
        }
    }

    public List<Integer> numbers(Sql query) {
        return list(query, (row, number) -> row.getInt(1));
    }

    /** For a query that selects {@code cluster_id, app_number}. */
    public List<AppId> appIds(Sql query) {
        return list(query, (row, number) -> new AppId(row.getLong(1), row.getInt(2)));
    }

    public boolean exists(Sql query) {
        return findFirst(query, (row, number) -> true).isPresent();
    }

    public <T> Optional<T> findFirst(Sql query, RowMapper<T> mapper) {
        return list(query, mapper).stream().findFirst();
    }

    public <T> List<T> list(Sql query, RowMapper<T> mapper) {
        List<T> values = new ArrayList<>();
        forEachRow(query, row -> values.add(mapper.mapRow(row, values.size())));
        return values;
    }

    /**
     * For a query of rows that can take many megabytes. H2 loads a whole row into this heap whatever
     * is selected, so it runs one such query at a time. It also keeps the last row of each statement that a connection
     * has cached, and a union is never cached.
     */
    public void forEachLargeRow(Sql query, int columns, RowCallbackHandler action) {
        if (embedded) {
            String noRow = "select null" + ", null".repeat(columns - 1) + " where false";
            synchronized (largeRows) {
                forEachRow(new Sql(query.text() + " union all " + noRow, query.arguments()), action);
            }
        } else {
            forEachRow(query, action);
        }
    }

    /** Call it after a statement that deleted large rows, since H2 would keep the last one with the statement. */
    public void forgetStatements(Connection connection) throws SQLException {
        if (embedded) {
            // H2 empties a connection's cache of statements when its schema is set.
            connection.setSchema(connection.getSchema());
        }
    }

    public void forEachRow(Sql query, RowCallbackHandler action) {
        readers.acquireUninterruptibly();
        try {
            // Read before the clock, since each commit sets it to the present.
            long untilNanos = refuseReadsUntilNanos;
            if (System.nanoTime() - untilNanos < 0) {
                throw ProblemException.unavailable("the store does not answer; try again");
            }
            jdbc.query(query.text(), action, query.arguments().toArray());
        } catch (CannotGetJdbcConnectionException e) {
            refuseReadsUntilNanos = System.nanoTime() + REFUSE_READS.toNanos();
            throw e;
        } finally {
            readers.release();
        }
    }
}
