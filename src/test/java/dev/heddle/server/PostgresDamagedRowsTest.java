package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.heddle.store.TestPostgres;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("full")
class PostgresDamagedRowsTest extends DamagedRowsContract {
    @Override
    String url(Path dataDir) {
        return TestPostgres.shared().newDatabase();
    }

    @Test
    void aDatabaseThatHasALeaderIsNotSalvaged() {
        try (HeddleServer server = start()) {
            await().atMost(Duration.ofMinutes(1))
                    .until(() ->
                            new Api(server.url()).get("/actuator/health/leader").status() == 200);

            assertThatThrownBy(() -> StoreTasks.salvage(Path.of("unused"), settings()))
                    .hasMessageContaining("stop every server");
        }
    }
}
