package dev.heddle.store;

import dev.heddle.store.database.Database;
import dev.heddle.store.database.FailStopFiles;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.retention.HistoryPurger;
import dev.heddle.store.state.JpaStateStore;
import dev.heddle.store.state.SharedStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The store's beans, on the {@link OpeningStore} that the context was given. */
@Configuration(proxyBeanMethods = false)
public class StoreConfiguration {
    public static Path h2File(Path dataDir) {
        return dataDir.resolve("store/heddle.mv.db");
    }

    /** The URL of the embedded database. Makes its folder, for the owner alone: it holds keys and secrets. */
    public static String h2Url(Path dataDir) {
        Path folder = dataDir.toAbsolutePath().normalize().resolve("store");
        if (folder.toString().contains(";")) {
            throw new StoreException(
                    "the data directory " + dataDir + " has a ; in its path, which H2 cannot take; choose another");
        }
        makePrivateFolder(folder);
        // H2 would keep the last thousand texts that it has read, whatever their size, and large rows would fill the
        // heap.
        System.setProperty("h2.objectCache", "false");
        // Without retry:, an interrupt of any reading thread closes the file for all threads.
        return "jdbc:h2:" + FailStopFiles.wrapping("retry:" + folder.resolve("heddle"))
                // H2's own shutdown hook would close the database under the last commit.
                + ";DB_CLOSE_ON_EXIT=FALSE"
                // A connection keeps only 8 parsed statements by default, fewer than one commit uses.
                + ";QUERY_CACHE_SIZE=64"
                // In KiB. The default of 16 MiB holds too few of a large cluster's live rows.
                + ";CACHE_SIZE=" + Math.min(64 << 10, Runtime.getRuntime().maxMemory() / 8 / 1024)
                // Every commit writes a chunk, whose space H2 would keep for 45 s in case it had not reached the disk.
                + ";RETENTION_TIME=1000"
                // The compaction that H2 does when it closes a file can take the file back to an older version.
                + ";MAX_COMPACT_TIME=0"
                // Each connection would keep the last result of each statement, which can be a spec of many megabytes.
                + ";OPTIMIZE_REUSE_RESULTS=FALSE"
                + ";TRACE_LEVEL_FILE=0";
    }

    @Bean
    Database database(OpeningStore opening) {
        return opening.database();
    }

    @Bean
    DataSource dataSource(Database database) {
        return database.dataSource();
    }

    @Bean
    SessionFactory entityManagerFactory(OpeningStore opening, DataSource closedAfterIt) {
        return opening.sessions();
    }

    @Bean
    @Nullable
    SharedStore sharedStore(Database database) {
        return SharedStore.on(database);
    }

    @Bean
    JpaStateStore stateStore(Database database, SessionFactory sessions, Optional<SharedStore> shared) {
        return new JpaStateStore(database, sessions, shared.orElse(null));
    }

    @Bean
    HistoryPurger historyPurger(Database database, JpaStateStore store) {
        return new HistoryPurger(database, store);
    }

    @Bean
    HistoryReader history(JpaStateStore store) {
        return new HistoryReader(store);
    }

    private static void makePrivateFolder(Path folder) {
        try {
            if (!Files.isDirectory(folder)) {
                Files.createDirectories(folder);
                if (folder.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                    Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx------"));
                }
            }
        } catch (IOException e) {
            throw new StoreException(
                    "cannot make the folder " + folder + "; choose a data directory that can be written", e);
        }
    }
}
