package dev.heddle.bench.yarn;

import dev.heddle.bench.measure.Schedule;
import java.io.IOException;
import java.util.List;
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

/** A NodeManager that only heartbeats. Nothing dials its address, since no container is started. */
final class YarnNode {
    private final ResourceTracker tracker;
    private final NodeId id;
    private final MasterKey containerKey;
    private final MasterKey nodeKey;
    private int responseId;

    YarnNode(ResourceTracker tracker, int index) throws IOException, YarnException {
        this.tracker = tracker;
        this.id = NodeId.newInstance("node-" + index, 8042);
        Resource size = Resource.newInstance(Schedule.NODE_SLOTS * 1024, Schedule.NODE_SLOTS);
        RegisterNodeManagerRequest request =
                RegisterNodeManagerRequest.newInstance(id, id.getPort(), size, "3.5.0", List.of(), List.of());
        request.setNodeStatus(status());
        RegisterNodeManagerResponse response = tracker.registerNodeManager(request);
        expectNormal(response.getNodeAction(), response.getDiagnosticsMessage());
        this.containerKey = response.getContainerTokenMasterKey();
        this.nodeKey = response.getNMTokenMasterKey();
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
                List.of(),
                List.of(),
                NodeHealthStatus.newInstance(true, "", System.currentTimeMillis()),
                ResourceUtilization.newInstance(0, 0, 0),
                ResourceUtilization.newInstance(0, 0, 0),
                List.of());
    }

    private void expectNormal(NodeAction action, String diagnostics) {
        if (action != NodeAction.NORMAL) {
            throw new IllegalStateException(id + " was told " + action + ": " + diagnostics);
        }
    }
}
