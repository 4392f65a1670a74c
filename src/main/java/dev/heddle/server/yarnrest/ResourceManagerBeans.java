package dev.heddle.server.yarnrest;

import dev.heddle.api.Cluster;
import dev.heddle.api.QueueActivity;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.json.Json;
import dev.heddle.scheduler.QueueDetail;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.node.ObjectNode;

/** The beans of the cluster and its queues, under a ResourceManager's names. One instance serves one request. */
record ResourceManagerBeans(YarnBackend backend) {

    Stream<JmxBean> all() {
        QueueSnapshot queues = backend.queues();
        Supplier<QueueActivities> activities = SingletonSupplier.of(() -> new QueueActivities(backend, queues))::obtain;
        Map<String, Resources> capacities = queues.capacities();
        Stream<JmxBean> ofCluster = Stream.of(
                JmxBean.ofMetrics("ClusterMetrics", "yarn", this::cluster),
                new JmxBean(
                        JmxBean.HADOOP + "RMNMInfo",
                        "org.apache.hadoop.yarn.server.resourcemanager.RMNMInfo",
                        this::nodes));
        return Stream.concat(
                ofCluster,
                queues.all().stream()
                        .map(queue -> JmxBean.ofMetrics(
                                sourceName(queue.info().path()),
                                "yarn",
                                () -> queue(
                                        queue,
                                        queues,
                                        capacities,
                                        activities.get().of(queue)))));
    }

    /** Like {@code QueueMetrics,q0=root,q1=default}. */
    private static String sourceName(String path) {
        StringBuilder name = new StringBuilder("QueueMetrics");
        String[] parts = path.split("\\.", -1);
        for (int i = 0; i < parts.length; i++) {
            name.append(",q")
                    .append(i)
                    .append('=')
                    .append(parts[i].matches("[^,=:\"*?\n]+") ? parts[i] : ObjectName.quote(parts[i]));
        }
        return name.toString();
    }

    private ObjectNode cluster() {
        Cluster cluster = backend.view(manager -> manager.views().cluster());
        ObjectNode nodes = ClusterMetricsJson.nodes(cluster);
        ObjectNode real = ClusterMetricsJson.utilization(backend.nodes(), cluster.resources());
        ObjectNode json = JsonTrees.object().put("tag.ClusterMetrics", "ResourceManager");
        for (String state :
                List.of("Active", "Decommissioning", "Decommissioned", "Lost", "Unhealthy", "Rebooted", "Shutdown")) {
            json.set("Num" + state + "NMs", nodes.required(state.toLowerCase(Locale.ROOT) + "Nodes"));
        }
        return json.set("UtilizedMB", real.required("utilizedMB"))
                .set("UtilizedVirtualCores", real.required("utilizedVirtualCores"))
                .put("CapabilityMB", cluster.resources().memoryMb())
                .put("CapabilityVirtualCores", JsonTrees.cores(cluster.resources()));
    }

    private static ObjectNode queue(
            QueueDetail queue, QueueSnapshot queues, Map<String, Resources> capacities, QueueActivity activity) {
        QueueInfo info = queue.info();
        Resources free = JsonTrees.free(info.max(), queues.used(queue))
                .min(JsonTrees.free(queues.cluster(), queues.used(queues.root())));
        ObjectNode json = JsonTrees.object()
                .put("tag.Queue", info.path())
                .put("AppsSubmitted", activity.submittedApps())
                .put("AppsRunning", queues.activeApps(queue))
                .put("AppsPending", queues.pendingApps(queue))
                .put("AppsCompleted", activity.finishedApps())
                .put("AppsKilled", activity.killedApps())
                .put("AppsFailed", activity.failedApps())
                .put("ActiveUsers", activity.activeUsers())
                .put("ActiveApplications", info.admittedApps())
                .put("AllocatedContainers", info.containers())
                .put("PendingContainers", activity.pendingContainers())
                .put("ReservedContainers", activity.reservedContainers());
        addAmounts(json, "Allocated", queues.used(queue));
        addAmounts(json, "Available", free);
        addAmounts(json, "Pending", queues.pending(queue));
        addAmounts(json, "Reserved", queues.counted(activity.reserved(), activity.reservedContainers()));
        // The Capacity Scheduler's names, and then the Fair Scheduler's.
        addAmounts(json, "UsedAMResource", queues.usedByMasters(queue));
        Resources guaranteed = capacities.getOrDefault(info.path(), Resources.NONE);
        json.put("UsedCapacity", JsonTrees.percent(info.used(), guaranteed) / 100)
                .put("AbsoluteUsedCapacity", JsonTrees.percent(info.used(), queues.cluster()) / 100)
                .put("GuaranteedAbsoluteCapacity", JsonTrees.percent(guaranteed, queues.cluster()) / 100)
                .put("MaxAbsoluteCapacity", JsonTrees.percent(info.max(), queues.cluster()) / 100);
        addAmounts(json, "Guaranteed", guaranteed);
        addAmounts(json, "MaxCapacity", info.max());
        addAmounts(json, "FairShare", info.fairShare());
        addAmounts(json, "MinShare", info.min());
        addAmounts(json, "MaxShare", info.max());
        return json;
    }

    private static void addAmounts(ObjectNode json, String name, Resources amounts) {
        json.put(name + "MB", amounts.memoryMb()).put(name + "VCores", JsonTrees.cores(amounts));
    }

    /** The list is JSON inside a string, as in YARN. */
    private ObjectNode nodes() {
        Set<NodeJson.State> live = EnumSet.of(
                NodeJson.State.NEW, NodeJson.State.RUNNING, NodeJson.State.UNHEALTHY, NodeJson.State.DECOMMISSIONING);
        List<ObjectNode> nodes = backend.nodes()
                .filter(node -> live.contains(NodeJson.State.of(node.state())))
                .map(node -> NodeJson.of(node, backend.vcores()))
                .map(node -> JsonTrees.object()
                        .set("HostName", node.required("nodeHostName"))
                        .set("Rack", node.required("rack"))
                        .set("State", node.required("state"))
                        .set("NodeId", node.required("id"))
                        .set("NodeHTTPAddress", node.required("nodeHTTPAddress"))
                        .set("LastHealthUpdate", node.required("lastHealthUpdate"))
                        .set("HealthReport", node.required("healthReport"))
                        .set("NodeManagerVersion", node.required("version"))
                        .set("NumContainers", node.required("numContainers"))
                        .set("UsedMemoryMB", node.required("usedMemoryMB"))
                        .set("AvailableMemoryMB", node.required("availMemoryMB")))
                .toList();
        return JsonTrees.object().put("LiveNodeManagers", Json.text(nodes));
    }
}
