package dev.heddle.agent.inspect;

import dev.heddle.agent.health.DiskStatus;
import dev.heddle.agent.localize.cache.FileCache;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.Health;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The node at one moment. Anyone who reaches the agent may read it, so it holds nothing of a launch and no user's name.
 *
 * @param used the sum of what the live containers were granted
 * @param utilization the sum of what they were last measured to use
 */
public record NodeStatus(
        NodeId nodeId,
        Instant startedAt,
        Health health,
        Server server,
        String executor,
        String imageRuntime,
        List<String> auxServices,
        Resources resources,
        Resources used,
        Resources utilization,
        List<DiskStatus> disks,
        FileCache.Usage cache,
        List<Container> containers) {

    /**
     * @param failures registrations and heartbeats, since the agent started
     * @param outOfService why the server gives the node no work, if it has drained or suspended it
     */
    public record Server(
            boolean connected,
            @Nullable Instant lastReplyAt,
            long failures,
            @Nullable String outOfService) {}

    public record Container(
            ContainerId id,
            ContainerStatus.State state,
            Resources resources,
            @Nullable ContainerUsage usage) {}
}
