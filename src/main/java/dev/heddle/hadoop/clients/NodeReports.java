package dev.heddle.hadoop.clients;

import dev.heddle.api.Node;
import dev.heddle.api.Utilization;
import dev.heddle.api.YarnVcores;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.records.YarnRecords;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.NodeAttribute;
import org.apache.hadoop.yarn.api.records.NodeAttributeType;
import org.apache.hadoop.yarn.api.records.NodeReport;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.ResourceTypeInfo;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.api.records.YarnClusterMetrics;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;
import org.jspecify.annotations.Nullable;

/** The cluster's nodes as YARN reports them. */
record NodeReports(List<Node> nodes, YarnVcores vcores) {
    /** No states means all. */
    List<NodeReport> inStates(@Nullable Set<NodeState> states) {
        return nodes.stream()
                .filter(node -> states == null || states.isEmpty() || states.contains(YarnRecords.toYarn(node.state())))
                .map(this::report)
                .toList();
    }

    YarnClusterMetrics metrics() {
        YarnClusterMetrics metrics = YarnClusterMetrics.newInstance((int) active().count());
        metrics.setNumActiveNodeManagers(count(NodeState.RUNNING));
        metrics.setNumUnhealthyNodeManagers(count(NodeState.UNHEALTHY));
        metrics.setNumDecommissioningNodeManagers(count(NodeState.DECOMMISSIONING));
        metrics.setNumDecommissionedNodeManagers(count(NodeState.DECOMMISSIONED));
        metrics.setNumLostNodeManagers(count(NodeState.LOST));
        metrics.setNumShutdownNodeManagers(count(NodeState.SHUTDOWN));
        return metrics;
    }

    /** Those that the site declares, and then any others that these nodes offer. */
    List<ResourceTypeInfo> resourceTypes() {
        Stream<ResourceTypeInfo> declared = Stream.of(ResourceUtils.getResourceTypesArray())
                .map(type -> ResourceTypeInfo.newInstance(type.getName(), type.getUnits(), type.getResourceType()));
        Stream<ResourceTypeInfo> offered = active().flatMap(node -> node.resources().countable().keySet().stream())
                .map(YarnRecords::yarnName)
                .distinct()
                .sorted()
                .filter(name -> !ResourceUtils.getResourceTypeIndex().containsKey(name))
                .map(ResourceTypeInfo::newInstance);
        return Stream.concat(declared, offered).toList();
    }

    Map<org.apache.hadoop.yarn.api.records.NodeId, Set<String>> labelsByNode() {
        return active().filter(node -> !labels(node).isEmpty())
                .collect(Collectors.toMap(node -> YarnIds.toYarn(node.id()), NodeReports::labels));
    }

    Map<String, Set<org.apache.hadoop.yarn.api.records.NodeId>> nodesByLabel() {
        Map<String, Set<org.apache.hadoop.yarn.api.records.NodeId>> byLabel = new TreeMap<>();
        labelsByNode()
                .forEach((node, labels) ->
                        labels.forEach(label -> byLabel.computeIfAbsent(label, unused -> new TreeSet<>())
                                .add(node)));
        return byLabel;
    }

    private Stream<Node> active() {
        return nodes.stream().filter(node -> YarnRecords.toYarn(node.state()).isActiveState());
    }

    private int count(NodeState state) {
        return (int) nodes.stream()
                .filter(node -> YarnRecords.toYarn(node.state()) == state)
                .count();
    }

    private NodeReport report(Node node) {
        NodeReport report = NodeReport.newInstance(
                YarnIds.toYarn(node.id()),
                YarnRecords.toYarn(node.state()),
                node.url() == null
                        ? node.id().toString()
                        : URI.create(node.url()).getAuthority(),
                node.rack(),
                YarnRecords.toYarn(vcores.ofContainers(node.used(), node.containers())),
                YarnRecords.roomToYarn(node.resources()),
                node.containers(),
                node.health().report().isEmpty()
                        ? node.diagnostics()
                        : node.health().report(),
                node.lastHeartbeatAt().toEpochMilli());
        report.setNodeLabels(labels(node));
        report.setNodeAttributes(node.labels().entrySet().stream()
                .filter(label -> !label.getKey().equals(YarnRecords.PARTITION))
                .map(label -> NodeAttribute.newInstance(label.getKey(), NodeAttributeType.STRING, label.getValue()))
                .collect(Collectors.toSet()));
        Utilization used = node.utilization();
        if (used != null) {
            report.setAggregatedContainersUtilization(
                    ResourceUtilization.newInstance((int) used.memoryMb(), 0, (float) used.vcores()));
        }
        return report;
    }

    private static Set<String> labels(Node node) {
        String partition = node.labels().getOrDefault(YarnRecords.PARTITION, "");
        return partition.isEmpty() ? Set.of() : Set.of(partition);
    }
}
