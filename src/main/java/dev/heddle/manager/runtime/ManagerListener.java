package dev.heddle.manager.runtime;

import dev.heddle.api.Application;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.manager.state.UnreadableApp;
import java.util.List;

/**
 * Callbacks for nudges and metrics, made without waiting for a commit. They run on the dispatcher and must not block.
 */
public interface ManagerListener {
    /** A command waits for this node, which should heartbeat now. */
    void nudge(NodeId node, String url);

    /** A node has become unhealthy or lost. */
    default void nodeFailed(NodeId node, String why) {}

    /** All the applications that are set aside: at a recovery, and when one of them is killed. */
    default void setAside(List<UnreadableApp> apps) {}

    default void granted(long waitedMs) {}

    default void warnedOfPreemption() {}

    default void preempted() {}

    default void containerEnded(ExitReason reason, boolean succeeded) {}

    default void appEnded(Application app) {}
}
