package dev.heddle.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Cluster;
import dev.heddle.api.ClusterHistory.Sample;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.manager.ClusterSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class ReadingsTest {
    private static final Resources SIZE = Resources.of(1024, 8);
    private static final long DAY_MS = Duration.ofDays(1).toMillis();

    @Test
    void ofTenThousandQueuesTheBusyOnesHaveSeries() {
        List<QueueInfo> queues = new ArrayList<>(List.of(queue("root", 1), queue("root.users", 1)));
        for (int i = 0; i < 10_000; i++) {
            queues.add(queue("root.users.u" + i, i == 9999 ? 1 : 0));
        }

        MetricSnapshots gauges =
                ClusterGauges.of(new ClusterSnapshot(cluster(SIZE, SIZE), () -> queues, 0, List.of()), null);

        assertThat(labels(gauges, "queue"))
                .hasSize(ClusterGauges.MAX_QUEUES)
                .contains("root", "root.users", "root.users.u9999");
    }

    @Test
    void inventedResourcesAreBoundedAndGpusKept() {
        Resources many = SIZE.with("gpu", 1);
        for (int i = 0; i < 100; i++) {
            many = many.with("a" + i, 1);
        }

        MetricSnapshots gauges =
                ClusterGauges.of(new ClusterSnapshot(cluster(many, many), List::of, 0, List.of()), null);

        assertThat(labels(gauges, "resource")).hasSize(16).contains("gpu");
    }

    @Test
    void historyGivesMeansAndLeavesGapsEmpty() {
        LoadHistory history = new LoadHistory();
        history.add(cluster(SIZE, Resources.of(100, 1)), DAY_MS);
        history.add(cluster(SIZE, Resources.of(300, 2)), DAY_MS + 9000);
        history.add(cluster(SIZE, Resources.of(Long.MAX_VALUE, 0)), DAY_MS + 30_000);
        history.add(cluster(SIZE, Resources.of(Long.MAX_VALUE, 0)), DAY_MS + 31_000);

        assertThat(history.last(Duration.ofHours(1), DAY_MS + 31_000).samples())
                .containsExactly(
                        new Sample(Instant.ofEpochMilli(DAY_MS), SIZE, Resources.NONE, Resources.of(200, 1.5)),
                        new Sample(
                                Instant.ofEpochMilli(DAY_MS + 30_000),
                                SIZE,
                                Resources.NONE,
                                Resources.of(Long.MAX_VALUE, 0)));
    }

    @Test
    void historyKeepsADayAndShowsItInCoarserSteps() {
        LoadHistory history = new LoadHistory();
        for (long atMs = 0; atMs <= 2 * DAY_MS; atMs += 10_000) {
            history.add(cluster(SIZE, SIZE), atMs);
        }

        assertThat(history.last(Duration.ofDays(1), 2 * DAY_MS).samples()).hasSize(361);
        assertThat(history.last(Duration.ofDays(2), 2 * DAY_MS).samples().get(0).at())
                .isEqualTo(Instant.ofEpochMilli(DAY_MS));
    }

    private static List<String> labels(MetricSnapshots gauges, String name) {
        return gauges.stream()
                .flatMap(family -> family.getDataPoints().stream())
                .map(point -> point.getLabels().get(name))
                .filter(Objects::nonNull)
                .distinct()
                .toList();
    }

    private static Cluster cluster(Resources size, Resources pending) {
        return new Cluster(1, 1, Instant.EPOCH, size, Resources.NONE, Resources.NONE, pending, Map.of(), 0, 0, 0, null);
    }

    private static QueueInfo queue(String path, int apps) {
        Resources none = Resources.NONE;
        return new QueueInfo(path, true, "fair", 1, none, SIZE, none, none, none, apps, 0, 0, false, List.of());
    }
}
