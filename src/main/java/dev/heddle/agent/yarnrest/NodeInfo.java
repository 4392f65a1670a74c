package dev.heddle.agent.yarnrest;

import dev.heddle.agent.inspect.NodeStatus;
import dev.heddle.api.Resources;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The node's status as a NodeManager's {@code nodeInfo}. */
final class NodeInfo {
    /** The release whose API this is; clients choose their calls by it. */
    private static final String HADOOP_VERSION = "3.5.0";

    private static final String BUILD = HADOOP_VERSION + " from Heddle "
            + Objects.requireNonNullElse(NodeInfo.class.getPackage().getImplementationVersion(), "(unpackaged)");

    private NodeInfo() {}

    static Map<String, Object> of(NodeStatus node) {
        Resources offered = node.resources();
        Instant heard = Objects.requireNonNullElse(node.server().lastReplyAt(), node.startedAt());
        StringBuilder types = new StringBuilder("memory-mb (unit=Mi), vcores");
        offered.countable()
                .keySet()
                .forEach(name -> types.append(", ").append(name.equals(Resources.GPU) ? "yarn.io/gpu" : name));

        Map<String, Object> info = new LinkedHashMap<>();
        info.put("healthReport", node.health().report());
        info.put("totalVmemAllocatedContainersMB", offered.memoryMb());
        info.put("totalPmemAllocatedContainersMB", offered.memoryMb());
        info.put("totalVCoresAllocatedContainers", offered.milliVcores() / 1000);
        info.put("vmemCheckEnabled", false);
        info.put("pmemCheckEnabled", true);
        info.put("lastNodeUpdateTime", heard.toEpochMilli());
        info.put("resourceTypes", types.toString());
        info.put("nodeHealthy", node.health().healthy());
        for (String part : new String[] {"nodeManager", "hadoop"}) {
            info.put(part + "Version", HADOOP_VERSION);
            info.put(part + "BuildVersion", BUILD);
            info.put(part + "VersionBuiltOn", "");
        }
        info.put("id", node.nodeId().toString());
        info.put("nodeHostName", node.nodeId().host());
        info.put("nmStartupTime", node.startedAt().toEpochMilli());
        return info;
    }
}
