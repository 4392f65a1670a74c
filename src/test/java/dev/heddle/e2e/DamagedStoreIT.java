package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.store.StoreConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

@Tag("full")
@ExtendWith(RealProcesses.class)
class DamagedStoreIT {
    private static final String WAITS = "tasks: [{command: 'true', labels: {name: none}}]";

    @Test
    void aFileThatIsCutShortIsRefusedUntilItIsSalvaged(Sandbox sandbox) throws IOException {
        TestCluster cluster = new TestCluster(sandbox);
        AppId lost = cluster.submit(WAITS);
        cluster.killServer();
        Path file = StoreConfiguration.h2File(sandbox.path("server"));
        // H2's two headers, and the first version of the file.
        byte[] cut = Arrays.copyOf(Files.readAllBytes(file), 3 * 4096);
        Files.write(file, cut);

        assertThat(sandbox.heddle("server", "--port=0", "--data-dir=server").stderr())
                .contains("heddle restore", "heddle salvage")
                .hasLineCount(1);
        assertThat(file).hasBinaryContent(cut);

        Files.move(file.getParent(), sandbox.path("damaged"));
        sandbox.heddle("salvage", "--data-dir=server").output();
        cluster.restartServer();
        assertThat(cluster.submit(WAITS)).isGreaterThan(lost);
    }

    @Test
    void anUnreadableJobIsStoppedWhileAnotherGoesOnAndRunsAgainOnceItIsRepaired(Sandbox sandbox) {
        TestCluster cluster = new TestCluster(sandbox);
        cluster.startAgents("a");
        AppId damaged = cluster.submit("tasks: [{command: note ran; hold}]");
        AppId other = cluster.submit("tasks: [{command: note ran; hold}]");
        cluster.probe().awaitNotes(damaged, 1);
        cluster.probe().awaitNotes(other, 1);
        cluster.killServer();
        JdbcTemplate sql =
                new JdbcTemplate(new DriverManagerDataSource(StoreConfiguration.h2Url(sandbox.path("server"))));
        sql.update("update submissions set body = 'x' || body where app_number = ?", damaged.number());

        cluster.restartServer();
        assertThat(cluster.heddle("status", damaged.toString()).stderr())
                .contains(damaged + " cannot be read from the store: the submission row is damaged");
        cluster.probe().letGo(other);
        cluster.awaitSuccess(other);
        assertThat(cluster.probe().notes(other)).hasSize(1);
        cluster.killServer();
        sql.update("update submissions set body = substring(body, 2) where app_number = ?", damaged.number());

        cluster.restartServer();
        cluster.probe().awaitNotes(damaged, 2);
        cluster.probe().letGo(damaged);
        cluster.awaitSuccess(damaged);
    }
}
