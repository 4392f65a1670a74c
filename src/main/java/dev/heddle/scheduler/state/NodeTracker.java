package dev.heddle.scheduler.state;

import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.ClusterSettings.NodeChoice;
import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.resource.ResourceVector;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The cluster's nodes and totals, with the available nodes indexed as a whole and by host, rack and label. */
public final class NodeTracker {
    private static final double RANK_STEPS = 1e12;

    /** The sums over the available nodes of a pool. */
    static final class Totals {
        private final ResourceVector capacity = new ResourceVector();
        private final ResourceVector free = new ResourceVector();
    }

    /** Of the available nodes. */
    final ResourceVector capacity = new ResourceVector();

    private final ResourceKinds kinds;
    private NodeChoice choice;
    private LabelRules labelRules;
    private final Map<NodePool, Totals> byPool = new HashMap<>();
    private final Map<List<NodeSelector>, ResourceVector> capacityByLabels = new HashMap<>();
    private final NodeGroup shared = new NodeGroup();
    private final Map<NodeId, SchedulerNode> byId = new LinkedHashMap<>();
    private final NodeGroup available = new NodeGroup();
    private final Set<SchedulerNode> outOfService = new HashSet<>();
    private final NodeGroup none = new NodeGroup();
    private final Map<NodeSelector, NodeGroup> byPlace = new HashMap<>();
    private final Map<Resources, Integer> countBySize = new HashMap<>();

    /** The same, of the nodes that are not available too. */
    private final Map<Resources, Integer> knownBySize = new HashMap<>();

    private final NodeClasses classes;
    private final LongSupplier nowMs;
    private long joined;
    private int drainsAhead;
    private @Nullable Resources largest;

    public NodeTracker(ResourceKinds kinds, ClusterSettings settings, LabelRules labelRules, LongSupplier nowMs) {
        this.kinds = kinds;
        this.nowMs = nowMs;
        this.classes = new NodeClasses(kinds);
        this.choice = settings.nodeChoice();
        this.labelRules = labelRules;
    }

    public ResourceVector capacity() {
        return capacity;
    }

    public ResourceVector usedOutOfService() {
        ResourceVector sum = new ResourceVector();
        outOfService.forEach(node -> sum.add(node.used, 1));
        return sum;
    }

    /** It holds for each node from when that is next {@link #put}. */
    public void configure(ClusterSettings settings, LabelRules rules) {
        choice = settings.nodeChoice();
        labelRules = rules;
    }

    public ResourceVector capacity(NodePool pool) {
        return totals(pool).capacity.times(1);
    }

    public ResourceVector free(NodePool pool) {
        return totals(pool).free.times(1);
    }

    /** A copy of the capacity of the nodes that have each list of exclusive labels, the empty one included. */
    public Map<List<NodeSelector>, ResourceVector> capacityByLabels() {
        Map<List<NodeSelector>, ResourceVector> copy = new HashMap<>();
        capacityByLabels.forEach((labels, sum) -> copy.put(labels, sum.times(1)));
        return copy;
    }

    private Totals totals(NodePool pool) {
        return byPool.computeIfAbsent(pool, unused -> new Totals());
    }

    public Collection<SchedulerNode> all() {
        return Collections.unmodifiableCollection(byId.values());
    }

    public NodeClasses classes() {
        return classes;
    }

    public @Nullable SchedulerNode find(NodeId id) {
        return byId.get(id);
    }

    public SchedulerNode get(NodeId id) {
        SchedulerNode node = byId.get(id);
        if (node == null) {
            throw new IllegalArgumentException("the scheduler has no node " + id);
        }
        return node;
    }

    /** In the order that breaks ties between them. */
    public Stream<SchedulerNode> available() {
        return available.nodes();
    }

    public int availableCount() {
        return available.size();
    }

    /** Whether any available node is to be drained later. */
    public boolean hasDrainAhead() {
        return drainsAhead > 0;
    }

    public NodeGroup at(NodeSelector place) {
        return byPlace.getOrDefault(place, none);
    }

    /** The smallest group that holds every node with the shape's labels. */
    public NodeGroup candidates(Shape shape) {
        NodeGroup smallest = shape.key.pool().isShared() ? shared : available;
        for (NodeSelector label : shape.labels) {
            if (at(label).size() < smallest.size()) {
                smallest = at(label);
            }
        }
        return smallest;
    }

    public Resources largest() {
        if (largest == null) {
            largest = countBySize.keySet().stream().reduce(Resources.NONE, Resources::max);
        }
        return largest;
    }

    /** As {@link #largest}, with the nodes that are out of service for now. */
    public Resources largestKnown() {
        return knownBySize.keySet().stream().reduce(Resources.NONE, Resources::max);
    }

    public NodePool poolOf(NodeSpec spec) {
        return labelRules.poolOf(spec.labels());
    }

    public SchedulerNode put(NodeSpec spec) {
        ResourceVector size = kinds.vector(spec.resources());
        SchedulerNode before = byId.get(spec.id());
        if (before != null) {
            countKnown(before.spec, -1);
        }
        countKnown(spec, 1);
        SchedulerNode node = byId.computeIfAbsent(spec.id(), id -> new SchedulerNode(joined++, spec, size, nowMs));
        close(node);
        classes.changed(node);
        node.describe(spec, size);
        node.exclusiveLabels = labelRules.exclusiveAmong(spec.labels());
        node.pool = labelRules.poolOf(node.exclusiveLabels);
        node.totals = totals(node.pool);
        if (spec.available()) {
            open(node);
            outOfService.remove(node);
        } else {
            outOfService.add(node);
        }
        return node;
    }

    public void remove(SchedulerNode node) {
        if (!node.allocations.isEmpty()) {
            throw new IllegalStateException("node " + node.id + " still holds allocations");
        }
        close(node);
        countKnown(node.spec, -1);
        byId.remove(node.id);
        outOfService.remove(node);
        classes.remove(node);
    }

    /** Takes room for {@code count} containers, or gives it back if that is negative. */
    void use(SchedulerNode node, ResourceVector size, int count) {
        node.used.add(size, count);
        if (node.overdrawn) {
            node.excuseExcess();
        }
        measureRoom(node);
    }

    /** Keeps room for {@code count} containers from being free, or lets it go if that is negative. */
    void reserve(SchedulerNode node, ResourceVector size, int count) {
        node.reserved.add(size, count);
        measureRoom(node);
    }

    private void open(SchedulerNode node) {
        node.memberships.add(available.add(node));
        if (node.pool.isShared()) {
            node.memberships.add(shared.add(node));
        }
        for (NodeSelector place : places(node)) {
            node.memberships.add(
                    byPlace.computeIfAbsent(place, unused -> new NodeGroup()).add(node));
        }
        count(node, 1);
    }

    private void close(SchedulerNode node) {
        if (node.isAvailable()) {
            node.memberships.forEach(member -> member.group.remove(member));
            node.memberships.clear();
            places(node).stream().filter(place -> at(place).size() == 0).forEach(byPlace::remove);
            count(node, -1);
        }
    }

    private void count(SchedulerNode node, int change) {
        capacity.add(node.size, change);
        drainsAhead += node.hasDrainAhead() ? change : 0;
        node.totals.capacity.add(node.size, change);
        capacityByLabels.compute(node.exclusiveLabels, (labels, before) -> {
            ResourceVector sum = before == null ? new ResourceVector() : before;
            sum.add(node.size, change);
            return sum.resources() == 0 ? null : sum;
        });
        countBySize.merge(node.spec.resources(), change, Integer::sum);
        countBySize.remove(node.spec.resources(), 0);
        largest = null;
        measureRoom(node);
    }

    private void countKnown(NodeSpec spec, int change) {
        knownBySize.merge(spec.resources(), change, Integer::sum);
        knownBySize.remove(spec.resources(), 0);
    }

    private void measureRoom(SchedulerNode node) {
        classes.changed(node);
        node.totals.free.add(node.free, -1);
        for (int i = 0; i < Math.max(node.size.length(), node.free.length()); i++) {
            long room = node.size.get(i) - node.used.get(i) - node.reserved.get(i);
            node.free.set(i, node.isAvailable() ? Math.max(0, room) : 0);
        }
        node.totals.free.add(node.free, 1);
        node.rank = rank(node.used.shareOf(node.size, ResourceVector.EVERY_RESOURCE));
        for (NodeGroup.Member member : node.memberships) {
            member.group.update(member);
        }
    }

    /** Lower is better. The load is the largest fraction in use of any of the node's resources. */
    private long rank(double load) {
        // A full node must not draw the search towards its neighbours.
        boolean fuller = choice == NodeChoice.PACK && load < 1;
        return (long) ((fuller ? -load : load) * RANK_STEPS);
    }

    private static List<NodeSelector> places(SchedulerNode node) {
        List<NodeSelector> places = new ArrayList<>(List.of(node.host, node.rack));
        places.addAll(NodeSelector.labels(node.spec.labels()));
        return places;
    }
}
