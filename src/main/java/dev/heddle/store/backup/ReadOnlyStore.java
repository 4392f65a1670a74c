package dev.heddle.store.backup;

import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.database.Database;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.state.TableReader;
import java.nio.file.Path;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** The embedded store, opened read-only, which works even on a full disk. No server may have it open. */
public final class ReadOnlyStore implements AutoCloseable {
    private final SingleConnectionDataSource source;

    public ReadOnlyStore(Path dataDir, H2Login login) {
        source = new SingleConnectionDataSource(url(dataDir), login.user(), login.password(), true);
    }

    static String url(Path dataDir) {
        return StoreConfiguration.h2Url(dataDir) + ";IFEXISTS=TRUE;ACCESS_MODE_DATA=r";
    }

    public HistoryReader history() {
        Database database = Database.unchanged(source);
        // A store of format 1 has no log, and cannot be migrated before there is room.
        return new HistoryReader(
                database, database.hasLog() ? Backlog.replay(new TableReader(database, 0)) : Backlog.empty());
    }

    @Override
    public void close() {
        source.destroy();
    }
}
