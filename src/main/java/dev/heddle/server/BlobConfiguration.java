package dev.heddle.server;

import dev.heddle.store.Backup;
import dev.heddle.store.BlobStore;
import dev.heddle.store.FolderBlobStore;
import dev.heddle.store.JpaStateStore;
import dev.heddle.store.PostgresBlobStore;
import java.time.Clock;
import javax.sql.DataSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Where uploads, outputs and collected logs are kept: in the database if servers can share it, or else in files. */
@Configuration(proxyBeanMethods = false)
class BlobConfiguration {
    @Bean
    BlobStore blobStore(DataDir dataDir, DataSource store) {
        return PostgresBlobStore.beside(store, Clock.systemUTC())
                .orElseGet(() -> new FolderBlobStore(dataDir.path().resolve("blobs"), Clock.systemUTC()));
    }

    @Bean
    Backup backup(DataDir dataDir, JpaStateStore store, BlobStore blobs) {
        return new Backup(store, blobs, dataDir.path().resolve("backup.tmp"));
    }
}
