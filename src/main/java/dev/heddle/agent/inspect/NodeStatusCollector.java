package dev.heddle.agent.inspect;

import dev.heddle.agent.container.ContainerStatuses;
import dev.heddle.agent.container.NodeDescription;
import dev.heddle.agent.health.NodeHealth;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.localize.cache.FileCache;
import dev.heddle.agent.status.ConnectionStatus;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.Resources;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/** Gathers the node's status from what its parts have published. None of them may block. */
public record NodeStatusCollector(
        NodeDescription node,
        Instant startedAt,
        String executor,
        String imageRuntime,
        List<String> auxServices,
        NodeHealth health,
        ContainerStatuses statuses,
        LiveContainers live,
        ContainerCounters counters,
        Supplier<ConnectionStatus> connection,
        Supplier<FileCache.Usage> cache) {

    public NodeStatus status() {
        List<NodeStatus.Container> containers = statuses.all().stream()
                .filter(each -> each.state() != ContainerStatus.State.COMPLETED)
                .map(this::describe)
                .toList();
        Resources used = Resources.NONE;
        Resources utilization = Resources.NONE;
        for (NodeStatus.Container container : containers) {
            used = used.plus(container.resources());
            ContainerUsage now = container.usage();
            if (now != null) {
                utilization = utilization.plus(Resources.of(now.memoryMb(), Math.round(now.vcores() * 1000) / 1000.0));
            }
        }
        ConnectionStatus server = connection.get();
        return new NodeStatus(
                node.id(),
                startedAt,
                health.current(),
                new NodeStatus.Server(server.connected(), server.lastReply(), server.failures(), server.outOfService()),
                executor,
                imageRuntime,
                auxServices,
                Objects.requireNonNullElse(server.resources(), node.size()),
                used,
                utilization,
                health.disks(),
                cache.get(),
                containers);
    }

    private NodeStatus.Container describe(ContainerStatus status) {
        ContainerId id = status.containerId();
        Resources granted = live.find(id).map(ContainerInfo::resources).orElse(Resources.NONE);
        return new NodeStatus.Container(id, status.state(), granted, status.usage());
    }
}
