package dev.heddle.manager.app;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.LogLease;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ResizeResult;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.ContainerOwner;
import dev.heddle.manager.container.ContainerWork;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.ResourceRequest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One application's live containers, their accumulated usage, and the nodes that they have run on. */
public final class AppContainers implements ContainerOwner {
    /** How far the stored usage of an application may lag while nothing else about it changes. */
    private static final long CHARGE_EVERY_MS = 60_000;

    private final RMContext context;
    private final NodeRegistry nodes;
    private final RMApp app;
    private final ResourceMeter meter;
    private final DeadlineTimer nextCharge;
    private final AttachedReaders readers;
    private final Map<ContainerId, RMContainer> live = new LinkedHashMap<>();
    private final Set<RMNode> nodesUsed = new LinkedHashSet<>();
    private NodeReply.@Nullable SystemCredentials credentials;
    private int withCheckpoints;

    AppContainers(RMContext context, NodeRegistry nodes, RMApp app) {
        this.context = context;
        this.nodes = nodes;
        this.app = app;
        this.meter =
                new ResourceMeter(app.account(), context.clock(), app.spec().yarn() != null);
        this.nextCharge = new DeadlineTimer(context.dispatcher());
        this.readers = new AttachedReaders(app.id());
    }

    public RMContainer create(ContainerId id, Allocation allocation, ContainerWork work, long askedAtMs) {
        Instant grantedAt = context.clock().toWallTime(allocation.grantedAtMs());
        RMNode node = nodes.get(allocation.node());
        RMContainer container = new RMContainer(context, id, this, node, allocation, work, grantedAt, null);
        add(container, node, allocation.grantedAtMs());
        readers.tell(node, context.nowMs());
        if (container.launchedByServer()) {
            node.mailbox().launch(container);
        }
        context.journal().changed(app);
        context.listener().granted(allocation.grantedAtMs() - askedAtMs);
        return container;
    }

    public RMContainer recover(Container stored, ResourceRequest request, ContainerWork work) {
        Allocation allocation = context.scheduler()
                .restore(app.id(), request, stored.nodeId(), context.clock().fromWallTime(stored.grantedAt()));
        RMNode node = nodes.get(stored.nodeId());
        RMContainer container =
                new RMContainer(context, stored.id(), this, node, allocation, work, stored.grantedAt(), stored);
        add(container, node, context.nowMs());
        if (stored.startedAt() == null) {
            readers.tell(node, context.nowMs());
        }
        return container;
    }

    private void add(RMContainer container, RMNode node, long meteredFromMs) {
        if (live.isEmpty()) {
            chargeAt(context.nowMs() + CHARGE_EVERY_MS);
        }
        live.put(container.id(), container);
        withCheckpoints += container.keepsCheckpoint() ? 1 : 0;
        node.add(container);
        noteUseOf(node);
        meter.take(container.resources(), meteredFromMs);
    }

    /** Each write of the application's row stores its usage, so this forces a write only if there was none lately. */
    private void chargeAt(long atMs) {
        nextCharge.setIn(atMs - context.nowMs(), () -> {
            long nowMs = context.nowMs();
            long dueMs = meter.settledAtMs() + CHARGE_EVERY_MS;
            if (dueMs <= nowMs) {
                context.journal().changed(app);
            }
            chargeAt(dueMs <= nowMs ? nowMs + CHARGE_EVERY_MS : dueMs);
        });
    }

    @Override
    public void remove(RMContainer container, long endedAtMs) {
        live.remove(container.id());
        withCheckpoints -= container.keepsCheckpoint() ? 1 : 0;
        if (container.runsTask() && !app.storage().tryKeep(container.exit().diagnostics())) {
            container.cutDiagnostics();
        }
        if (live.isEmpty()) {
            nextCharge.cancel();
        }
        meter.giveBack(container.resources(), endedAtMs);
        context.journal().changed(app);
    }

    @Override
    public void containerEnded(RMContainer container) {
        app.containerEnded(container);
    }

    @Override
    public void exitReported(RMContainer container, ContainerExit exit) {
        app.unmatchedOutputs().count(UnmatchedOutputCounter.SETTLED, exit, container::toString);
    }

    @Override
    public void containerStarted(RMContainer container) {
        app.driver().containerStarted(container);
    }

    @Override
    public void sizeChanged(RMContainer container, Resources before) {
        long nowMs = context.nowMs();
        meter.giveBack(before, nowMs);
        meter.take(container.resources(), nowMs);
        nodes.get(container.node().id()).listing().forget();
        context.journal().changed(app);
    }

    @Override
    public void resizeEnded(RMContainer container, ResizeResult result) {
        app.driver().resizeEnded(container, result);
    }

    @Override
    public void nodeChanged(AllocateReply.NodeUpdate update) {
        app.driver().nodeChanged(update);
    }

    @Override
    public AppId id() {
        return app.id();
    }

    @Override
    public @Nullable YarnOptions yarnOptions() {
        return app.spec().yarn();
    }

    @Override
    public String user() {
        return app.user();
    }

    @Override
    public boolean hasService() {
        return app.driver().hasService();
    }

    /** An update for each draining node that has one of the live containers. */
    public List<AllocateReply.NodeUpdate> drainingNodes() {
        return live.values().stream()
                .map(container -> nodes.get(container.node().id()))
                .distinct()
                .filter(node -> node.state() == Node.State.DRAINING)
                .map(RMNode::toUpdate)
                .toList();
    }

    AttachedReaders readers() {
        return readers;
    }

    /** Begins, renews or ends a reader's lease, on the nodes that the application has used and will use. */
    void updateLease(LogLease lease) {
        readers.update(lease, context.nowMs());
        nodesUsed.forEach(node -> node.mailbox().logLease(lease));
    }

    void noteUseOf(RMNode node) {
        boolean first = nodesUsed.add(node);
        if (first) {
            node.addApp(this);
        }
        sendCredentials(node, first);
    }

    /** Gives them to the agents that the application has used and will use. */
    public void useCredentials(NodeReply.SystemCredentials given) {
        credentials = given;
        nodesUsed.forEach(node -> sendCredentials(node, false));
    }

    /** They are urgent for a new node, where a master may be about to start a container. */
    private void sendCredentials(RMNode node, boolean urgent) {
        if (credentials != null && !node.isNodeManager()) {
            node.mailbox().systemCredentials(credentials, urgent);
        }
    }

    /** Null if the cluster has forgotten it. */
    public @Nullable RMNode node(NodeId id) {
        return nodes.find(id);
    }

    public boolean hasUsed(NodeId id) {
        return nodesUsed.contains(nodes.find(id));
    }

    public void revoke(Predicate<RMContainer> which, String why) {
        all().stream().filter(which).forEach(container -> container.revoke(ExitReason.KILLED, why));
    }

    /** Whether a live container has a checkpoint to hand over at its end. */
    boolean awaitsCheckpoints() {
        return withCheckpoints > 0;
    }

    void stop(String why) {
        all().forEach(container -> container.stop(ExitReason.KILLED, why));
    }

    /** Ends every container, and lets the nodes delete the application's files. */
    void close(String why) {
        revoke(container -> true, why);
        nodesUsed.forEach(node -> node.appEnded(this));
        nodesUsed.clear();
    }

    public @Nullable RMContainer find(ContainerId id) {
        return live.get(id);
    }

    /** A copy, so the caller can end containers while iterating. */
    public List<RMContainer> all() {
        return List.copyOf(live.values());
    }

    List<RMContainer.Snapshot> snapshot() {
        // Over an array, the cache misses of successive containers overlap. Over the map's links, they do not.
        List<RMContainer.Snapshot> snapshots = new ArrayList<>(live.size());
        for (RMContainer container : live.values().toArray(RMContainer[]::new)) {
            snapshots.add(container.snapshot());
        }
        return snapshots;
    }

    int count() {
        return live.size();
    }

    public ResourceMeter meter() {
        return meter;
    }
}
