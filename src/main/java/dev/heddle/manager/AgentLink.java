package dev.heddle.manager;

import dev.heddle.api.MasterKey;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What the server knows of a node's agent: where it answers, whether it has its records, and how the talk stands. */
final class AgentLink {
    private final NodeId node;
    private final ManagerListener listener;
    private final NodeKey key;
    private final NodeMailbox mailbox;

    private @Nullable String url;
    private @Nullable String instanceId;
    private @Nullable Conversation<NodeReply> conversation;
    private @Nullable Absences absences;

    AgentLink(Machinery machinery, NodeId node, MasterKey key) {
        this.node = node;
        this.listener = machinery.listener();
        this.key = new NodeKey(key);
        this.mailbox = new NodeMailbox(machinery.journal(), this::nudge);
    }

    void recover(@Nullable String url, @Nullable String instanceId) {
        this.url = url;
        this.instanceId = instanceId;
    }

    void open(NodeRegistration registration, Conversation<NodeReply> conversation, MasterKey sent, Absences absences) {
        key.registered(sent, instanceId != null && instanceId.equals(registration.instanceId()));
        this.conversation = conversation;
        this.absences = absences;
        url = registration.url();
        instanceId = instanceId == null ? registration.instanceId() : instanceId;
        mailbox.registeredAgain();
    }

    /** The first heartbeat shows that the registration was the agent's latest. Returns whether the instance is new. */
    boolean confirm() {
        Absences confirmed = absences;
        if (confirmed == null) {
            return false;
        }
        absences = null;
        String before = instanceId;
        instanceId = confirmed.instanceId();
        boolean changed = !Objects.equals(before, instanceId);
        confirmed.settle(changed && before != null && instanceId != null);
        return changed;
    }

    void close() {
        conversation = null;
        absences = null;
        mailbox.clear();
    }

    void nudge() {
        if (url != null && conversation != null) {
            listener.nudge(node, url);
        }
    }

    /** Whether the fate of some containers waits for the first heartbeat of this registration. */
    boolean hasAbsences() {
        return absences != null && !absences.containers().isEmpty();
    }

    /** Null unless it has registered with this server and is still in touch. */
    @Nullable
    Conversation<NodeReply> conversation() {
        return conversation;
    }

    @Nullable
    String url() {
        return url;
    }

    @Nullable
    String instanceId() {
        return instanceId;
    }

    NodeKey key() {
        return key;
    }

    NodeMailbox mailbox() {
        return mailbox;
    }
}
