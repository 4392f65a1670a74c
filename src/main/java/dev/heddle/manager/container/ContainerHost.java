package dev.heddle.manager.container;

import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.token.Signer;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A node, as the containers on it see it. */
public interface ContainerHost {
    /** The commands that wait for its agent. */
    interface Mailbox {
        void resizeContainer(NodeReply.Resize command);

        /** An agent of 0.1.0 ignores it. */
        void signal(NodeReply.Signalling command);

        /** Tells the agent to stop a container. Unless it is {@code urgent}, that waits for the next regular heartbeat. */
        void stop(ContainerId container, ExitReason reason, boolean urgent);

        /** Tells the agent never to start a container whose grant has ended unused. */
        void tombstone(ContainerId container, ExitReason reason);

        /** Tells the agent to refuse the masters of the application's earlier attempts. */
        void attemptBegan(AttemptId attempt);
    }

    NodeId id();

    /** Where its agent listens. */
    @Nullable
    String url();

    /** Signs the tokens that its agent accepts. */
    Signer signer();

    boolean isGone();

    /** Whether it is out of service for failing work that succeeds elsewhere. */
    boolean isSuspended();

    Resources resources();

    /** Whether its agent can change the size of a running container. */
    boolean canResize();

    /** When a drain will stop its containers. */
    @Nullable
    Instant drainDeadline();

    Mailbox mailbox();

    /** Runs the action once the next heartbeat's reports have been applied, or never if the node leaves first. */
    void afterNextHeartbeat(Runnable action);

    /** Called inside the container's last transition, when its resources are released. */
    void remove(RMContainer container);

    /** Called by {@link RMContainer.Ended}, once that transition is over. */
    void containerEnded();
}
