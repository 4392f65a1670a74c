package dev.heddle.store.state;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.store.database.Database;
import dev.heddle.store.lease.PostgresLease;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.log.StateLoader;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** The parts that only a database shared by several servers has: the lease, and snapshots for standbys. */
public record SharedStore(Database database, PostgresLease lease) implements AutoCloseable {

    /** Null for a database that only one server can open. */
    public static @Nullable SharedStore on(Database database) {
        return !database.embedded() && database.dataSource() instanceof HikariDataSource pool
                ? new SharedStore(database, new PostgresLease(pool))
                : null;
    }

    /**
     * Passes a read-only snapshot of the live state to {@code use}, without disturbing the leader. It has no
     * applications until their containers and tasks have been upgraded from format 1.
     */
    public <T> T peek(Function<RecoveredState, T> use) {
        TransactionTemplate snapshot = new TransactionTemplate(new DataSourceTransactionManager(database.dataSource()));
        snapshot.setReadOnly(true);
        snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        return Objects.requireNonNull(snapshot.execute(status -> {
            // Building a large cluster's state takes longer than a commit may pause, and this locks no row.
            new JdbcTemplate(database.dataSource()).execute("set local idle_in_transaction_session_timeout = '10min'");
            RecoveredState state = read();
            return use.apply(
                    database.hasTable("containers")
                            ? new RecoveredState(
                                    state.epoch(),
                                    state.cluster(),
                                    state.settings(),
                                    state.nodes(),
                                    List.of(),
                                    List.of())
                            : state);
        }));
    }

    private RecoveredState read() {
        TableReader tables = new TableReader(database, Runtime.getRuntime().maxMemory());
        try {
            return new StateLoader(tables, Backlog.replay(tables)).read(Integer.MAX_VALUE);
        } catch (RuntimeException e) {
            throw database.explained(e);
        }
    }

    @Override
    public void close() {
        lease.close();
    }
}
