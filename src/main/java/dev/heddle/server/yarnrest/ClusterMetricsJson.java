package dev.heddle.server.yarnrest;

import static dev.heddle.server.yarnrest.JsonTrees.cores;
import static dev.heddle.server.yarnrest.JsonTrees.resource;

import dev.heddle.api.Application;
import dev.heddle.api.Cluster;
import dev.heddle.api.Node;
import dev.heddle.api.Resources;
import dev.heddle.store.history.HistoryReader;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** Builds YARN's JSON for {@code /metrics}, the cluster's totals. */
final class ClusterMetricsJson {
    private ClusterMetricsJson() {}

    static ObjectNode of(YarnBackend backend) {
        Cluster cluster = backend.view(manager -> manager.views().cluster());
        QueueSnapshot queues = backend.queues();
        Resources used = queues.counted(cluster.used(), cluster.containers());
        Resources free = JsonTrees.free(cluster.resources(), used);
        return apps(backend.read(HistoryReader::appsByState), queues)
                .put("reservedMB", 0)
                .put("availableMB", free.memoryMb())
                .put("allocatedMB", used.memoryMb())
                .put("pendingMB", cluster.pending().memoryMb())
                .put("totalMB", cluster.resources().memoryMb())
                .put("reservedVirtualCores", 0)
                .put("availableVirtualCores", cores(free))
                .put("allocatedVirtualCores", cores(used))
                .put(
                        "pendingVirtualCores",
                        cores(queues.counted(cluster.pending(), queues.root().pendingContainers())))
                .put("totalVirtualCores", cores(cluster.resources()))
                .put("containersAllocated", cluster.containers())
                .put("containersReserved", 0)
                .put("containersPending", queues.root().pendingContainers())
                .setAll(utilization(backend.nodes(), cluster.resources()))
                .setAll(nodes(cluster))
                .set("totalUsedResourcesAcrossPartition", resource(used))
                .set("totalClusterResourcesAcrossPartition", resource(cluster.resources()))
                .set("totalReservedResourcesAcrossPartition", resource(Resources.NONE))
                .put("totalAllocatedContainersAcrossPartition", cluster.containers())
                .put("crossPartitionMetricsAvailable", true)
                .put("rmSchedulerBusyPercent", 0)
                .put("containerAssignedPerSecond", 0)
                .put("rmEventQueueSize", 0)
                .put("schedulerEventQueueSize", 0);
    }

    private static ObjectNode apps(Map<Application.State, Long> stored, QueueSnapshot queues) {
        return JsonTrees.object()
                .put(
                        "appsSubmitted",
                        stored.values().stream().mapToLong(Long::longValue).sum())
                .put("appsCompleted", stored.getOrDefault(Application.State.FINISHED, 0L))
                .put("appsPending", queues.pendingApps(queues.root()))
                .put("appsRunning", queues.activeApps(queues.root()))
                .put("appsFailed", stored.getOrDefault(Application.State.FAILED, 0L))
                .put("appsKilled", stored.getOrDefault(Application.State.KILLED, 0L));
    }

    static ObjectNode utilization(Stream<Node> nodes, Resources total) {
        Resources real = nodes.filter(node -> node.containers() > 0)
                .map(NodeJson::utilization)
                .map(each -> Resources.of(each.memoryMb(), each.vcores()))
                .reduce(Resources.NONE, Resources::plus);
        return JsonTrees.object()
                .put("utilizedMB", real.memoryMb())
                .put("utilizedVirtualCores", Math.round(real.vcores()))
                .put("utilizedMBPercent", Math.round(JsonTrees.percent(real, total)))
                .put("utilizedVirtualCoresPercent", Math.round(JsonTrees.percent(real.vcores(), total.vcores())));
    }

    static ObjectNode nodes(Cluster cluster) {
        Map<NodeJson.State, Integer> counts = new EnumMap<>(NodeJson.State.class);
        cluster.nodes()
                .forEach((state, count) ->
                        counts.merge(NodeJson.State.of(Node.State.valueOf(state)), count, Integer::sum));
        ObjectNode json = JsonTrees.object()
                .put(
                        "totalNodes",
                        counts.values().stream().mapToInt(Integer::intValue).sum());
        for (NodeJson.State state : EnumSet.complementOf(EnumSet.of(NodeJson.State.NEW))) {
            String name =
                    state == NodeJson.State.RUNNING ? "active" : state.name().toLowerCase(Locale.ROOT);
            json.put(name + "Nodes", counts.getOrDefault(state, 0));
        }
        return json;
    }
}
