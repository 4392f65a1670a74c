package dev.heddle.server.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Cluster;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.manager.ClusterSnapshot;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;

class ReadingsTest {
    private static final Resources SIZE = Resources.of(1024, 8);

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
