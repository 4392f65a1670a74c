package dev.heddle.server;

import dev.heddle.api.FileLimits;
import dev.heddle.server.files.FileRetention;
import dev.heddle.server.logs.LogRetention;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.backup.Backup;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.LossCheck;
import dev.heddle.store.backup.ReadOnlyStore;
import dev.heddle.store.blob.BlobStore;
import dev.heddle.store.blob.FolderBlobStore;
import dev.heddle.store.blob.PostgresBlobStore;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.history.HistoryReader;
import dev.heddle.store.state.JpaStateStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import javax.sql.DataSource;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Where uploads, outputs and collected logs are kept: in the database if servers can share it, or else in files. */
@Configuration(proxyBeanMethods = false)
class BlobConfiguration {
    /** Frees space on a nearly full disk. Call it before opening the embedded store, which needs free space. */
    static void freeRoomForStore(HeddleProperties properties, ServerDataDir dataDir, H2Login login) {
        Path path = dataDir.path();
        DiskBudget disk = diskOf(dataDir);
        try {
            Backup.deleteLeftover(path);
            if (disk.isNearlyFull() && Files.exists(StoreConfiguration.h2File(path))) {
                // A store that has lost changes does not know all the files that are needed.
                LossCheck.run(path, login);
                BlobStore blobs = folder(dataDir);
                try (ReadOnlyStore store = new ReadOnlyStore(path, login)) {
                    disk.freeForStore(List.of(
                            fileRetention(properties, blobs, store.history(), disk)
                                    .quota(),
                            logRetention(properties, blobs, store.history(), disk)
                                    .quota()));
                }
            }
        } catch (StoreException refused) {
            throw refused;
        } catch (IOException | RuntimeException e) {
            LoggerFactory.getLogger(BlobConfiguration.class).warn("Cannot free room in {}: {}", path, e.toString());
        }
    }

    @Bean
    BlobStore blobStore(ServerDataDir dataDir, DataSource store) {
        return PostgresBlobStore.beside(store, Clock.systemUTC()).orElseGet(() -> folder(dataDir));
    }

    @Bean
    DiskBudget disk(ServerDataDir dataDir, BlobStore blobs) {
        return blobs instanceof FolderBlobStore ? diskOf(dataDir) : DiskBudget.unlimited();
    }

    @Bean
    FileLimits fileLimits(HeddleProperties properties, DiskBudget disk) {
        return properties.files().limits(disk);
    }

    @Bean
    static FileRetention fileRetention(
            HeddleProperties properties, BlobStore blobs, HistoryReader history, DiskBudget disk) {
        return new FileRetention(blobs, history, properties.files(), disk, Clock.systemUTC());
    }

    @Bean
    static LogRetention logRetention(
            HeddleProperties properties, BlobStore blobs, HistoryReader history, DiskBudget disk) {
        return new LogRetention(blobs, history, properties.logs(), disk, Clock.systemUTC());
    }

    @Bean
    Backup backup(ServerDataDir dataDir, JpaStateStore store, BlobStore blobs) {
        return new Backup(store, blobs, dataDir.path());
    }

    private static BlobStore folder(ServerDataDir dataDir) {
        return new FolderBlobStore(dataDir.path().resolve("blobs"), Clock.systemUTC());
    }

    private static DiskBudget diskOf(ServerDataDir dataDir) {
        return DiskBudget.of(dataDir.path(), StoreConfiguration.h2File(dataDir.path()));
    }
}
