package dev.heddle.agent.status;

import dev.heddle.agent.container.Containers;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.api.Utilization;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Composes what the node tells the server. Only the {@link StatusUpdater} calls it. */
public final class Reports {
    /** With the longest diagnostics that the agent writes, this many stay below the server's limit on a body. */
    private static final int MAX_STATUSES = 500;

    private final NodeRegistration node;
    private final Containers containers;
    private final KeyRing keys;
    private final Supplier<Health> health;
    private @Nullable Health reportedHealth;
    private @Nullable Utilization reportedUse;

    /**
     * Creates the composer.
     *
     * @param node the part of a registration that does not change
     * @param health the node's health now; it must not block
     */
    public Reports(NodeRegistration node, Containers containers, KeyRing keys, Supplier<Health> health) {
        this.node = node;
        this.containers = containers;
        this.keys = keys;
        this.health = health;
    }

    NodeId nodeId() {
        return node.nodeId();
    }

    NodeRegistration registration() {
        reportedUse = null;
        reportedHealth = health.get();
        return new NodeRegistration(
                node.nodeId(),
                node.url(),
                node.rack(),
                node.resources(),
                node.labels(),
                node.instanceId(),
                reportedHealth,
                containers.board().takeAll(),
                containers.runningApps());
    }

    /** What it carries counts as told: a heartbeat is sent until it is answered, or a registration replaces it. */
    Heartbeat heartbeat(long responseId) {
        Health now = health.get();
        Health changed = now.equals(reportedHealth) ? null : now;
        reportedHealth = now;
        Utilization use = containers.board().utilization();
        Utilization changedUse = use.equals(reportedUse) ? null : use;
        reportedUse = use;
        return new Heartbeat(
                responseId, changed, containers.board().takeNews(MAX_STATUSES), changedUse, null, keys.newestId());
    }

    UnregisterRequest farewell(long responseId) {
        return new UnregisterRequest(responseId, containers.board().all());
    }
}
