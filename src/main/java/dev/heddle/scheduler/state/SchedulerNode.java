package dev.heddle.scheduler.state;

import dev.heddle.api.Capabilities;
import dev.heddle.api.NodeId;
import dev.heddle.scheduler.resource.ResourceVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;

/**
 * The scheduler's state for one node: its size, labels, allocations and reservations. Only {@link NodeTracker} changes
 * its room, because the indexes must follow.
 */
public final class SchedulerNode {
    /** The order in which the nodes joined. */
    final long sequence;

    final NodeId id;
    final String idText;
    final NodeSelector host;
    final ResourceVector used = new ResourceVector();
    /** The room of its {@link #reservations}, some of which may still be in use. */
    final ResourceVector reserved = new ResourceVector();

    final Set<Reservation> reservations = new LinkedHashSet<>();
    /** Neither used nor reserved. Never negative, and zero unless the node is available. */
    final ResourceVector free = new ResourceVector();
    /** Oldest first. */
    final AllocationChain allocations = new AllocationChain();

    final List<NodeGroup.Member> memberships = new ArrayList<>();

    NodeSpec spec;
    NodeSelector rack;
    Set<NodeSelector> labels;
    boolean nodeManager;
    /** Those of its labels that work must ask for. */
    List<NodeSelector> exclusiveLabels = List.of();

    NodePool pool = NodePool.SHARED;

    /** Those of its pool. */
    NodeTracker.Totals totals = new NodeTracker.Totals();

    ResourceVector size;
    /** Among nodes with room, the lowest is chosen. */
    long rank;
    /** It uses more than its size, though no grant exceeded that: it shrank, or recovery restored the excess. */
    boolean overdrawn;

    /** {@link NodeClasses} knows that it has changed, which spares each grant a lookup. */
    boolean awaitsClass;

    private final LongSupplier nowMs;

    SchedulerNode(long sequence, NodeSpec spec, ResourceVector size, LongSupplier nowMs) {
        this.nowMs = nowMs;
        this.sequence = sequence;
        this.id = spec.id();
        this.idText = id.toString();
        this.host = NodeSelector.host(id.host());
        describe(spec, size);
    }

    public NodeId id() {
        return id;
    }

    public String idText() {
        return idText;
    }

    public NodeSelector host() {
        return host;
    }

    public ResourceVector used() {
        return used;
    }

    public Set<Reservation> reservations() {
        return Collections.unmodifiableSet(reservations);
    }

    public ResourceVector free() {
        return free;
    }

    public AllocationChain allocations() {
        return allocations;
    }

    public NodeSpec spec() {
        return spec;
    }

    public NodeSelector rack() {
        return rack;
    }

    public Set<NodeSelector> labels() {
        return labels;
    }

    public List<NodeSelector> exclusiveLabels() {
        return exclusiveLabels;
    }

    public ResourceVector size() {
        return size;
    }

    void describe(NodeSpec newSpec, ResourceVector newSize) {
        spec = newSpec;
        rack = NodeSelector.rack(spec.rack());
        labels = Set.copyOf(NodeSelector.labels(spec.labels()));
        nodeManager = Capabilities.isNodeManager(spec.labels());
        size = newSize;
        excuseExcess();
    }

    /** Only an available node is a member of any {@link NodeGroup}. */
    public boolean isAvailable() {
        return !memberships.isEmpty();
    }

    /** What is not in use, reserved or not. It is negative where the node is overdrawn. */
    public ResourceVector idle() {
        return size.minus(used);
    }

    public boolean hasIdle(ResourceVector amount) {
        for (int i = 0; i < amount.length(); i++) {
            if (amount.get(i) > Math.max(0, size.get(i) - used.get(i))) {
                return false;
            }
        }
        return true;
    }

    public boolean hasDrainAhead() {
        return spec.drainAtMs() != NodeSpec.NO_DRAIN;
    }

    /** The last time at which a container of this shape could start here, and still end before the node is drained. */
    public long lastStartMs(Shape shape) {
        if (!hasDrainAhead()) {
            return Long.MAX_VALUE;
        }
        return shape.hasRunLimit() ? spec.drainAtMs() - shape.key.runLimitMs() : Long.MIN_VALUE;
    }

    /** Once false, this stays so until the node is changed, so the passing of time never has to wake a shape. */
    public boolean hasTimeFor(Shape shape) {
        return !hasDrainAhead() || nowMs.getAsLong() <= lastStartMs(shape);
    }

    public boolean hasReservation() {
        return !reservations.isEmpty();
    }

    public NodePool pool() {
        return pool;
    }

    public void excuseExcess() {
        overdrawn = !used.fitsIn(size);
    }
}
