package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Cluster;
import dev.heddle.api.ClusterHistory.Sample;
import dev.heddle.api.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LoadHistoryTest {
    private static final Resources SIZE = Resources.of(1024, 8);
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    private final TestCluster cluster = new TestCluster();

    @Test
    void itGivesMeansAndLeavesGapsEmpty() {
        history().add(pending(Resources.of(100, 1)), DAY_MS);
        history().add(pending(Resources.of(300, 2)), DAY_MS + 9000);
        history().add(pending(Resources.of(Long.MAX_VALUE, 0)), DAY_MS + 30_000);
        history().add(pending(Resources.of(Long.MAX_VALUE, 0)), DAY_MS + 31_000);

        assertThat(history().last(Duration.ofHours(1), DAY_MS + 31_000).get().samples())
                .containsExactly(
                        new Sample(Instant.ofEpochMilli(DAY_MS), SIZE, Resources.NONE, Resources.of(200, 1.5)),
                        new Sample(
                                Instant.ofEpochMilli(DAY_MS + 30_000),
                                SIZE,
                                Resources.NONE,
                                Resources.of(Long.MAX_VALUE, 0)));
    }

    @Test
    void itKeepsADayAndShowsItInCoarserSteps() {
        for (long atMs = 0; atMs <= 2 * DAY_MS; atMs += 10_000) {
            history().add(pending(SIZE), atMs);
        }

        assertThat(history().last(Duration.ofDays(1), 2 * DAY_MS).get().samples())
                .hasSize(361);
        assertThat(history().last(Duration.ofMinutes(5), 2 * DAY_MS).get().samples())
                .hasSize(31);
        cluster.node("n1", 1);
        assertThat(cluster.store.settings.keySet())
                .filteredOn(name -> name.startsWith("loadHistory."))
                .hasSize(1450);
    }

    @Test
    void aRestartLosesOnlyTheLastMinute() {
        for (int step = 0; step < 27; step++) {
            history().add(pending(Resources.of(step, 0.5)), DAY_MS + 20_000 + step * 10_000L);
        }
        List<Sample> before =
                history().last(Duration.ofHours(1), DAY_MS + 300_000).get().samples();
        cluster.node("n1", 1);

        cluster.restart();

        assertThat(history().last(Duration.ofHours(1), DAY_MS + 300_000).get().samples())
                .isEqualTo(before.subList(0, 24));
        assertThat(history().last(Duration.ofDays(1), 3 * DAY_MS).get().samples())
                .isEmpty();
    }

    private LoadHistory history() {
        return cluster.rm.views().loadHistory();
    }

    private static Cluster pending(Resources pending) {
        return new Cluster(1, 1, Instant.EPOCH, SIZE, Resources.NONE, Resources.NONE, pending, Map.of(), 0, 0, 0, null);
    }
}
