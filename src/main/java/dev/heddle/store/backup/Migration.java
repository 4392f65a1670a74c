package dev.heddle.store.backup;

import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.blob.FolderBlobStore;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Postgres;
import dev.heddle.store.database.Schema;
import dev.heddle.store.database.StoreException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.util.function.Consumer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Moves an embedded store and its blobs to PostgreSQL, so that at no moment could servers start on both. It marks the
 * database as unfinished, fills it in one transaction, marks the data directory as moved, and then commits, which
 * removes the first mark.
 *
 * @param dataDir a data directory whose lock the caller holds
 * @param given the login in the settings
 */
public record Migration(Path dataDir, Postgres postgres, H2Login given) {
    /** Reports the outcome in one line. */
    public void run(Consumer<String> report) {
        postgres.withConnection(connection -> {
            try {
                report.accept(moveTo(connection));
            } catch (IOException | DataAccessException e) {
                String why = NestedExceptionUtils.getMostSpecificCause(e).toString();
                throw new StoreException(
                        "cannot move the store to " + postgres.place() + ": " + StoreException.firstLine(why)
                                + "; correct that, and run the command again",
                        e);
            }
        });
    }

    private String moveTo(Connection connection) throws SQLException, IOException {
        JdbcTemplate target = new JdbcTemplate(new SingleConnectionDataSource(connection, true));
        PostgresMarker marker = new PostgresMarker(dataDir);
        if (PostgresMarker.holdsCluster(connection)) {
            if (marker.saysMovedTo(postgres)) {
                return "The store has already been moved to " + postgres.place();
            }
            throw notEmpty();
        }
        if (!Schema.hasTable(connection, Postgres.UNFINISHED_MIGRATION)) {
            marker.requireAbsent();
        }
        H2Login login = given.ifNeededBy(dataDir);
        LossCheck.run(dataDir, login);
        login.removeFrom(dataDir);
        String url = StoreConfiguration.h2Url(dataDir) + ";IFEXISTS=TRUE";
        try (SingleConnectionDataSource source = new SingleConnectionDataSource(url, "", "", true)) {
            postgres.upgrade(connection);
            target.execute("create table if not exists " + Postgres.UNFINISHED_MIGRATION + " ()");
            Database.open(source);

            connection.setAutoCommit(false);
            target.execute("set local synchronous_commit = on");
            if (target.update("delete from store where epoch = 0") != 1) {
                // A server, or another migration, has come first. The mark would keep its cluster from starting again.
                target.execute("drop table if exists " + Postgres.UNFINISHED_MIGRATION);
                connection.commit();
                throw notEmpty();
            }
            StoreCopy copy = new StoreCopy(new JdbcTemplate(source), target);
            copy.copyTables();
            copy.copyBlobs(new FolderBlobStore(dataDir.resolve("blobs"), Clock.systemUTC()));
            target.execute("drop table " + Postgres.UNFINISHED_MIGRATION);
            marker.writeMovedTo(postgres);
            connection.commit();
            return "Moved " + copy.summary() + " to " + postgres.place();
        }
    }

    private StoreException notEmpty() {
        return new StoreException("the database at " + postgres.place()
                + " holds a cluster already; use an empty database, or an empty schema with ?currentSchema=");
    }
}
