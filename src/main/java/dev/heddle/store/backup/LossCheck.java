package dev.heddle.store.backup;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.CommitMarker.Position;
import dev.heddle.store.database.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/** Refuses an embedded store that has lost acknowledged changes, before anything can write to its file. */
public final class LossCheck {
    private LossCheck() {}

    /** Checks the store of this data directory, and then opens it through the pool. */
    public static Database open(Path dataDir, H2Login login, HikariDataSource pool) {
        CommitMarker marker = run(dataDir, login);
        login.removeFrom(dataDir);
        pool.setUsername(H2Login.NONE.user());
        pool.setPassword(H2Login.NONE.password());
        return Database.open(pool).markedIn(marker);
    }

    /** Returns the marker to keep up from now on. */
    public static CommitMarker run(Path dataDir, H2Login login) {
        CommitMarker marker = new CommitMarker(dataDir);
        Position reached = marker.read();
        if (Position.START.equals(reached)) {
            // The first start did not get as far as a recovery.
            return marker;
        }
        Position stored = stored(dataDir, login);
        marker.check(stored);
        if (reached == null && stored.epoch() == 0) {
            if (Files.exists(StoreConfiguration.h2File(dataDir)) || Restore.hasFiles(dataDir.resolve("blobs"))) {
                throw marker.lost("it is empty or missing, but the data directory has been used");
            }
            marker.write(Position.START, true);
        }
        return marker;
    }

    static Position stored(Path dataDir, H2Login login) {
        if (StoreConfiguration.h2File(dataDir).toFile().length() == 0) {
            return Position.START;
        }
        try (Connection store = login.connect(ReadOnlyStore.url(dataDir))) {
            return Position.of(store);
        } catch (SQLException e) {
            throw H2Login.cannotOpen(dataDir, e);
        }
    }
}
