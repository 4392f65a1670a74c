package dev.heddle.server.metrics;

import dev.heddle.api.Cluster;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Waiting;
import dev.heddle.manager.ClusterSnapshot;
import dev.heddle.manager.TrackedResources;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The gauges of the cluster and its queues. They are rebuilt for each scrape, so a removed queue leaves no series. */
final class ClusterGauges {
    /** Users can create queues, so their number needs a bound. */
    static final int MAX_QUEUES = 500;

    private static final int MAX_SUSPENDED_NODES = 500;

    private static final Comparator<QueueInfo> MOST_IMPORTANT_FIRST = Comparator.comparing(
                    (QueueInfo queue) -> depth(queue) > 0 && isIdle(queue))
            .thenComparingLong(ClusterGauges::depth)
            .thenComparing(queue -> queue.min().isZero())
            .thenComparing(QueueInfo::path);

    private final GaugeCollector gauges;

    private ClusterGauges(Cluster cluster) {
        gauges = new GaugeCollector(TrackedResources.of(cluster));
    }

    /** @param waiting null until it has been counted */
    static MetricSnapshots of(ClusterSnapshot snapshot, @Nullable Waiting waiting) {
        ClusterGauges all = new ClusterGauges(snapshot.cluster());
        List<QueueInfo> queues = snapshot.queues().get();
        List<QueueInfo> shown =
                queues.stream().sorted(MOST_IMPORTANT_FIRST).limit(MAX_QUEUES).toList();
        all.cluster(snapshot.cluster());
        all.suspended(snapshot.suspended());
        all.queues(shown, queues.size());
        if (waiting != null) {
            all.waiting(waiting, shown);
        }
        return all.gauges.toSnapshots();
    }

    private void cluster(Cluster cluster) {
        gauges.add("cluster", "capacity", "of the nodes in service", Labels.EMPTY, cluster.resources());
        gauges.add("cluster", "used", "granted to containers", Labels.EMPTY, cluster.used());
        gauges.add("cluster", "pending", "asked for and not yet granted", Labels.EMPTY, cluster.pending());
        gauges.add("containers", "Live containers", Labels.EMPTY, cluster.containers());
        gauges.add("epoch", "Rises at each start, recovery and takeover", Labels.EMPTY, cluster.epoch());
        String apps = "Live applications by state";
        gauges.add("apps", apps, Labels.of("state", "accepted"), cluster.acceptedApps());
        gauges.add("apps", apps, Labels.of("state", "running"), cluster.runningApps());
        for (Node.State state : Node.State.values()) {
            if (state != Node.State.NEW && state != Node.State.UNKNOWN) {
                int count = cluster.nodes().getOrDefault(state.name(), 0);
                gauges.add("nodes", "Nodes by state", Labels.of("state", GaugeCollector.label(state)), count);
            }
        }
    }

    private void suspended(List<NodeId> nodes) {
        gauges.add(
                "nodes_suspended",
                "Nodes out of service for failing work that succeeds elsewhere",
                Labels.EMPTY,
                nodes.size());
        for (NodeId node : nodes.subList(0, Math.min(nodes.size(), MAX_SUSPENDED_NODES))) {
            gauges.add("node_suspended", "1 for each suspended node", Labels.of("node", node.toString()), 1);
        }
    }

    private void queues(List<QueueInfo> shown, int all) {
        gauges.add("queues", "Queues, parents included", Labels.EMPTY, all);
        gauges.add("queues_omitted", "Queues that have no series of their own", Labels.EMPTY, all - shown.size());
        shown.forEach(this::queue);
    }

    private void queue(QueueInfo queue) {
        Labels labels = Labels.of("queue", queue.path());
        gauges.add("queue", "used", "granted in a queue", labels, queue.used());
        gauges.add("queue", "pending", "asked for in a queue and not yet granted", labels, queue.pending());
        gauges.add("queue", "min", "guaranteed to a queue", labels, queue.min());
        gauges.add("queue", "fair_share", "due to a queue, given what all want", labels, queue.fairShare());
        gauges.add("queue", "max", "that a queue may hold at most", labels, queue.max());
        gauges.add("queue_leaf", "1 for a leaf, 0 for a parent", labels, queue.leaf() ? 1 : 0);
        gauges.add("queue_containers", "Live containers in a queue", labels, queue.containers());
        String apps = "Applications in a queue: admitted, or held by a limit on running applications";
        gauges.add("queue_apps", apps, labels.add("state", "admitted"), queue.admittedApps());
        gauges.add("queue_apps", apps, labels.add("state", "held"), queue.heldApps());
    }

    private void waiting(Waiting waiting, List<QueueInfo> shown) {
        gauges.add(
                "waiting_counted_timestamp_seconds",
                "When the latest count of what waits began",
                Labels.EMPTY,
                waiting.at().toEpochMilli() / 1000.0);
        Map<String, Waiting.Group> groups = new HashMap<>();
        waiting.reasons().forEach(group -> groups.put(group.code(), group));
        for (String code : Waiting.CODES) {
            reason(Labels.of("reason", code.toLowerCase(Locale.ROOT)), groups.get(code), shown);
        }
    }

    private void reason(Labels labels, Waiting.@Nullable Group group, List<QueueInfo> shown) {
        double containers = group == null ? 0 : (double) group.containers();
        gauges.add(
                "waiting_apps", "Applications by their most binding reason", labels, group == null ? 0 : group.apps());
        gauges.add(
                "waiting_containers", "Containers not yet granted, by their most binding reason", labels, containers);
        for (QueueInfo queue : shown) {
            Integer apps = group == null ? null : group.queues().get(queue.path());
            if (apps != null) {
                String help = "Applications in a leaf by their most binding reason";
                gauges.add("queue_waiting_apps", help, labels.add("queue", queue.path()), apps);
            }
        }
    }

    private static boolean isIdle(QueueInfo queue) {
        return queue.admittedApps() + queue.heldApps() == 0;
    }

    private static long depth(QueueInfo queue) {
        return queue.path().chars().filter(letter -> letter == '.').count();
    }
}
