package dev.heddle.store.backup;

import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.blob.FolderBlobStore;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Postgres;
import dev.heddle.store.database.Schema;
import dev.heddle.store.database.Sql;
import dev.heddle.store.database.StoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import org.slf4j.LoggerFactory;

/**
 * A file in a data directory that says that its cluster is in PostgreSQL. It keeps a server with a wrong or missing URL
 * from starting another cluster, which would stop the containers of every agent that registered with it.
 */
public record PostgresMarker(Path dataDir) {
    private static final String FILE = "moved-to-postgresql";

    /** Call it before the embedded store is opened or made. */
    public void requireAbsent() {
        if (Files.exists(file())) {
            throw new StoreException("the cluster of " + dataDir + " is in the PostgreSQL database that " + file()
                    + " names; give that as --spring.datasource.url. For a new cluster, choose another --data-dir;"
                    + " to go back to H2, see docs/storage.md");
        }
    }

    /** Opens the database, unless this data directory's cluster is elsewhere, and then writes the marker. */
    public Database open(Postgres postgres) {
        Database database = Database.open(postgres, connection -> check(postgres, connection));
        String text = postgres.place() + "\nA server has started on it.\n";
        try {
            if (!says(text)) {
                write(text);
            }
        } catch (IOException e) {
            // A server on PostgreSQL needs no room in its data directory.
            LoggerFactory.getLogger(PostgresMarker.class).warn("Cannot write {}: {}", file(), e.toString());
        }
        return database;
    }

    /** The marker's place is not compared, since a database gets a new one with a restore or a new host name. */
    private void check(Postgres postgres, Connection connection) throws SQLException {
        if (Files.exists(file())) {
            if (!Schema.hasTable(connection, "store")) {
                throw new StoreException("the database at " + postgres.place() + " is empty, but the cluster of "
                        + dataDir + " is in the one that " + file() + " names; correct --spring.datasource.url, or"
                        + " load a dump first. To begin an empty cluster, delete that file");
            }
        } else if (StoreConfiguration.h2File(dataDir).toFile().length() > 0) {
            CommitMarker.Position reached = new CommitMarker(dataDir).read();
            // 0.1.0 noted no commits, and left its embedded store behind when it was given a database.
            if (reached == null ? !holdsCluster(connection) : reached.epoch() > 0) {
                throw new StoreException("the cluster of " + dataDir + " is in its own store/, and not at "
                        + postgres.place() + "; move it there with `heddle migrate`, or start without"
                        + " spring.datasource.url. To leave that cluster, choose another --data-dir");
            }
        }
    }

    static boolean holdsCluster(Connection connection) throws SQLException {
        return Schema.hasTable(connection, "store")
                && Sql.of("select 1 from store where epoch > 0")
                        .findFirst(connection, (row, number) -> true)
                        .isPresent();
    }

    /** Whether a migration wrote it for that database, and no server has started since. */
    boolean saysMovedTo(Postgres postgres) throws IOException {
        return says(postgres.place() + "\n");
    }

    void writeMovedTo(Postgres postgres) throws IOException {
        write(postgres.place() + "\n");
    }

    void delete() throws IOException {
        Files.deleteIfExists(file());
    }

    private boolean says(String text) throws IOException {
        return Files.exists(file()) && Files.readString(file()).equals(text);
    }

    private void write(String text) throws IOException {
        FolderBlobStore.sync(Files.writeString(file(), text));
        FolderBlobStore.sync(dataDir);
    }

    private Path file() {
        return dataDir.resolve(FILE);
    }
}
