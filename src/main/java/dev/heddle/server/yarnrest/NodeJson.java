package dev.heddle.server.yarnrest;

import static dev.heddle.server.yarnrest.JsonTrees.cores;
import static dev.heddle.server.yarnrest.JsonTrees.resource;

import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.Utilization;
import dev.heddle.api.YarnVcores;
import dev.heddle.manager.node.PartitionService;
import java.net.URI;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Builds YARN's JSON for a node. */
final class NodeJson {
    enum State {
        NEW,
        RUNNING,
        UNHEALTHY,
        DECOMMISSIONING,
        DECOMMISSIONED,
        LOST,
        REBOOTED,
        SHUTDOWN;

        static State of(Node.State state) {
            return switch (state) {
                case NEW, RECONNECTING, UNKNOWN -> NEW;
                case RUNNING -> RUNNING;
                case UNHEALTHY -> UNHEALTHY;
                case DRAINING -> DECOMMISSIONING;
                case DRAINED, EXCLUDED -> DECOMMISSIONED;
                case LOST -> LOST;
                case SHUTDOWN -> SHUTDOWN;
            };
        }
    }

    private NodeJson() {}

    static ObjectNode of(Node node, YarnVcores vcores) {
        Resources used = vcores.ofContainers(node.used(), node.containers());
        Resources free = JsonTrees.free(node.resources(), used);
        Utilization real = utilization(node);
        ObjectNode json = JsonTrees.object()
                .put("rack", node.rack())
                .put("state", State.of(node.state()).name())
                .put("id", node.id().toString())
                .put("nodeHostName", node.id().host())
                .put("nodeHTTPAddress", httpAddress(node.id(), node.url()))
                .put("lastHealthUpdate", node.lastHeartbeatAt().toEpochMilli())
                .put("version", YarnClusterRoutes.HADOOP_VERSION)
                .put(
                        "healthReport",
                        node.health().report().isEmpty()
                                ? node.diagnostics()
                                : node.health().report())
                .put("numContainers", node.containers())
                .put("usedMemoryMB", used.memoryMb())
                .put("availMemoryMB", free.memoryMb())
                .put("usedVirtualCores", cores(used))
                .put("availableVirtualCores", cores(free))
                .put("memUtilization", JsonTrees.percent((double) real.memoryMb(), (double)
                        node.resources().memoryMb()))
                .put(
                        "cpuUtilization",
                        JsonTrees.percent(real.vcores(), node.resources().vcores()))
                .put("numRunningOpportContainers", 0)
                .put("usedMemoryOpportGB", 0)
                .put("usedVirtualCoresOpport", 0)
                .put("numQueuedContainers", 0)
                .set("allocationTags", JsonTrees.object())
                .set("resourceUtilization", resourceUtilization(real))
                .set("usedResource", resource(used))
                .set("availableResource", resource(free))
                .set("nodeAttributesInfo", attributes(node))
                .set("totalResource", resource(node.resources()));
        String partition = node.labels().getOrDefault(PartitionService.LABEL, "");
        return partition.isEmpty() ? json : json.set("nodeLabels", JsonTrees.texts(List.of(partition)));
    }

    static Utilization utilization(Node node) {
        return Objects.requireNonNullElse(node.utilization(), new Utilization(0, 0));
    }

    /** An agent measures its containers' resident memory and cores, which stand in for the rest. */
    private static ObjectNode resourceUtilization(Utilization real) {
        return JsonTrees.object()
                .put("nodePhysicalMemoryMB", real.memoryMb())
                .put("nodeVirtualMemoryMB", real.memoryMb())
                .put("nodeCPUUsage", real.vcores())
                .put("aggregatedContainersPhysicalMemoryMB", real.memoryMb())
                .put("aggregatedContainersVirtualMemoryMB", real.memoryMb())
                .put("containersCPUUsage", real.vcores());
    }

    private static ObjectNode attributes(Node node) {
        return JsonTrees.list(
                "nodeAttributeInfo",
                node.labels().entrySet().stream()
                        .filter(label -> !label.getKey().equals(PartitionService.LABEL))
                        .map(label -> JsonTrees.object()
                                .put("prefix", "nm.yarn.io")
                                .put("name", label.getKey())
                                .put("type", "STRING")
                                .put("value", label.getValue())));
    }

    /** Without a URL, a node answers HTTP at the port in its id. */
    static String httpAddress(NodeId node, @Nullable String url) {
        return url == null ? node.toString() : URI.create(url).getAuthority();
    }
}
