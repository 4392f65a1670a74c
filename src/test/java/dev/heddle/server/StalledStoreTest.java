package dev.heddle.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.Resources;
import dev.heddle.store.StoreConfiguration;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class StalledStoreTest {
    private static final AppSpec SPEC = AppSpec.builder().unmanaged().build();
    private static final String READINESS = "/actuator/health/readiness";

    @TempDir
    Path dataDir;

    @Test
    void aCommitThatHangsGives503sAndTheServerRecoversWhenItReturns() throws SQLException {
        try (HeddleServer server = start("5s")) {
            Api api = new Api(server.url());
            AppId before = api.post("apps", SPEC).as(Application.class).id();

            try (Connection blocker = connect()) {
                blockCommits(blocker);

                assertThat(api.post("apps", SPEC, "Idempotency-Key", "stalled").status())
                        .isEqualTo(503);
                assertThat(api.get(READINESS).status()).isEqualTo(503);
                assertThat(api.post("apps", SPEC).status()).isEqualTo(503);
            }

            await().atMost(Duration.ofMinutes(2)).until(() -> api.get(READINESS).status() == 200);
            AppId retried = api.post("apps", SPEC, "Idempotency-Key", "stalled")
                    .as(Application.class)
                    .id();
            assertThat(retried.number()).isEqualTo(before.number() + 1);
            assertThat(api.get("apps/" + before).status()).isEqualTo(200);
        }
    }

    @Test
    void aNodeGivesItsThreadBackLongBeforeTheCommitCountsAsFailed() throws SQLException {
        NodeRegistration node = NodeRegistration.of(new NodeId("n1", 1), Resources.of(1024, 1));
        try (HeddleServer server = start("10m")) {
            Api api = new Api(server.url());

            try (Connection blocker = connect()) {
                blockCommits(blocker);

                Api.Answer refused = api.post("nodes/register", node);
                assertThat(refused.status()).isEqualTo(503);
                assertThat(refused.http().body()).contains("too far behind");
            }

            assertThat(api.post("nodes/register", node).status()).isEqualTo(200);
        }
    }

    /** H2 is told to wait for a lock without end. */
    private HeddleServer start(String commitTimeout) {
        List<String> settings = List.of(
                "--heddle.commit-timeout=" + commitTimeout,
                "--spring.datasource.hikari.connection-init-sql=set lock_timeout 600000");
        return HeddleServer.start(new ServerOptions(0, "127.0.0.1", dataDir, false, settings, null));
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(StoreConfiguration.h2Url(dataDir), "", "");
    }

    /** Holds the keys of the log's next entries. */
    private static void blockCommits(Connection blocker) throws SQLException {
        blocker.setAutoCommit(false);
        try (Statement statement = blocker.createStatement()) {
            statement.execute("insert into commit_log select x, X'' from system_range(1, 1000)"
                    + " where x > (select checkpoint_number from store)"
                    + " and x > all (select sequence_number from commit_log)");
        }
    }
}
