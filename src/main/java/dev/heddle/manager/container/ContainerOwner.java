package dev.heddle.manager.container;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;

/** An application, as its containers and the nodes that they run on see it. */
public interface ContainerOwner {
    AppId id();

    String user();

    /** Called inside the container's last transition, when its resources are released. */
    void remove(RMContainer container, long endedAtMs);

    /** Called by {@link RMContainer.Ended}, once that transition is over. */
    void containerEnded(RMContainer container);

    /** The node has reported the exit of a container that runs no task of a job. */
    void exitReported(RMContainer container, ContainerExit exit);

    void nodeChanged(AllocateReply.NodeUpdate update);
}
