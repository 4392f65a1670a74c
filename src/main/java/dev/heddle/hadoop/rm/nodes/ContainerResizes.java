package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.ContainerId;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeReply;
import dev.heddle.hadoop.records.YarnRecords;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The new sizes on their way to one NodeManager, and the versions of the tokens that carry them. */
final class ContainerResizes {
    /** A version is the restarts of the server since the grant, above this many bits that count tokens. */
    private static final int COUNT_BITS = 20;

    /** A restored application's epoch jumps, and then rises slowly. A token whose version is too low is sent again. */
    private static final int MAX_RESTARTS = Integer.MAX_VALUE >> COUNT_BITS;

    private final Map<ContainerId, NodeReply.Resize> pending = new LinkedHashMap<>();
    private final Map<ContainerId, Integer> tokensMade;

    /** The counts go on from those of the node's last session. */
    ContainerResizes(@Nullable ContainerResizes before) {
        tokensMade = before == null ? new ConcurrentHashMap<>() : before.tokensMade;
    }

    void add(NodeReply.Resize command) {
        pending.put(command.containerId(), command);
    }

    Collection<NodeReply.Resize> pending() {
        return pending.values();
    }

    /** Those that the node has put in force since the last call. */
    List<Heartbeat.Resized> takeDone(ReportedContainers containers) {
        if (pending.isEmpty()) {
            return List.of();
        }
        List<Heartbeat.Resized> done = pending.values().stream()
                .filter(command -> containers.hasSize(command.containerId(), YarnRecords.toYarn(command.resources())))
                .map(command -> new Heartbeat.Resized(command.containerId(), command.id(), command.resources(), null))
                .toList();
        done.forEach(each -> pending.remove(each.containerId()));
        return done;
    }

    /** Higher than that of any earlier token for the container, given the epoch that a new container's id would have. */
    int nextVersion(ContainerId id, int epoch) {
        return (Math.min(epoch - id.epoch(), MAX_RESTARTS) << COUNT_BITS) + tokensMade.merge(id, 1, Integer::sum);
    }

    void forget(ContainerId id) {
        pending.remove(id);
        tokensMade.remove(id);
    }
}
