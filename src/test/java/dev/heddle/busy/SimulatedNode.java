package dev.heddle.busy;

import dev.heddle.api.Capabilities;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Utilization;
import dev.heddle.client.NodeClient;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Speaks the node protocol for a machine that does not exist. It has no URL, so the server never calls it. */
final class SimulatedNode {
    private static final int NODES_PER_RACK = 20;

    private final NodeClient server;
    private final NodeId id;
    private final String rack;
    private final Resources size;
    private final Map<ContainerId, SimulatedContainer> running = new HashMap<>();
    private final Map<ContainerId, ContainerStatus> news = new HashMap<>();
    private Health health = Health.HEALTHY;
    private long responseId;

    SimulatedNode(NodeClient server, int number) {
        this.server = server;
        this.id = new NodeId("node-%04d.invalid".formatted(number + 1), 8042);
        this.rack = "/rack-%02d".formatted(number / NODES_PER_RACK + 1);
        Resources plain = Resources.of(65_536, 16);
        this.size = number % 10 == 0 ? plain.with(Resources.GPU, 4) : plain;
    }

    NodeId id() {
        return id;
    }

    synchronized void register() {
        running.values().forEach(container -> news.put(container.id(), container.running()));
        Map<String, String> labels = Capabilities.withAgentV2(Map.of("pool", "batch"));
        responseId = server.register(new NodeRegistration(
                        id, null, rack, size, labels, null, health, List.copyOf(news.values()), List.of()))
                .responseId();
    }

    synchronized void fallIll(String report) {
        health = new Health(false, report);
    }

    /** One heartbeat, and more at once while the server has launches waiting. */
    synchronized void beat() {
        NodeReply reply;
        do {
            endWhatIsDue();
            reply = server.heartbeat(
                    id, new Heartbeat(responseId, health, List.copyOf(news.values()), utilization(), null, null));
            if (reply.action() != NodeAction.NORMAL) {
                if (reply.action() == NodeAction.RESYNC) {
                    register();
                }
                return;
            }
            obey(reply);
        } while (!reply.launch().isEmpty());
    }

    private void endWhatIsDue() {
        Instant now = Instant.now();
        for (SimulatedContainer container : new ArrayList<>(running.values())) {
            if (container.end().isBefore(now) && !news.containsKey(container.id())) {
                running.remove(container.id());
                news.put(container.id(), container.ended());
            }
        }
    }

    private void obey(NodeReply reply) {
        responseId = reply.responseId();
        news.values().removeIf(status -> status.state() == ContainerStatus.State.RUNNING);
        reply.forget().forEach(news::remove);
        for (NodeReply.Start start : reply.launch()) {
            SimulatedContainer container = SimulatedContainer.of(start);
            running.putIfAbsent(container.id(), container);
            news.putIfAbsent(container.id(), container.running());
        }
        for (NodeReply.Stop stop : reply.stop()) {
            running.remove(stop.containerId());
            news.put(
                    stop.containerId(),
                    new ContainerStatus(
                            stop.containerId(), ContainerStatus.State.COMPLETED, 143, stop.reason(), null, null));
        }
    }

    private Utilization utilization() {
        return new Utilization(
                running.values().stream().mapToLong(c -> c.usage().memoryMb()).sum(),
                running.values().stream().mapToDouble(c -> c.usage().vcores()).sum());
    }
}
