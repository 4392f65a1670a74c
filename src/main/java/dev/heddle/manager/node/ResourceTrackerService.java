package dev.heddle.manager.node;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.MasterKey;
import dev.heddle.api.Node;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.dispatch.LivenessMonitor;
import dev.heddle.manager.access.ClusterIdentity;
import dev.heddle.manager.container.PendingResize;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.BackPressure;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.ResponseSequence;
import dev.heddle.manager.state.NodeRecord;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Serves agents' registrations and heartbeats, and expires the nodes that stop sending them. */
public final class ResourceTrackerService {
    /** How soon a node should heartbeat again when its large launch was deferred. */
    private static final long LARGE_LAUNCH_RETRY_MS = 100;

    private final RMContext context;
    private final NodeRegistry nodes;
    private final HostFilter hosts;
    private final ImportedLabels importedLabels;
    private final LiveApps apps;
    private final ClusterIdentity identity;
    private final Runnable scheduling;
    private final LivenessMonitor<RMNode> liveness;
    private final BackPressure backPressure;
    private final LargeReplyLimiter largeReplies;
    private final long intervalMs;

    /** How a registration reaches the applications that have files on the node. */
    public interface LiveApps {
        /** Returns false if the application is not live. */
        boolean noteUseOf(AppId app, RMNode node);
    }

    public ResourceTrackerService(
            RMContext context,
            NodeRegistry nodes,
            HostFilter hosts,
            ImportedLabels importedLabels,
            LiveApps apps,
            ClusterIdentity identity,
            Runnable scheduling) {
        this.context = context;
        this.nodes = nodes;
        this.hosts = hosts;
        this.importedLabels = importedLabels;
        this.apps = apps;
        this.identity = identity;
        this.scheduling = scheduling;
        this.liveness = new LivenessMonitor<>(
                context.dispatcher(), context.settings().nodeExpiry().toMillis(), RMNode::expire);
        this.backPressure = context.journal().backPressure();
        this.largeReplies = new LargeReplyLimiter(context.settings().appMemoryBytes() / 8);
        this.intervalMs = context.settings().heartbeatInterval().toMillis();
    }

    public void recover(NodeRecord record) {
        RMNode node = add(record.node().id(), record.node().state(), record.keyId());
        node.recover(record);
        nodes.noteUrl(node);
        if (!node.isGone()) {
            liveness.watch(node, ManagerSettings.RESTART_GRACE_MS);
        }
    }

    public CompletableFuture<NodeReply> register(NodeRegistration registration) {
        return register(registration, null);
    }

    /** @param secret what the node's later calls must carry if their token is for any host */
    public CompletableFuture<NodeReply> register(NodeRegistration registration, @Nullable String secret) {
        return register(registration, secret, null);
    }

    /**
     * Registers a NodeManager, for which something in this process acts as the agent.
     *
     * @param nudge runs on the dispatcher when a command waits, and must not block
     * @param mayReplace whether the caller may take the place of a NodeManager that is still in the cluster
     */
    public CompletableFuture<NodeReply> registerNodeManager(
            NodeRegistration registration, Runnable nudge, boolean mayReplace) {
        RMNode node = nodes.find(registration.nodeId());
        // A node without a URL stands in for a stored one that could not be read.
        if (node != null && !node.isGone() && node.url() != null && !(node.isNodeManager() && mayReplace)) {
            throw ProblemException.unavailable((node.isNodeManager() ? "a NodeManager at another address" : "an agent")
                    + " is registered as " + node.id()
                    + "; this one is accepted once that has left, or has been silent for heddle.node-expiry");
        }
        return register(registration, null, nudge);
    }

    /** Ends a master that its NodeManager did not start. It is no sign of life from the node. */
    public CompletableFuture<Boolean> launchFailed(ContainerId id, NodeId nodeId, String why) {
        RMNode node = nodes.find(nodeId);
        RMContainer container = node == null ? null : node.container(id);
        if (container != null && container.state() == Container.State.ACQUIRED) {
            container.revoke(ExitReason.LOCALIZATION_FAILED, why);
            scheduling.run();
        }
        return context.journal().whenDurable(true);
    }

    /** False unless the container is on that node, and the node is an agent. */
    public boolean signalOnAgent(NodeId nodeId, NodeReply.Signalling command) {
        RMNode node = nodes.find(nodeId);
        RMContainer container = node == null || node.isNodeManager() ? null : node.container(command.containerId());
        if (container != null) {
            container.signal(command.signal(), command.force());
        }
        return container != null;
    }

    private CompletableFuture<NodeReply> register(
            NodeRegistration registration, @Nullable String secret, @Nullable Runnable localNudge) {
        Optional<String> exclusionReason = hosts.exclusionReason(registration.nodeId());
        RMNode known = nodes.find(registration.nodeId());
        if (exclusionReason.isPresent() && (known == null || !hosts.isDecommissioning(known))) {
            return shutDown(exclusionReason.get());
        }
        RMNode node = known != null ? known : add(registration.nodeId(), Node.State.NEW, identity.newestKeyId());
        ResponseSequence<NodeReply> responses = new ResponseSequence<>(context.random());
        MasterKey key = identity.keyFor(node.id());
        node.agent().nudgeWith(localNudge);
        node.register(registration, secret, responses, key);
        nodes.noteUrl(node);
        if (known == null && !registration.labels().containsKey(PartitionService.LABEL)) {
            importedLabels.label(node);
        }
        liveness.watch(node);
        reconcile(node, registration);
        scheduling.run();
        NodeReply reply = new NodeReply(
                NodeAction.NORMAL,
                responses.currentId(),
                context.epoch(),
                nextHeartbeatMs(node.mailbox().hasLaunches() || node.agent().hasMissingContainers()),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                key,
                node.resources(),
                null,
                List.of(),
                node.withdrawnGpus(),
                List.of(),
                List.of(),
                List.of());
        // An agent repeats a registration that a crash loses, so only the key must be durable before the reply.
        if (backPressure.defersCommands() && identity.isNewestKeyDurable()) {
            return CompletableFuture.completedFuture(reply);
        }
        CompletableFuture<NodeReply> call = new CompletableFuture<>();
        backPressure.answerNode(call, reply);
        return call;
    }

    public CompletableFuture<NodeReply> heartbeat(NodeId id, Heartbeat heartbeat) {
        RMNode node = nodes.find(id);
        if (node != null && node.mayLeave() && hosts.isDecommissioning(node)) {
            node.exclude();
        }
        ResponseSequence<NodeReply> responses =
                node == null ? null : node.agent().responses();
        if (node == null || responses == null) {
            return hosts.exclusionReason(id)
                    .filter(reason -> node == null || !hosts.isDecommissioning(node))
                    .map(this::shutDown)
                    .orElseGet(() -> resync("node " + id + " is not registered"));
        }
        return switch (responses.classify(heartbeat.responseId())) {
            case NEXT -> advance(node, responses, heartbeat);
            case REPEAT -> responses.lastCall();
            case UNKNOWN -> resyncUnknownId(heartbeat.responseId());
        };
    }

    public CompletableFuture<NodeReply> unregister(NodeId id, UnregisterRequest request) {
        RMNode node = nodes.find(id);
        if (node == null || !node.isGone()) {
            ResponseSequence<NodeReply> responses =
                    node == null ? null : node.agent().responses();
            if (node == null || responses == null) {
                return resync("node " + id + " is not registered");
            }
            if (responses.classify(request.responseId()) == ResponseSequence.Kind.UNKNOWN) {
                return resyncUnknownId(request.responseId());
            }
            request.containers().forEach(status -> report(node, status));
            liveness.forget(node);
            node.unregister();
        }
        scheduling.run();
        return context.journal()
                .whenDurable(reply(request.responseId(), intervalMs, NodeMailbox.Commands.NONE, null, List.of(), null));
    }

    private RMNode add(NodeId id, Node.State state, int keyId) {
        RMNode node = new RMNode(context, id, identity.keyFor(id, keyId), state);
        nodes.add(node);
        return node;
    }

    /** Schedules before replying, so resources that the heartbeat frees get new work in the same reply. */
    private CompletableFuture<NodeReply> advance(
            RMNode node, ResponseSequence<NodeReply> responses, Heartbeat heartbeat) {
        CompletableFuture<NodeReply> call = responses.advance();
        liveness.watch(node);
        node.mailbox().heartbeatArrived();
        boolean keyChanged = confirmKey(node, heartbeat.keyId());
        // A wiped agent confirms any stop, so the loss of its containers must be stored before it is sent one.
        boolean wiped = node.heartbeat(heartbeat, stretchedIntervalMs());
        for (Heartbeat.Resized report : heartbeat.resized()) {
            Optional.ofNullable(node.container(report.containerId()))
                    .map(RMContainer::pendingResize)
                    .ifPresent(resize -> resize.reported(report));
        }
        reportWhatFits(node, heartbeat.containers());
        node.heartbeatApplied();
        scheduling.run();

        NodeMailbox mailbox = node.mailbox();
        boolean takes = mailbox.isDurable() || !backPressure.defersCommands();
        largeReplies.acknowledged(node.id());
        boolean large = largeReplies.haveRoom(context.nowMs());
        NodeMailbox.Commands commands = takes ? mailbox.take(large) : mailbox.takeNothing();
        largeReplies.sent(node.id(), commands.launchBytes(), context.nowMs());
        long nextMs = takes ? nextHeartbeatMs(mailbox.hasLaunches()) : intervalMs;
        if (nextMs == 0 && !large && commands.launch().isEmpty()) {
            nextMs = Math.min(LARGE_LAUNCH_RETRY_MS, intervalMs);
        }
        MasterKey key = isOnOlderKey(node, heartbeat.keyId()) ? identity.keyFor(node.id()) : null;
        NodeReply reply = reply(
                responses.currentId(),
                nextMs,
                commands,
                key,
                commands.size() == null ? List.of() : node.withdrawnGpus(),
                node.outOfService());
        if (commands.durable() && !keyChanged && !wiped && (key == null || identity.isNewestKeyDurable())) {
            call.complete(reply);
        } else {
            backPressure.answerNode(call, reply);
        }
        return call;
    }

    private long nextHeartbeatMs(boolean hasMore) {
        return hasMore ? 0 : stretchedIntervalMs();
    }

    private long stretchedIntervalMs() {
        return context.settings().heartbeatIntervalMs(liveness.size());
    }

    private boolean isOnOlderKey(RMNode node, @Nullable Integer heldId) {
        int newestId = identity.newestKeyId();
        return heldId != null && (heldId != newestId || node.agent().key().id() != newestId);
    }

    /**
     * Switches to the key that the agent confirms, and returns whether it changed. A change must be stored before the
     * reply, which lets the agent retire older keys. After a rollover all nodes confirm at once, so when too many
     * replies wait, the switch is put off and the key is sent again.
     */
    private boolean confirmKey(RMNode node, @Nullable Integer heldId) {
        int before = node.agent().key().id();
        node.agent().key().heartbeatArrived();
        if (heldId != null
                && heldId == identity.newestKeyId()
                && heldId != node.agent().key().id()
                && !backPressure.defersCommands()) {
            node.agent().key().confirm(identity.keyFor(node.id()));
        }
        boolean changed = node.agent().key().id() != before;
        if (changed) {
            context.journal().changed(node);
        }
        return changed;
    }

    /** Defers exits while the store is far behind. That is safe: a node repeats an exit until told to forget it. */
    private void reportWhatFits(RMNode node, List<ContainerStatus> statuses) {
        boolean exitsWait = backPressure.defersExits();
        for (ContainerStatus status : statuses) {
            RMContainer container = exitsWait && status.state() == ContainerStatus.State.COMPLETED
                    ? node.container(status.containerId())
                    : null;
            if (container == null || !container.exitCanWait()) {
                report(node, status);
            }
        }
    }

    private void report(RMNode node, ContainerStatus status) {
        RMContainer container = node.container(status.containerId());
        if (container != null) {
            container.report(status);
            if (status.state() == ContainerStatus.State.COMPLETED) {
                backPressure.countExit(status);
            }
        }
        if (container == null) {
            // It may have started after the node's registration was built, which then left out its application.
            noteApp(node, status.containerId().app());
        } else if (container.state() != Container.State.COMPLETED) {
            return;
        }
        if (status.state() == ContainerStatus.State.COMPLETED) {
            node.mailbox().forget(status.containerId());
        } else {
            node.mailbox().stop(status.containerId(), ExitReason.KILLED, true);
        }
    }

    /** Applies what a registration lists. {@link MissingContainers} handles what it leaves out. */
    private void reconcile(RMNode node, NodeRegistration registration) {
        reportWhatFits(node, registration.containers());
        for (RMContainer container : node.containers()) {
            if (container.state() == Container.State.STOPPING) {
                container.sendStop();
            }
            Optional.ofNullable(container.pendingResize()).ifPresent(PendingResize::send);
        }
        registration.apps().forEach(id -> noteApp(node, id));
    }

    /** Makes sure that the node is told, now or at the application's end, to delete the application's files. */
    private void noteApp(RMNode node, AppId id) {
        if (!apps.noteUseOf(id, node)) {
            node.mailbox().appFinished(id);
        }
    }

    private static NodeReply reply(
            long responseId,
            long nextHeartbeatMs,
            NodeMailbox.Commands commands,
            @Nullable MasterKey key,
            List<String> withdrawnGpus,
            @Nullable String outOfService) {
        return new NodeReply(
                NodeAction.NORMAL,
                responseId,
                null,
                nextHeartbeatMs,
                commands.launch(),
                commands.stop(),
                commands.forget(),
                commands.finishedApps(),
                commands.currentAttempts(),
                key,
                commands.size(),
                outOfService,
                commands.logLeases(),
                withdrawnGpus,
                commands.resize(),
                commands.signal(),
                commands.systemCredentials());
    }

    private CompletableFuture<NodeReply> shutDown(String why) {
        return context.journal().whenDurable(NodeReply.refusal(NodeAction.SHUTDOWN, intervalMs, why));
    }

    private CompletableFuture<NodeReply> resyncUnknownId(long responseId) {
        return resync("responseId " + responseId + " is not that of the last reply");
    }

    private CompletableFuture<NodeReply> resync(String why) {
        return CompletableFuture.completedFuture(
                NodeReply.refusal(NodeAction.RESYNC, intervalMs, why + "; register again"));
    }
}
