package dev.heddle.manager;

import dev.heddle.api.Application;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;

/** What the manager tells the outside at once, durable or not. Called on the dispatcher, so nothing may block. */
public interface ManagerListener {
    /** A command waits for this node, which should heartbeat now. */
    void nudge(NodeId node, String url);

    /** A node has become unhealthy or lost. */
    default void nodeFailed(NodeId node, String why) {}

    void granted(long waitedMs);

    default void warnedOfPreemption() {}

    default void preempted() {}

    void containerEnded(ExitReason reason, boolean succeeded);

    void appEnded(Application app);
}
