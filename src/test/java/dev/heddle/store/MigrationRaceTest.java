package dev.heddle.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.heddle.store.backup.H2Login;
import dev.heddle.store.backup.Migration;
import dev.heddle.store.backup.PostgresMarker;
import dev.heddle.store.database.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class MigrationRaceTest {
    @Test
    void aServerThatTakesTheDatabaseDuringAMigrationCanStartOnItAgain(@TempDir Path dataDir) throws SQLException {
        try (OpenStore embedded = OpenStore.at(StoreConfiguration.h2Url(dataDir))) {
            embedded.store().recover();
        }
        String url = TestPostgres.shared().newDatabase();
        OpenStore.at(url).close();

        try (HikariDataSource target = new HikariDataSource();
                Connection server = DriverManager.getConnection(url);
                Statement statement = server.createStatement()) {
            target.setJdbcUrl(url);
            server.setAutoCommit(false);
            statement.execute("update store set epoch = 1");
            CompletableFuture<Void> migration = CompletableFuture.runAsync(
                    () -> new Migration(dataDir, Postgres.behind(target), H2Login.NONE).run(line -> {}));
            String waiting = "select 1 from pg_stat_activity where datname = current_database()"
                    + " and wait_event_type = 'Lock'";
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> !TestPostgres.sql(url).queryForList(waiting).isEmpty());
            server.commit();

            assertThatThrownBy(migration::join).hasMessageContaining("holds a cluster already");
        }

        try (OpenStore restarted = OpenStore.at(url)) {
            assertThat(restarted.store().recover().epoch()).isEqualTo(2);
        }
        new PostgresMarker(dataDir).requireAbsent();
    }
}
