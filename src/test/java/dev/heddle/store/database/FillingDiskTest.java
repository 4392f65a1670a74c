package dev.heddle.store.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.store.StoreConfiguration;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.h2.engine.SessionLocal;
import org.h2.jdbc.JdbcConnection;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** H2's disk fills among commits. Its timers are shortened, so that its background thread often writes between them. */
@Tag("full")
@Tag("long")
class FillingDiskTest {
    private static final int TABLES = 12;

    @Test
    void noAcknowledgedCommitIsLost(@TempDir Path folder) throws Exception {
        List<Callable<Integer>> trials = IntStream.range(0, Integer.getInteger("heddle.seeds", 200))
                .<Callable<Integer>>mapToObj(seed -> () -> new Trial(folder.resolve("seed-" + seed), seed).run())
                .toList();

        ExecutorService threads = Executors.newFixedThreadPool(16);
        int refusals = 0;
        try {
            for (Future<Integer> trial : threads.invokeAll(trials)) {
                refusals += trial.get();
            }
        } finally {
            threads.shutdownNow();
        }
        assertThat(refusals).isGreaterThan(trials.size());
    }

    private static final class Trial {
        private final Path file;
        private final String url;
        private final Random random;
        private int commit;
        private int acknowledged;

        Trial(Path dataDir, int seed) {
            file = StoreConfiguration.h2File(dataDir);
            url = StoreConfiguration.h2Url(dataDir)
                    .replace("retry:", "retry:" + CappedFiles.prefix())
                    .replace("RETENTION_TIME=1000", "RETENTION_TIME=20");
            random = new Random(seed);
        }

        /** Returns how often the disk was found full. */
        int run() throws Exception {
            try (Connection store = DriverManager.getConnection(url);
                    Statement sql = store.createStatement()) {
                for (int table = 0; table < TABLES; table++) {
                    sql.execute("create table t" + table + " (id int primary key, body varchar)");
                    sql.execute("create index on t" + table + " (body)");
                }
                sql.execute("create table latest as select 0 as number");
            }

            int fullAt = 1 + random.nextInt(25);
            int refusals = 0;
            for (int openings = 1 + random.nextInt(5); openings > 0; openings--) {
                try (Connection store = DriverManager.getConnection(url)) {
                    assertNothingIsLost(store);
                    commitUntilFull(store, fullAt);
                } catch (SQLException full) {
                    refusals++;
                }
            }

            CappedFiles.lift(file);
            // A lock that H2 has abandoned goes with a collection, as in Database.reopen.
            try (Connection store = await().pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofSeconds(1))
                    .ignoreExceptions()
                    .until(this::openOrCollect, opened -> true)) {
                assertNothingIsLost(store);
            }
            return refusals;
        }

        private void commitUntilFull(Connection store, int fullAt)
                throws SQLException, IOException, InterruptedException {
            // Not in the URL: H2 would store it, and then start its thread while it opens the tables, which damages
            // them.
            ((SessionLocal) store.unwrap(JdbcConnection.class).getSession())
                    .getDatabase()
                    .setWriteDelay(10);
            store.setAutoCommit(false);
            while (++commit < 200) {
                if (commit == fullAt) {
                    CappedFiles.cap(file, Files.size(file) + 4096L * random.nextInt(3));
                }
                Thread.sleep(random.nextInt(4) == 0 ? random.nextInt(40) : 0);
                try (Statement sql = store.createStatement()) {
                    for (int rows = random.nextInt(4); rows >= 0; rows--) {
                        sql.execute("merge into t%d key (id) values (%d, repeat('x%d', %d))"
                                .formatted(random.nextInt(TABLES), random.nextInt(20), commit, random.nextInt(600)));
                    }
                    sql.execute("update latest set number = " + commit);
                }
                store.commit();
                Database.syncEmbedded(store);
                acknowledged = commit;
            }
        }

        private Connection openOrCollect() throws SQLException {
            try {
                return DriverManager.getConnection(url);
            } catch (SQLException e) {
                System.gc();
                throw e;
            }
        }

        private void assertNothingIsLost(Connection store) throws SQLException {
            try (Statement sql = store.createStatement();
                    ResultSet row = sql.executeQuery("select number from latest")) {
                row.next();
                assertThat(row.getInt(1)).as("the last commit in %s", file).isGreaterThanOrEqualTo(acknowledged);
            }
        }
    }
}
