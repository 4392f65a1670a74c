package dev.heddle.manager.node;

import static dev.heddle.api.Node.State.DRAINED;
import static dev.heddle.api.Node.State.DRAINING;
import static dev.heddle.api.Node.State.EXCLUDED;
import static dev.heddle.api.Node.State.LOST;
import static dev.heddle.api.Node.State.NEW;
import static dev.heddle.api.Node.State.RECONNECTING;
import static dev.heddle.api.Node.State.RUNNING;
import static dev.heddle.api.Node.State.SHUTDOWN;
import static dev.heddle.api.Node.State.UNHEALTHY;
import static dev.heddle.manager.node.RMNode.Trigger.DRAIN;
import static dev.heddle.manager.node.RMNode.Trigger.EMPTY;
import static dev.heddle.manager.node.RMNode.Trigger.EXCLUDE;
import static dev.heddle.manager.node.RMNode.Trigger.EXPIRE;
import static dev.heddle.manager.node.RMNode.Trigger.RECOVER;
import static dev.heddle.manager.node.RMNode.Trigger.REGISTER;
import static dev.heddle.manager.node.RMNode.Trigger.RESUME;
import static dev.heddle.manager.node.RMNode.Trigger.UNREGISTER;
import static dev.heddle.manager.node.RMNode.Trigger.UPDATE;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.MasterKey;
import dev.heddle.api.Node;
import dev.heddle.api.Node.State;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeOverrides;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.Utilization;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.container.ContainerHost;
import dev.heddle.manager.container.ContainerOwner;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.Durable;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.runtime.ResponseSequence;
import dev.heddle.manager.runtime.StateCounts;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.NodeSecrets;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.token.Signer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node: its life cycle, what its agent has reported, and the containers on it. */
public final class RMNode implements ContainerHost, Durable {
    enum Trigger {
        REGISTER,
        /** Its health, its labels, its size or a drain that is still ahead have changed. */
        UPDATE,
        DRAIN,
        /** Its last container has ended. */
        EMPTY,
        RESUME,
        /** The server has started, and found it in the store. */
        RECOVER,
        EXPIRE,
        UNREGISTER,
        EXCLUDE
    }

    private static final Set<State> IN_SERVICE = EnumSet.of(RUNNING, UNHEALTHY);
    private static final Set<State> WITHDRAWN = EnumSet.of(DRAINING, DRAINED);
    private static final Set<State> CONNECTED = EnumSet.of(RUNNING, UNHEALTHY, DRAINING, DRAINED);
    private static final Set<State> PRESENT = EnumSet.of(RUNNING, UNHEALTHY, DRAINING, DRAINED, RECONNECTING);
    public static final Set<State> GONE = EnumSet.of(LOST, SHUTDOWN, EXCLUDED);

    public static final StateMachine<RMNode, State, Trigger> LIFE_CYCLE = StateMachine.<RMNode, State, Trigger>builder(
                    "RMNode", NEW, Trigger.class)
            .choose(NEW, REGISTER, IN_SERVICE, RMNode::byHealth)
            .choose(IN_SERVICE, REGISTER, IN_SERVICE, RMNode::byHealth)
            .choose(WITHDRAWN, REGISTER, WITHDRAWN, RMNode::byContainers)
            .choose(EnumSet.of(RECONNECTING, LOST, SHUTDOWN, EXCLUDED), REGISTER, CONNECTED, RMNode::onReconnect)
            .choose(IN_SERVICE, UPDATE, IN_SERVICE, RMNode::byHealth)
            .choose(IN_SERVICE, DRAIN, WITHDRAWN, RMNode::byContainers)
            .on(DRAINING, EMPTY, DRAINED)
            .choose(WITHDRAWN, RESUME, IN_SERVICE, RMNode::byHealth)
            .on(PRESENT, RECOVER, RECONNECTING)
            .on(PRESENT, EXPIRE, LOST, RMNode::leave)
            .on(CONNECTED, UNREGISTER, SHUTDOWN, RMNode::leave)
            .on(PRESENT, EXCLUDE, EXCLUDED, RMNode::leave)
            .ignore(WITHDRAWN, UPDATE, DRAIN)
            .ignore(RECONNECTING, UPDATE, DRAIN, RESUME)
            .ignore(GONE, UPDATE, DRAIN, RESUME, RECOVER, EXPIRE, EXCLUDE)
            .build();

    private final RMContext context;
    private final NodeId id;
    private final AgentConnection agent;
    private final StateMachine.Instance<State, Trigger> life;
    private final StateCounts<State>.Member counted;
    private final NodeDrain drain;
    private final NodeSuspension suspension;
    private final NodeListing listing = new NodeListing(this::summarize);
    private final Map<ContainerId, RMContainer> containers = new LinkedHashMap<>();
    /** The live applications that have had a container here. */
    private final Set<ContainerOwner> apps = new LinkedHashSet<>();

    private final List<Runnable> afterHeartbeat = new ArrayList<>();

    private @Nullable Utilization utilization;
    private String rack = NodeRegistration.DEFAULT_RACK;
    private NodeCapacityOverrides capacity = NodeCapacityOverrides.NOTHING;
    private Health health = Health.HEALTHY;
    private Instant registeredAt = Instant.EPOCH;
    private long lastHeartbeatMs;
    private long lastPeriodicMs;

    RMNode(RMContext context, NodeId id, MasterKey key, State state) {
        this.context = context;
        this.id = id;
        this.agent = new AgentConnection(context, id, key);
        this.life = LIFE_CYCLE.resume(this, state);
        this.counted = context.nodeStates().newMember();
        counted.moveTo(state);
        this.suspension = new NodeSuspension(context, id, () -> amend(UPDATE));
        this.drain = new NodeDrain(context, this);
    }

    void recover(NodeRecord record) {
        Node stored = record.node();
        agent.recover(stored.url(), record.instanceId(), record.secrets());
        rack = stored.rack();
        capacity = new NodeCapacityOverrides(
                record.reportedResources(),
                record.reportedLabels(),
                stored.gpus(),
                Objects.requireNonNullElse(stored.overrides(), NodeOverrides.NONE));
        drain.set(stored.drain());
        suspension.recover(stored.suspension());
        health = stored.health();
        registeredAt = stored.registeredAt();
        lastHeartbeatMs = context.clock().fromWallTime(stored.lastHeartbeatAt());
        if (fire(RECOVER)) {
            tellScheduler();
        }
    }

    void register(
            NodeRegistration registration,
            @Nullable String secret,
            ResponseSequence<NodeReply> responses,
            MasterKey sent) {
        boolean newAgent = state() == NEW || (isGone() && !agent.isSameAgent(registration.instanceId(), secret));
        NodeSecrets next = newAgent
                ? secrets().withNewAgent(secret, context.now())
                : secrets().withLatest(secret);
        agent.open(registration, next, responses, sent, MissingContainers.of(this, registration));
        rack = registration.rack();
        capacity = capacity.reporting(registration.resources(), registration.labels(), registration.gpus());
        health = Objects.requireNonNullElse(registration.health(), Health.HEALTHY);
        registeredAt = context.now();
        lastHeartbeatMs = context.nowMs();
        change(REGISTER);
    }

    /** Returns whether this heartbeat shows that the agent's instance id has changed. */
    boolean heartbeat(Heartbeat heartbeat, long intervalMs) {
        boolean wiped = agent.confirm();
        if (wiped) {
            context.journal().changed(this);
        }
        lastHeartbeatMs = context.nowMs();
        // Ignore the extra heartbeats after nudges and exits, or a locality wait, which counts them, would end early.
        if (lastHeartbeatMs - lastPeriodicMs >= intervalMs / 2) {
            lastPeriodicMs = lastHeartbeatMs;
            context.scheduler().nodeHeartbeat(id);
        }
        if (heartbeat.utilization() != null) {
            utilization = heartbeat.utilization();
        }
        Health newHealth = Objects.requireNonNullElse(heartbeat.health(), health);
        Map<String, String> newLabels = Objects.requireNonNullElse(heartbeat.labels(), capacity.reportedLabels());
        if (!newHealth.equals(health) || !newLabels.equals(capacity.reportedLabels())) {
            health = newHealth;
            capacity = capacity.reporting(capacity.reportedResources(), newLabels, capacity.gpus());
            amend(UPDATE);
        }
        return wiped;
    }

    @Override
    public void afterNextHeartbeat(Runnable action) {
        afterHeartbeat.add(action);
    }

    void heartbeatApplied() {
        if (!afterHeartbeat.isEmpty()) {
            List<Runnable> due = List.copyOf(afterHeartbeat);
            afterHeartbeat.clear();
            due.forEach(Runnable::run);
        }
    }

    /** Throws if {@link #override} would. */
    void checkOverride(NodeChange change) {
        var unused = capacity.with(change);
    }

    void override(NodeChange change) {
        Resources before = resources();
        List<String> withdrawnBefore = withdrawnGpus();
        capacity = capacity.with(change);
        if (!resources().equals(before) || !withdrawnGpus().equals(withdrawnBefore)) {
            agent.mailbox().resize(resources());
        }
        amend(UPDATE);
    }

    NodeDrain drain() {
        return drain;
    }

    /** Cancels the drain and the suspension. Containers that are already stopping still stop. */
    void resume() {
        suspension.lift();
        drain.cancel();
    }

    /** Whether it is drained, and no application that will end needs it or the drain's time is up. */
    boolean mayLeave() {
        Instant deadline = drain.deadline();
        return state() == DRAINED
                && (apps.stream().allMatch(ContainerOwner::hasService)
                        || (deadline != null && !deadline.isAfter(context.now())));
    }

    @Override
    public void containerEnded() {
        if (state() == DRAINING && containers.isEmpty()) {
            change(EMPTY);
        }
        stopLastServices();
    }

    /** Services never end, so a drain without a deadline stops them once it waits for nothing else. */
    private void stopLastServices() {
        if (state() == DRAINING
                && drain.deadline() == null
                && containers.values().stream().allMatch(RMContainer::runsService)) {
            drain.stopContainers();
        }
    }

    @Override
    public @Nullable Instant drainDeadline() {
        return drain.deadline();
    }

    void expire() {
        change(EXPIRE);
    }

    void exclude() {
        // Nudge the agent, so that it promptly stops containers that are about to be retried elsewhere.
        agent.nudge();
        change(EXCLUDE);
        drain.cancelDecommissioning();
    }

    void unregister() {
        change(UNREGISTER);
    }

    /** Takes a node that is being removed out of the state counts. */
    void forget() {
        counted.moveTo(null);
    }

    private boolean fire(Trigger trigger) {
        boolean moved = life.fire(trigger);
        listing.forget();
        counted.moveTo(state());
        return moved;
    }

    private boolean change(Trigger trigger) {
        State before = state();
        if (fire(trigger)) {
            tellScheduler();
            context.journal().changed(this);
            if (state() != before && !(before == RECONNECTING && state() == RUNNING)) {
                tellMasters();
                if (state() == UNHEALTHY || state() == LOST) {
                    context.listener().nodeFailed(id, state() + ": " + diagnostics());
                }
            }
            stopLastServices();
            return true;
        }
        return false;
    }

    /** Like {@link #change}, but stores the node and tells the scheduler even if the state ignores the trigger. */
    void amend(Trigger trigger) {
        if (!change(trigger)) {
            tellScheduler();
            context.journal().changed(this);
        }
    }

    void tellMasters() {
        AllocateReply.NodeUpdate update = toUpdate();
        apps.forEach(app -> app.nodeChanged(update));
    }

    public AllocateReply.NodeUpdate toUpdate() {
        return new AllocateReply.NodeUpdate(id, state(), diagnostics(), state() == DRAINING ? drain.deadline() : null);
    }

    private State onReconnect() {
        return drain.hasBegun() ? byContainers() : byHealth();
    }

    private State byContainers() {
        return containers.isEmpty() ? DRAINED : DRAINING;
    }

    private State byHealth() {
        return health.healthy() && !suspension.isInForce() ? RUNNING : UNHEALTHY;
    }

    private void leave() {
        agent.close();
        afterHeartbeat.clear();
        utilization = null;
        containers().forEach(container -> container.lose("node " + id + " is gone: " + diagnostics()));
    }

    private void tellScheduler() {
        listing.forget();
        if (isGone()) {
            context.scheduler().removeNode(id);
            return;
        }
        context.scheduler()
                .putNode(new NodeSpec(
                        id,
                        rack,
                        resources(),
                        capacity.labels(),
                        state() == RUNNING,
                        diagnostics(),
                        drain.startsAtMs()));
    }

    /** Why the server gives it no work, for its agent's page. Anyone may read that, so it names no user and no reason. */
    @Nullable
    String outOfService() {
        return switch (state()) {
            case DRAINING -> "it is being drained";
            case DRAINED -> "it is drained";
            case UNHEALTHY -> health.healthy() ? "it is suspended" : null;
            default -> null;
        };
    }

    private String diagnostics() {
        return switch (state()) {
            case UNHEALTHY ->
                health.healthy()
                        ? suspension.describe()
                        : health.report().isBlank() ? "it reports itself unhealthy" : health.report();
            case RUNNING -> drain.isAhead() ? drain.describe(false) : "";
            case DRAINING, DRAINED -> drain.describe(state() == DRAINED);
            case RECONNECTING -> "it has not been heard from since the server started";
            case LOST ->
                "it sent no heartbeat for "
                        + Durations.format(context.settings().nodeExpiry());
            case EXCLUDED -> "the host lists exclude it";
            case SHUTDOWN -> isNodeManager() ? "its NodeManager has shut down" : "its agent has shut down";
            default -> "";
        };
    }

    public void add(RMContainer container) {
        containers.put(container.id(), container);
        if (agent.noteGrant(container.grantedAt())) {
            context.journal().changed(this);
        }
        listing.forget();
    }

    @Override
    public void remove(RMContainer container) {
        containers.remove(container.id());
        if (container.exit().succeeded()) {
            suspension.forgetFailures();
        }
        listing.forget();
        agent.mailbox().cancelLaunch(container);
    }

    @Override
    public NodeMailbox mailbox() {
        return agent.mailbox();
    }

    @Override
    public boolean canResize() {
        return Capabilities.canResize(capacity.reportedLabels());
    }

    public boolean isNodeManager() {
        return Capabilities.isNodeManager(capacity.reportedLabels());
    }

    @Override
    public boolean isSuspended() {
        return suspension.isInForce();
    }

    public NodeSuspension suspension() {
        return suspension;
    }

    /** Empty if its agent does not report their ids. */
    public List<String> usableGpus() {
        return capacity.usableGpus();
    }

    List<String> withdrawnGpus() {
        return capacity.overrides().withdrawnGpus();
    }

    public NodeSecrets secrets() {
        return agent.secrets();
    }

    public void addApp(ContainerOwner app) {
        apps.add(app);
    }

    public void appEnded(ContainerOwner app) {
        apps.remove(app);
        if (!isGone()) {
            agent.mailbox().appFinished(app.id());
        }
    }

    @Nullable
    RMContainer container(ContainerId container) {
        return containers.get(container);
    }

    /**
     * Whether its agent was told to stop the container and has yet to report the end, which follows the outputs. Until
     * the agent is heard from after the server's start, that may hold for any stopped container without an exit code.
     */
    public boolean isStopping(Container container) {
        if (state() != RECONNECTING) {
            return agent.mailbox().isStopping(container.id());
        }
        return !isNodeManager()
                && container.exitCode() == null
                && (container.state() == Container.State.STOPPING || container.exitReason() == ExitReason.KILLED);
    }

    public boolean hasContainers() {
        return !containers.isEmpty();
    }

    /** A copy, so the caller can end containers while iterating. */
    public List<RMContainer> containers() {
        return List.copyOf(containers.values());
    }

    /** Whether it has been gone since that time, and its record holds nothing worth keeping. */
    boolean isForgettable(long silentSinceMs) {
        return isGone()
                && lastHeartbeatMs < silentSinceMs
                && apps.isEmpty()
                && !suspension.isInForce()
                && drain.order() == null
                && capacity.overrides().equals(NodeOverrides.NONE);
    }

    @Override
    public boolean isGone() {
        return GONE.contains(state());
    }

    @Override
    public NodeId id() {
        return id;
    }

    @Override
    public @Nullable String url() {
        return agent.url();
    }

    @Override
    public Signer signer() {
        return agent.key().signer();
    }

    public State state() {
        return life.state();
    }

    @Override
    public Resources resources() {
        return capacity.resources();
    }

    public NodeListing listing() {
        return listing;
    }

    private NodeSummary summarize() {
        double load = Math.round(context.scheduler().load(id) * 1000) / 1000.0;
        return new NodeSummary(id, state(), rack, Capabilities.shown(capacity.labels()), resources(), load);
    }

    AgentConnection agent() {
        return agent;
    }

    public Node view() {
        Resources used = isGone() ? Resources.NONE : context.scheduler().used(id);
        return new Node(
                id,
                state(),
                agent.url(),
                rack,
                Capabilities.shown(capacity.labels()),
                resources(),
                used,
                containers.size(),
                health,
                utilization,
                diagnostics(),
                drain.order(),
                capacity.overrides().equals(NodeOverrides.NONE) ? null : capacity.overrides(),
                registeredAt,
                context.clock().toWallTime(lastHeartbeatMs),
                capacity.gpus(),
                suspension.latest(),
                isNodeManager() ? Node.Kind.NODE_MANAGER : Node.Kind.AGENT);
    }

    @Override
    public void save(ChangeSetBuilder out) {
        out.nodes.add(record());
    }

    public NodeRecord record() {
        return new NodeRecord(
                view(),
                agent.instanceId(),
                agent.key().id(),
                capacity.reportedResources(),
                capacity.reportedLabels(),
                secrets());
    }

    @Override
    public String toString() {
        return id.toString();
    }
}
