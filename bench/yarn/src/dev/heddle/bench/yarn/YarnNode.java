package dev.heddle.bench.yarn;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.yarn.api.records.ContainerExitStatus;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;

/**
 * A NodeManager that starts no process, and whose address nothing dials. It reports a container as running in one heartbeat
 * and as complete in the next.
 */
final class YarnNode {
    private final ResourceTracker tracker;
    private final NodeId id;
    private final MasterKey containerKey;
    private final MasterKey nodeKey;
    private final Queue<ContainerId> started = new ConcurrentLinkedQueue<>();
    private final List<ContainerId> running = new ArrayList<>();
    private int responseId;

    YarnNode(ResourceTracker tracker, int index, int slots) throws IOException, YarnException {
        this.tracker = tracker;
        this.id = NodeId.newInstance("node-" + index, 8042);
        Resource size = Resource.newInstance(slots * 1024, slots);
        RegisterNodeManagerRequest request =
                RegisterNodeManagerRequest.newInstance(id, id.getPort(), size, "3.5.0", List.of(), List.of());
        request.setNodeStatus(status());
        RegisterNodeManagerResponse response = tracker.registerNodeManager(request);
        expectNormal(response.getNodeAction(), response.getDiagnosticsMessage());
        this.containerKey = response.getContainerTokenMasterKey();
        this.nodeKey = response.getNMTokenMasterKey();
    }

    NodeId id() {
        return id;
    }

    /** Stands for a master's call to the node. From any thread. */
    void start(ContainerId container) {
        started.add(container);
    }

    void heartbeat() throws IOException, YarnException {
        NodeHeartbeatResponse response =
                tracker.nodeHeartbeat(NodeHeartbeatRequest.newInstance(status(), containerKey, nodeKey, null));
        expectNormal(response.getNodeAction(), response.getDiagnosticsMessage());
        responseId = response.getResponseId();
    }

    private NodeStatus status() {
        return NodeStatus.newInstance(
                id,
                responseId,
                takeChanges(),
                List.of(),
                NodeHealthStatus.newInstance(true, "", System.currentTimeMillis()),
                ResourceUtilization.newInstance(0, 0, 0),
                ResourceUtilization.newInstance(0, 0, 0),
                List.of());
    }

    private List<ContainerStatus> takeChanges() {
        List<ContainerStatus> changes = new ArrayList<>();
        for (ContainerId container : running) {
            changes.add(
                    ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", ContainerExitStatus.SUCCESS));
        }
        running.clear();
        for (ContainerId container = started.poll(); container != null; container = started.poll()) {
            running.add(container);
            changes.add(
                    ContainerStatus.newInstance(container, ContainerState.RUNNING, "", ContainerExitStatus.INVALID));
        }
        return changes;
    }

    private void expectNormal(NodeAction action, String diagnostics) {
        if (action != NodeAction.NORMAL) {
            throw new IllegalStateException(id + " was told " + action + ": " + diagnostics);
        }
    }
}
