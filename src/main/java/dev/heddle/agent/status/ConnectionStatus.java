package dev.heddle.agent.status;

import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The state of the agent's connection to the server.
 *
 * @param connected whether the last call was answered, and the node accepted
 * @param failures the registrations and heartbeats that have failed since the agent started
 * @param resources the node's size as the server last set it, if it has
 * @param outOfService why the server gives the node no work, if that is its own decision
 */
public record ConnectionStatus(
        boolean connected,
        @Nullable Instant lastReply,
        long failures,
        @Nullable Resources resources,
        @Nullable String outOfService) {
    static final ConnectionStatus NONE = new ConnectionStatus(false, null, 0, null, null);

    ConnectionStatus answered(NodeReply reply, Instant now) {
        Resources size = reply.resources() == null ? resources : reply.resources();
        boolean accepted = reply.action() == NodeAction.NORMAL;
        return new ConnectionStatus(accepted, now, failures, size, accepted ? reply.diagnostics() : null);
    }

    ConnectionStatus failed() {
        return new ConnectionStatus(false, lastReply, failures + 1, resources, outOfService);
    }
}
