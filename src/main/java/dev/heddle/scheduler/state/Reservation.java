package dev.heddle.scheduler.state;

import dev.heddle.scheduler.resource.ResourceVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Room on one or more nodes that is kept for one grant of a demand, until all of it has come free. */
public final class Reservation {
    public enum Kind {
        /** It waits for containers to end. */
        ORDINARY,
        /** It waits for victims to go, and counts against the maxima of its queues too. */
        PREEMPTION
    }

    final Kind kind;
    final Demand demand;
    /** The application's queue when the reservation was made. */
    final Queue leaf;

    final NodePool pool;
    /** Of one container. */
    final ResourceVector size;
    /** How many containers each node is to take. {@link ReservationTable} makes every change. */
    final Map<SchedulerNode, Integer> containersByNode = new LinkedHashMap<>();

    final long sinceMs;

    /** When it times out, and the containers that it waits for are checked again. */
    long recheckAtMs = Long.MAX_VALUE;
    /** It has timed out, and is kept only because the containers that it waits for have a known end. */
    boolean prolonged;

    public Reservation(Kind kind, Demand demand, long sinceMs) {
        this.kind = kind;
        this.demand = demand;
        this.leaf = demand.app.queue;
        this.pool = demand.shape.key.pool();
        this.size = demand.shape.size;
        this.sinceMs = sinceMs;
    }

    public Kind kind() {
        return kind;
    }

    public Demand demand() {
        return demand;
    }

    public Queue leaf() {
        return leaf;
    }

    public NodePool pool() {
        return pool;
    }

    public ResourceVector size() {
        return size;
    }

    public Map<SchedulerNode, Integer> containersByNode() {
        return Collections.unmodifiableMap(containersByNode);
    }

    public long sinceMs() {
        return sinceMs;
    }

    public long recheckAtMs() {
        return recheckAtMs;
    }

    public boolean prolonged() {
        return prolonged;
    }

    public boolean isOrdinary() {
        return kind == Kind.ORDINARY;
    }

    /** One for each container. */
    public List<SchedulerNode> nodes() {
        List<SchedulerNode> nodes = new ArrayList<>(containersByNode.size());
        containersByNode.forEach((node, count) -> {
            for (int i = 0; i < count; i++) {
                nodes.add(node);
            }
        });
        return nodes;
    }

    public ResourceVector roomOn(SchedulerNode node) {
        return size.times(Objects.requireNonNull(containersByNode.get(node)));
    }

    boolean isReadyOn(SchedulerNode node) {
        return node.hasIdle(roomOn(node));
    }

    /** A node whose room has not all come free, if there is one. */
    public @Nullable SchedulerNode firstUnreadyNode() {
        for (SchedulerNode node : containersByNode.keySet()) {
            if (!isReadyOn(node)) {
                return node;
            }
        }
        return null;
    }

    /** The last time at which its demand could start and still end before any of these nodes is drained. */
    public long lastStartMs() {
        long lastMs = Long.MAX_VALUE;
        for (SchedulerNode node : containersByNode.keySet()) {
            lastMs = Math.min(lastMs, node.lastStartMs(demand.shape));
        }
        return lastMs;
    }

    /** Marks the containers in its way that have no run limit, or have overrun it, as not worth waiting for. */
    public void markLongRunning(long nowMs) {
        containersByNode.keySet().stream()
                .filter(node -> !isReadyOn(node))
                .flatMap(node -> node.allocations.stream())
                .filter(each -> each.endsAtMs() == Long.MAX_VALUE || each.endsAtMs() < nowMs)
                .forEach(Allocation::markLongRunning);
    }

    public void prolong() {
        prolonged = true;
    }
}
