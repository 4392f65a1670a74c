package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.PostgresMarker;
import dev.heddle.store.backup.Salvage;
import dev.heddle.store.database.CommitMarker;
import dev.heddle.store.database.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A data directory does not change from its cluster to another by a slip in the URL. */
@Tag("full")
class PostgresMarkerTest {
    private final TestPostgres postgres = TestPostgres.shared();

    @TempDir
    Path dataDir;

    @Test
    void afterPostgresItRefusesH2AndAnEmptyDatabaseButTakesARestoredOne() throws IOException {
        String first = postgres.newDatabase();
        String other = postgres.newDatabase();
        start(first);
        start(first);

        assertThatThrownBy(new PostgresMarker(dataDir)::requireAbsent).hasMessageContaining("--spring.datasource.url");
        assertThatThrownBy(() -> Salvage.of(dataDir, H2Login.NONE, Instant.now()))
                .hasMessageContaining("--spring.datasource.url");
        assertThatThrownBy(() -> start(other)).hasMessageContaining("is empty");

        recover(other);
        start(other);
        assertThat(Files.readAllLines(dataDir.resolve("moved-to-postgresql")).get(0))
                .isSubstringOf(other);
    }

    @Test
    void anEmbeddedClusterIsLeftOnlyForTheDatabaseThatTheFirstReleaseWentOnWith() throws IOException {
        recover(StoreConfiguration.h2Url(dataDir));
        String url = postgres.newDatabase();

        assertThatThrownBy(() -> start(url)).hasMessageContaining("heddle migrate");
        assertThat(TestPostgres.sql(url).queryForList("select 1 from pg_tables where schemaname = 'public'"))
                .isEmpty();

        // A standby has come first.
        recover(url);
        new CommitMarker(dataDir).write(new CommitMarker.Position(1, 0), true);
        assertThatThrownBy(() -> start(url)).hasMessageContaining("heddle migrate");
        new PostgresMarker(dataDir).requireAbsent();

        Files.delete(dataDir.resolve("last-commit"));
        start(url);
    }

    private static void recover(String url) {
        try (OpenStore open = OpenStore.at(url)) {
            open.store().recover();
        }
    }

    private void start(String url) {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(url);
            new PostgresMarker(dataDir).open(Postgres.behind(pool));
        }
    }
}
