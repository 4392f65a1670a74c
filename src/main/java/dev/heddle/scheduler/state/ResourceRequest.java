package dev.heddle.scheduler.state;

import dev.heddle.api.NodeId;
import dev.heddle.api.Placement;
import dev.heddle.api.Resources;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What each container of an ask needs. How many are wanted is told separately, since that changes far more often.
 *
 * @param master whether the container runs the application's master
 * @param runLimitMs the longest that a container holds its room, or {@link #UNLIMITED}
 * @param avoided nodes on which its work has failed, and which it does not accept
 * @param growth null unless the resources are to be added to a running container
 * @param needsAgent whether a NodeManager could not run it
 */
public record ResourceRequest(
        String askId,
        Resources resources,
        int priority,
        Placement placement,
        boolean master,
        long runLimitMs,
        Set<NodeId> avoided,
        @Nullable Growth growth,
        boolean needsAgent) {
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** A request for new containers that avoids no node. */
    public ResourceRequest(
            String askId, Resources resources, int priority, Placement placement, boolean master, long runLimitMs) {
        this(askId, resources, priority, placement, master, runLimitMs, Set.of(), null, false);
    }

    public ResourceRequest avoiding(Set<NodeId> nodes) {
        return nodes.equals(avoided)
                ? this
                : new ResourceRequest(
                        askId, resources, priority, placement, master, runLimitMs, nodes, growth, needsAgent);
    }

    public ResourceRequest needingAgent(boolean needs) {
        return new ResourceRequest(askId, resources, priority, placement, master, runLimitMs, avoided, growth, needs);
    }

    public ResourceRequest withRunLimit(long limitMs) {
        return new ResourceRequest(askId, resources, priority, placement, master, limitMs, avoided, growth, needsAgent);
    }

    ResourceRequest withResources(Resources size) {
        return new ResourceRequest(askId, size, priority, placement, master, runLimitMs, avoided, growth, needsAgent);
    }
}
