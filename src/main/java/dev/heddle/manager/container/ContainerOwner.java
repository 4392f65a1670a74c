package dev.heddle.manager.container;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.ResizeResult;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import org.jspecify.annotations.Nullable;

/** An application, as its containers and the nodes that they run on see it. */
public interface ContainerOwner {
    AppId id();

    String user();

    /** Null unless it came as a YARN submission. */
    @Nullable
    YarnOptions yarnOptions();

    /** Whether it has a service, and so never ends by itself. */
    boolean hasService();

    /** Called inside the container's last transition, when its resources are released. */
    void remove(RMContainer container, long endedAtMs);

    /** Called by {@link RMContainer.Ended}, once that transition is over. */
    void containerEnded(RMContainer container);

    /** The node has reported the exit of a container that runs no task of a job. */
    void exitReported(RMContainer container, ContainerExit exit);

    /** The node has reported the start of a container that runs no task of a job. */
    void containerStarted(RMContainer container);

    /** The container holds another amount from now on. */
    void sizeChanged(RMContainer container, Resources before);

    /** The container's {@link PendingResize} is over. */
    void resizeEnded(RMContainer container, ResizeResult result);

    void nodeChanged(AllocateReply.NodeUpdate update);
}
