package dev.heddle.store;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.store.database.Database;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.state.Entities;
import dev.heddle.store.state.JpaStateStore;
import org.hibernate.SessionFactory;
import org.springframework.jdbc.core.JdbcTemplate;

/** The store's parts on one database, without Spring. */
public record OpenStore(HikariDataSource pool, SessionFactory sessions, JpaStateStore store, HistoryReader history)
        implements AutoCloseable {
    public static OpenStore at(String url) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(url);
        return on(pool);
    }

    static OpenStore on(HikariDataSource pool) {
        try {
            Database database = Database.open(pool);
            SessionFactory sessions = Entities.sessionFactory(database);
            JpaStateStore store = new JpaStateStore(database, sessions, null);
            return new OpenStore(pool, sessions, store, new HistoryReader(store));
        } catch (RuntimeException e) {
            pool.close();
            throw e;
        }
    }

    public void execute(String sql) {
        new JdbcTemplate(pool).execute(sql);
    }

    /** Deletes all records, and returns the epoch of a new recovery. */
    public int empty() {
        return store.log().inTurn(() -> {
            for (String table :
                    ("cluster settings nodes submissions apps app_listing app_tags attempts asks ask_counts blocks"
                                    + " block_tasks long_diagnostics unreadable_rows events audit resource_usage purging expired commit_log")
                            .split(" ")) {
                execute("truncate table " + table);
            }
            execute("update store set checkpoint_number = 0");
            return store.recover().epoch();
        });
    }

    @Override
    public void close() {
        store.close();
        sessions.close();
        pool.close();
    }
}
