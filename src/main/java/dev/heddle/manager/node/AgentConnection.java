package dev.heddle.manager.node;

import dev.heddle.api.MasterKey;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.ResponseSequence;
import dev.heddle.manager.state.NodeSecrets;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The server's connection to one agent: its URL, instance id, secrets, key, response ids and queued commands. */
final class AgentConnection {
    private final NodeId node;
    private final ManagerListener listener;
    private final NodeKey key;
    private final NodeMailbox mailbox;

    private @Nullable String url;
    private @Nullable String instanceId;
    private NodeSecrets secrets = NodeSecrets.NONE;
    private @Nullable ResponseSequence<NodeReply> responses;
    private @Nullable MissingContainers missing;
    private @Nullable Runnable localNudge;

    AgentConnection(RMContext context, NodeId node, MasterKey key) {
        this.node = node;
        this.listener = context.listener();
        this.key = new NodeKey(key);
        this.mailbox = new NodeMailbox(context.journal(), this::nudge, () -> localNudge == null);
    }

    void recover(@Nullable String url, @Nullable String instanceId, NodeSecrets secrets) {
        this.secrets = secrets;
        this.url = url;
        this.instanceId = instanceId;
    }

    void open(
            NodeRegistration registration,
            NodeSecrets secrets,
            ResponseSequence<NodeReply> responses,
            MasterKey sent,
            MissingContainers missing) {
        key.registered(sent, instanceId != null && instanceId.equals(registration.instanceId()));
        this.secrets = secrets;
        this.responses = responses;
        this.missing = missing;
        url = registration.url();
        instanceId = instanceId == null ? registration.instanceId() : instanceId;
        mailbox.registeredAgain();
    }

    /**
     * Called on each heartbeat; the first one proves that the registration was the agent's latest. Returns whether the
     * agent's instance id has changed.
     */
    boolean confirm() {
        MissingContainers confirmed = missing;
        if (confirmed == null) {
            return false;
        }
        missing = null;
        String before = instanceId;
        instanceId = confirmed.instanceId();
        boolean changed = !Objects.equals(before, instanceId);
        confirmed.settle(changed && before != null && instanceId != null);
        return changed;
    }

    void close() {
        responses = null;
        missing = null;
        mailbox.clear();
    }

    /** Null if nudges go to the agent's URL. */
    void nudgeWith(@Nullable Runnable localNudge) {
        this.localNudge = localNudge;
    }

    void nudge() {
        if (localNudge != null && responses != null) {
            localNudge.run();
        } else if (url != null && responses != null) {
            listener.nudge(node, url);
        }
    }

    /** Whether the registration left out containers, which the first heartbeat will resolve. */
    boolean hasMissingContainers() {
        return missing != null && !missing.containers().isEmpty();
    }

    /** Null unless the agent is registered with this server and still connected. */
    @Nullable
    ResponseSequence<NodeReply> responses() {
        return responses;
    }

    @Nullable
    String url() {
        return url;
    }

    @Nullable
    String instanceId() {
        return instanceId;
    }

    NodeSecrets secrets() {
        return secrets;
    }

    /** Returns whether the secrets had to change, so that this agent can hand in the container's results. */
    boolean noteGrant(Instant grantedAt) {
        boolean clockWasSetBack = secrets.latestIsAfter(grantedAt);
        if (clockWasSetBack) {
            secrets = secrets.withLatestSince(grantedAt);
        }
        return clockWasSetBack;
    }

    /**
     * Whether a registration is from the agent that registered last. An agent of 0.1.0 has no secret, so the instance
     * id, which no reply shows, stands in for it.
     */
    boolean isSameAgent(@Nullable String givenInstanceId, @Nullable String givenSecret) {
        return secrets.latest() != null
                ? secrets.acceptsNow(givenSecret != null ? givenSecret : givenInstanceId)
                : NodeSecrets.matches(missing == null ? instanceId : missing.instanceId(), givenInstanceId);
    }

    NodeKey key() {
        return key;
    }

    NodeMailbox mailbox() {
        return mailbox;
    }
}
