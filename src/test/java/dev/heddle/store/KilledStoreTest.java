package dev.heddle.store;

import static dev.heddle.store.Records.app;
import static dev.heddle.store.Records.changes;
import static dev.heddle.store.Records.submission;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Application;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.RecoveredState;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("full")
class KilledStoreTest {
    private static final int KILLS = Integer.getInteger("heddle.kills", 2);
    private static final String ACKNOWLEDGED = "committed ";

    /** Commits one application after another, and says so after each. It ends by itself if the test does not kill it. */
    public static final class Committer {
        private Committer() {}

        public static void main(String[] args) {
            try (OpenStore open = OpenStore.at(StoreConfiguration.h2Url(Path.of(args[0])))) {
                RecoveredState state = open.store().recover();
                int last = state.cluster() == null ? 0 : state.cluster().lastAppNumber();
                for (int n = last + 1; n < last + 20_000; n++) {
                    ClusterRecord cluster = new ClusterRecord(Records.CLUSTER, n, List.of());
                    open.store()
                            .commit(state.epoch(), changes(cluster, submission(n), app(n, Application.State.RUNNING)));
                    System.out.println(ACKNOWLEDGED + n);
                }
            }
        }
    }

    @Test
    void everyAcknowledgedCommitOutlivesSigkill(@TempDir Path dataDir) throws Exception {
        String url = StoreConfiguration.h2Url(dataDir);
        for (int kill = 1; kill <= KILLS; kill++) {
            int acknowledged = commitUntilKilled(dataDir, 37 * (1 + kill % 7));

            try (OpenStore open = OpenStore.at(url)) {
                RecoveredState state = open.store().recover();
                int stored = state.cluster().lastAppNumber();
                assertThat(stored).isBetween(acknowledged, acknowledged + 1);
                assertThat(state.epoch()).isEqualTo(2 * kill);
                assertThat(state.apps())
                        .extracting(each -> each.submission().id().number())
                        .isEqualTo(IntStream.rangeClosed(1, stored).boxed().toList());
            }
        }
    }

    /** Returns the number of the last application that the child acknowledged. */
    private static int commitUntilKilled(Path dataDir, int commits) throws IOException, InterruptedException {
        Process child = ChildJvm.of(Committer.class, dataDir.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        CompletableFuture.delayedExecutor(2, TimeUnit.MINUTES).execute(child::destroyForcibly);
        try (BufferedReader out = child.inputReader(UTF_8)) {
            int last = 0;
            int seen = 0;
            for (String line = out.readLine(); line != null; line = out.readLine()) {
                if (!line.startsWith(ACKNOWLEDGED)) {
                    continue;
                }
                last = Integer.parseInt(line.substring(ACKNOWLEDGED.length()));
                if (++seen == 1) {
                    assertThatThrownBy(() -> OpenStore.at(StoreConfiguration.h2Url(dataDir)))
                            .hasMessageStartingWith("another server is using the store");
                } else if (seen == commits) {
                    // Through the handle, which leaves the pipe open for the acknowledgements still in it.
                    child.toHandle().destroyForcibly();
                }
            }
            assertThat(seen).isGreaterThanOrEqualTo(commits);
            assertThat(child.waitFor()).as("exit code after SIGKILL").isEqualTo(137);
            return last;
        } finally {
            child.destroyForcibly();
        }
    }
}
