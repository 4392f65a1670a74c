package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.store.StoreConfiguration;
import dev.heddle.store.TestPostgres;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * {@code kill -9} of a busy server, again and again: nothing acknowledged is lost, no task runs twice, and usage is
 * charged once. {@code -Dheddle.kills} says how often.
 */
@Tag("full")
@ExtendWith(RealProcesses.class)
class KillLoopIT {
    private static final int KILLS = Integer.getInteger("heddle.kills", 2);

    /** With this heap, a checkpoint is due after about 400 containers of the {@link BulkLoad}. */
    private static final List<String> SMALL_HEAP = List.of("env", "_JAVA_OPTIONS=-Xms96m -Xmx96m");

    private static final String KEEP_HISTORY = "--heddle.history.max-size=10Gi";

    /** How far the log's checkpoints had come, and its oldest entry. */
    private record Log(long checkpoint, long first) {}

    @Test
    void onH2(Sandbox sandbox) throws Exception {
        TestCluster cluster = new TestCluster(sandbox, SMALL_HEAP, KEEP_HISTORY);
        killAgainAndAgain(cluster, StoreConfiguration.h2Url(sandbox.path("server")) + ";ACCESS_MODE_DATA=r");
    }

    @Test
    @Tag("long")
    void onPostgres(Sandbox sandbox) throws Exception {
        String url = TestPostgres.shared().newDatabase();
        killAgainAndAgain(new TestCluster(sandbox, SMALL_HEAP, KEEP_HISTORY, "--spring.datasource.url=" + url), url);
    }

    private static void killAgainAndAgain(TestCluster cluster, String storeUrl) throws Exception {
        cluster.startAgents("a", "b");
        Random random = new Random(1);

        try (Workload load = new Workload(cluster)) {
            BulkLoad bulk = load.addBulkLoad();
            load.awaitProgress();
            for (int kill = 1; kill <= KILLS; kill++) {
                // Every third kill falls while the nodes and masters are still coming back from the one before.
                if (kill % 3 != 0) {
                    int before = bulk.acknowledged();
                    load.awaitUnlessFailed("more containers", () -> bulk.hasProgressedSince(before));
                }
                Thread.sleep(random.nextInt(800));
                cluster.killServer();
                Log log = readLog(storeUrl);
                cluster.restartServer();
                System.out.println("Back from kill " + kill + " of " + KILLS + " at " + log);
            }
            load.awaitProgress();
            load.awaitUnlessFailed("enough for a checkpoint", () -> bulk.acknowledged() >= 2000);
            load.finishAndCheck();
            bulk.check(cluster.client(), load.bulkJobs());
            System.out.println("All there: " + bulk.acknowledged() + " simulated containers");
        }
        cluster.killServer();
        assertThat(readLog(storeUrl).checkpoint()).as("the last checkpoint").isPositive();
    }

    private static Log readLog(String url) {
        try (SingleConnectionDataSource source = new SingleConnectionDataSource(url, true)) {
            return new JdbcTemplate(source)
                    .queryForObject(
                            "select checkpoint_number, (select min(sequence_number) from commit_log) from store",
                            (row, number) -> new Log(row.getLong(1), row.getLong(2)));
        }
    }
}
