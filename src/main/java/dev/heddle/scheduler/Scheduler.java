package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.UserStanding;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.explain.Explainer;
import dev.heddle.scheduler.explain.Obstacle;
import dev.heddle.scheduler.explain.StrandedApps;
import dev.heddle.scheduler.explain.WaitingReasonCounter;
import dev.heddle.scheduler.placement.Alternatives;
import dev.heddle.scheduler.preemption.PreemptionListener;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Growth;
import dev.heddle.scheduler.state.LabelRules;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.UsageReading;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler as the manager sees it. Calls record what has changed, and {@link #schedule} acts on it. One thread
 * makes all calls, and the same calls give the same grants.
 */
public final class Scheduler {
    /** Is told of decisions during {@link #schedule}, after they are recorded. It must not call the scheduler. */
    public interface Listener extends PreemptionListener {
        /** One container, or a whole gang in rank order. */
        void granted(List<Allocation> allocations);
    }

    /**
     * What the scheduler waits for.
     *
     * @param nextMs as {@link #nextWakeMs}
     * @param preemption whether a queue's delay or a victim's grace has yet to run out
     * @param locality whether an ask waits for locality
     */
    public record Timers(long nextMs, boolean preemption, boolean locality) {}

    private final SchedulerCore core;
    private final QueuePlacement placement;
    private @Nullable QueueDetails details;

    public Scheduler(SchedulerConfig config, LongSupplier nowMs, Listener listener) {
        this.core = new SchedulerCore(config, nowMs, listener);
        this.placement = new QueuePlacement(core);
    }

    public QueuePlacement placement() {
        return placement;
    }

    /** Adds or updates a node. It may shrink below what it holds, and keeps that. */
    public void putNode(NodeSpec spec) {
        SchedulerNode known = core.nodes.find(spec.id());
        if (known == null || !known.spec().equals(spec)) {
            core.learn(spec.resources());
            describeNode(spec);
        }
    }

    /** Its allocations must have been released. */
    public void removeNode(NodeId id) {
        SchedulerNode node = core.nodes.find(id);
        if (node != null) {
            core.reserved.dropAll(node.reservations());
            changing().nodes.remove(node);
            core.sizeUpdates.nodeChanged();
        }
    }

    /** A periodic heartbeat, which is a missed opportunity for every ask that waits for locality. */
    public void nodeHeartbeat(NodeId id) {
        core.waits.heartbeat(id);
    }

    /** Warns of the queues that {@link #reconfigure} would leave to drain, or throws as it would. Changes nothing. */
    public List<String> checkReconfigure(SchedulerConfig config) {
        return core.queues.check(config);
    }

    /**
     * Puts new settings in force; what runs goes on. A queue that has left the file stays, stopped, until it drains.
     *
     * @throws ProblemException 409, with nothing changed, if a leaf with applications would become a parent, or the
     *     reverse
     */
    public void reconfigure(SchedulerConfig config) {
        checkReconfigure(config);
        ClusterSettings before = core.config.cluster();
        LabelRules labelsBefore = core.queues.root().labels();
        changing().membership.reconfigure(config);
        LabelRules labels = core.queues.root().labels();
        if (!before.equals(config.cluster()) || !labelsBefore.equals(labels)) {
            core.nodes.configure(config.cluster(), labels);
            List.copyOf(core.nodes.all()).forEach(node -> describeNode(node.spec()));
        }
    }

    /**
     * A queue that its full path names and that does not exist is created, whatever the file says.
     *
     * @param started whether it was admitted before a restart, so that no limit on admission may hold it back
     */
    public void addApp(AppId id, String user, String queuePath, int priority, boolean started) {
        changing().membership.add(id, user, placement.fullPath(queuePath), priority, started);
    }

    /** Drops its asks. Its allocations must have been released. */
    public void removeApp(AppId id) {
        SchedulerApp app = core.apps.get(id);
        if (app == null) {
            return;
        }
        if (!app.allocations().isEmpty()) {
            throw new IllegalStateException(id + " still holds allocations");
        }
        changing().membership.remove(app);
    }

    /** A dormant application holds and wants nothing, and leaves its place among the running ones to others. */
    public void setDormant(AppId id, boolean dormant) {
        SchedulerApp app = app(id);
        if (app.dormant() != dormant) {
            changing().admission.setDormant(app, dormant);
            core.order.requeue(app);
        }
    }

    public void setPriority(AppId id, int priority) {
        changing().membership.setPriority(app(id), priority);
    }

    /** What it holds moves with it, even past the new queue's limits; if it was admitted, it stays so. */
    public void moveApp(AppId id, String queuePath) {
        changing().membership.move(app(id), placement.fullPath(queuePath));
    }

    /** Sets how many more containers an ask wants; grants count that down. A gang is all that are outstanding. */
    public void ask(AppId id, ResourceRequest request, int outstanding) {
        changing().demands.ask(app(id), request, outstanding);
    }

    /** Whether available nodes that the request does not avoid could hold it, or a gang of so many, if they were empty. */
    public boolean hasNodesFor(AppId id, ResourceRequest request, int members) {
        return Alternatives.exist(core.nodes, core.shapes, app(id), request, members);
    }

    /** Drops all its asks, and its blacklist. */
    public void cancelAsks(AppId id) {
        SchedulerApp app = app(id);
        changing().demands.cancelAll(app);
        app.blacklist().clear();
    }

    /** Hosts, node ids or racks on which it gets no containers other than its master's. */
    public void blacklist(AppId id, List<String> add, List<String> remove) {
        SchedulerApp app = app(id);
        core.clusterChanged();
        if (app.blacklist().update(add, remove)) {
            app.demands().values().forEach(core.blocked::reconsider);
        }
    }

    /** Oldest first. */
    public List<String> blacklistOf(AppId id) {
        return app(id).blacklist().entries();
    }

    /** What its blacklist takes in memory. */
    public long blacklistBytes(AppId id) {
        return app(id).blacklist().bytes();
    }

    public long blacklistGrowth(AppId id, List<String> add) {
        return app(id).blacklist().growth(add);
    }

    /** Records a container that was granted before a restart, whatever the limits. No ask is counted down. */
    public Allocation restore(AppId id, ResourceRequest request, NodeId nodeId, long grantedAtMs) {
        SchedulerApp app = app(id);
        SchedulerNode node = core.nodes.get(nodeId);
        core.learn(request.resources());
        ResourceVector size = core.kinds.vector(request.resources());
        core.membership.admit(app);
        Allocation allocation = changing().demands.restore(app, request, size, node, grantedAtMs);
        core.history.addRecovered(allocation);
        return allocation;
    }

    /** Records past use that was stored before a restart. Call it before any container is restored. */
    public void restore(UsageReading reading) {
        core.restore(reading);
    }

    /** How many of the user's applications are admitted. */
    public int runningAppsOf(String user) {
        return core.admission.running(user);
    }

    public boolean hasUsageChanges() {
        return core.history.hasChanges();
    }

    /** Hands over the past use that must be stored or deleted since the last call. */
    public void drainUsageChanges(Consumer<UsageReading> store, Consumer<UsageReading.Key> delete) {
        core.history.drainChanges(store, delete);
    }

    /** In no particular order. */
    public List<UserStanding> standings() {
        return core.view.standings().in(core.queues.all());
    }

    /**
     * Asks for more room for a running container. The grant is an allocation of its own, with a request that has a
     * {@link Growth}; pass it to {@link #absorb} or {@link #releaseGrowth}. Asking for {@link Resources#NONE} cancels.
     */
    public void askGrowth(ContainerId container, Allocation held, Resources more) {
        SchedulerApp app = core.apps.get(held.app());
        if (app != null) {
            changing().demands.ask(app, Growth.request(container, held, more), more.isZero() ? 0 : 1);
        }
    }

    /** Makes a granted growth part of its container's allocation. */
    public void absorb(Allocation held, Allocation growth) {
        resize(held, held.request().resources().plus(growth.request().resources()));
        releaseGrowth(growth);
    }

    public void releaseGrowth(Allocation growth) {
        release(growth);
        core.demands.ask(growth.demand().app(), growth.request(), 0);
    }

    /** Frees what the allocation holds beyond this size. */
    public void shrink(Allocation held, Resources size) {
        resize(held, size.min(held.request().resources()));
    }

    private void resize(Allocation held, Resources size) {
        changing().accounting.resize(held, size, core.kinds.vector(size));
        core.blocked.roomOn(held.host());
        core.order.requeue(held.demand().app());
    }

    /** Changes how long after its grant the allocation is expected to end. */
    public void setRunLimit(Allocation held, long runLimitMs) {
        changing().accounting.setRunLimit(held, runLimitMs);
        core.blocked.roomOn(held.host());
    }

    public void release(Allocation allocation) {
        changing().demands.release(allocation);
    }

    /**
     * Places what can be placed. Returns true if it stopped at {@code maxGrants} with more to try. A gang may exceed
     * that number.
     */
    public boolean schedule(int maxGrants) {
        return core.schedule(maxGrants);
    }

    /** When {@link #schedule} is due though nothing happens, or {@link Long#MAX_VALUE}. */
    public long nextWakeMs() {
        return core.nextWakeMs();
    }

    public Timers timers() {
        return new Timers(
                nextWakeMs(), core.preemptor.nextWakeMs() != Long.MAX_VALUE, core.waits.nextEndMs() != Long.MAX_VALUE);
    }

    /** The free room of the cluster, as far as the limits of its queues and its user let it use that. */
    public Resources headroom(AppId id) {
        core.measure();
        SchedulerApp app = core.apps.get(id);
        return app == null ? Resources.NONE : core.kinds.resources(core.limits.headroom(app));
    }

    public Resources used(NodeId id) {
        SchedulerNode node = core.nodes.find(id);
        return node == null ? Resources.NONE : core.kinds.resources(node.used());
    }

    /** The highest granted fraction of any resource that the node has; zero if it is not known. */
    public double load(NodeId id) {
        SchedulerNode node = core.nodes.find(id);
        return node == null ? 0 : Math.max(0, node.used().shareOf(node.size(), ResourceVector.EVERY_RESOURCE));
    }

    /** How many allocations have yet to be released. */
    public int containers() {
        return core.queues.root().containers();
    }

    /** On all nodes, available or not. */
    public Resources used() {
        return core.kinds.resources(core.queues.root().usedInAllPools());
    }

    /** The part of {@link #used()} that is on nodes which are not available. */
    public Resources usedOutOfService() {
        return core.kinds.resources(core.nodes.usedOutOfService());
    }

    public Resources pending(AppId id) {
        SchedulerApp app = core.apps.get(id);
        return app == null ? Resources.NONE : app.pending().total();
    }

    public long pendingContainers(AppId id) {
        SchedulerApp app = core.apps.get(id);
        return app == null ? 0 : app.pendingContainers();
    }

    public Resources pending() {
        return core.queues.root().pending().total();
    }

    /** Of the available nodes. */
    public Resources capacity() {
        return core.kinds.resources(core.nodes.capacity());
    }

    public int availableNodes() {
        return core.nodes.availableCount();
    }

    /** The most of each resource that an available node has. */
    public Resources largestNode() {
        return core.nodes.largest();
    }

    /** Every queue as it is now, each parent before its children. Any thread may get the list, which is the slow part. */
    public Supplier<List<QueueInfo>> queues() {
        core.measure();
        return core.queues.describe();
    }

    /** As {@link #queues}, with more about each. */
    public Supplier<List<QueueDetail>> queueDetails() {
        Supplier<List<QueueInfo>> infos = queues();
        QueueDetails now = QueueDetails.of(core.queues.root(), details, core);
        details = now;
        return () -> now.with(infos.get());
    }

    public List<ReservedRoom> reservations() {
        return core.reserved.ordinary().stream()
                .map(each -> ReservedRoom.of(each, core))
                .toList();
    }

    /** Why it waits, the most binding reason first; empty only if it wants nothing. Asking changes no decision. */
    public List<Reason> why(AppId id) {
        return obstacles(id).stream().map(Obstacle::reason).toList();
    }

    /** When its next container or gang should start, going by run limits; empty where that would be a guess. */
    public OptionalLong estimatedStartMs(AppId id) {
        core.measure();
        SchedulerApp app = core.apps.get(id);
        return app == null ? OptionalLong.empty() : core.startEstimator.startMs(app);
    }

    /** An empty count of applications by their reasons for waiting. */
    public WaitingReasonCounter waitingReasonCounter() {
        return new WaitingReasonCounter(core.view);
    }

    /**
     * Tells why no waiting will help an application. It remembers its answers, so use it only while nothing changes.
     */
    public Function<AppId, Optional<Reason>> whyStranded() {
        StrandedApps stranding = new StrandedApps(core.view);
        return id -> Optional.ofNullable(core.apps.get(id)).flatMap(stranding::of);
    }

    /** The core, for a call that may alter who starves, who would be preempted, or who may use reserved room. */
    private SchedulerCore changing() {
        core.clusterChanged();
        return core;
    }

    SchedulerCore core() {
        return core;
    }

    List<Obstacle> obstacles(AppId id) {
        SchedulerApp app = core.apps.get(id);
        return app == null ? List.of() : new Explainer(core.view).of(app);
    }

    /** Adds or updates the node. If its labels move it to another pool, its containers are charged to that pool. */
    private void describeNode(NodeSpec spec) {
        SchedulerNode known = core.nodes.find(spec.id());
        boolean moves = known != null && !known.pool().equals(core.nodes.poolOf(spec));
        List<Allocation> held = known != null && moves ? List.copyOf(known.allocations()) : List.of();
        held.forEach(allocation -> core.accounting.charge(allocation, -1));
        core.blocked.roomOn(changing().nodes.put(spec));
        held.forEach(allocation -> core.accounting.charge(allocation, 1));
        core.sizeUpdates.nodeChanged();
        if (moves) {
            core.queues.invalidate();
        }
    }

    SchedulerApp app(AppId id) {
        SchedulerApp app = core.apps.get(id);
        if (app == null) {
            throw new IllegalArgumentException("the scheduler has no application " + id);
        }
        return app;
    }
}
