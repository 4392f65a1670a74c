package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.store.backup.Backup;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.LossCheck;
import dev.heddle.store.backup.Restore;
import dev.heddle.store.backup.Salvage;
import dev.heddle.store.blob.FolderBlobStore;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A user and a password in the settings never keep anyone from opening an embedded store afterwards. */
@Tag("full")
class H2LoginTest {
    private static final H2Login PASSWORD = new H2Login("", "secret");
    private static final H2Login BOTH = new H2Login("heddle", "secret");

    @TempDir
    Path dataDir;

    @Test
    void aNewStoreHasNone() {
        start(BOTH);

        assertThat(BOTH.ifNeededBy(dataDir)).isEqualTo(H2Login.NONE);
    }

    @Test
    void aStartRemovesThoseOfTheFirstRelease() {
        makeWith(PASSWORD).close();

        start(PASSWORD);

        assertThat(PASSWORD.ifNeededBy(dataDir)).isEqualTo(H2Login.NONE);
    }

    @Test
    void aSalvageNeedsThemOnce() {
        makeWith(BOTH).close();

        assertThatThrownBy(() -> Salvage.of(dataDir, H2Login.NONE, Instant.now()))
                .hasMessageContaining("SPRING_DATASOURCE_PASSWORD");
        Salvage.of(dataDir, BOTH, Instant.now());

        assertThat(BOTH.ifNeededBy(dataDir)).isEqualTo(H2Login.NONE);
    }

    @Test
    void aBackupThatHasThemIsRestoredWithout(@TempDir Path restored) throws IOException {
        Path backup = dataDir.resolve("backup.zip");
        try (OpenStore open = makeWith(BOTH);
                OutputStream out = Files.newOutputStream(backup)) {
            new Backup(open.store(), new FolderBlobStore(dataDir.resolve("blobs"), Clock.systemUTC()), dataDir)
                    .writeTo(out);
        }

        Restore.run(backup, restored, BOTH, Instant.now());

        try (OpenStore open = OpenStore.at(StoreConfiguration.h2Url(restored))) {
            assertThat(open.store().recover().epoch()).isGreaterThan(1000);
        }
    }

    private OpenStore makeWith(H2Login login) {
        OpenStore open = OpenStore.on(pool(login));
        open.store().recover();
        return open;
    }

    private void start(H2Login given) {
        try (HikariDataSource pool = pool(given)) {
            assertThat(LossCheck.open(dataDir, given.ifNeededBy(dataDir), pool).hasLog())
                    .isTrue();
        }
    }

    private HikariDataSource pool(H2Login login) {
        HikariDataSource pool = new HikariDataSource();
        pool.setJdbcUrl(StoreConfiguration.h2Url(dataDir));
        pool.setUsername(login.user());
        pool.setPassword(login.password());
        return pool;
    }
}
