package dev.heddle.scheduler;

import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The books of held room. It is taken out of what nodes have free, so every other part of the scheduler passes it by
 * unaware. A node has either one reservation or any number of preemption's holds.
 */
final class Holds {
    private final Nodes nodes;
    private final Parking parking;
    private final Set<Hold> reservations = new LinkedHashSet<>();
    private final Set<Hold> preemptions = new LinkedHashSet<>();
    private final Map<SchedulerApp, Integer> reservationsByApp = new HashMap<>();
    /** Those that may have become ready. */
    private final Set<Hold> touched = new LinkedHashSet<>();

    private @Nullable Hold gangReservation;

    Holds(Nodes nodes, Parking parking) {
        this.nodes = nodes;
        this.parking = parking;
    }

    /** Oldest first. */
    Set<Hold> reservations() {
        return reservations;
    }

    Set<Hold> preemptions() {
        return preemptions;
    }

    /** There is at most one. */
    @Nullable
    Hold gangReservation() {
        return gangReservation;
    }

    int reservationsOf(SchedulerApp app) {
        return reservationsByApp.getOrDefault(app, 0);
    }

    /**
     * The holds of other demands on idle room that this one could use: on enough nodes for a whole grant, or else none.
     * It looks at every node, and changes nothing.
     */
    List<Hold> inTheWayOf(Demand demand) {
        Seating seating = new Seating(demand);
        Set<Hold> inTheWay = new LinkedHashSet<>();
        int seated = 0;
        for (SchedulerNode node : nodes.all()) {
            long fitting = Math.min(demand.shape.size.timesIn(node.idle()), demand.shape.key.members());
            while (seating.on(node) < fitting && seating.tryAdd(node)) {
                seated++;
            }
            if (seating.on(node) > demand.shape.size.timesIn(node.free)) {
                inTheWay.addAll(node.holds);
            }
        }
        inTheWay.removeAll(demand.holds);
        return seated >= demand.shape.key.members() ? List.copyOf(inTheWay) : List.of();
    }

    void add(Hold hold, List<SchedulerNode> seats) {
        seats.forEach(node -> seat(hold, node, 1));
        hold.demand.holds.add(hold);
        touched.add(hold);
        if (hold.isReservation()) {
            reservations.add(hold);
            reservationsByApp.merge(hold.demand.app, 1, Integer::sum);
            gangReservation = seats.size() > 1 ? hold : gangReservation;
        } else {
            preemptions.add(hold);
            chargeQueues(hold, seats.size());
        }
    }

    void drop(Hold hold) {
        List<SchedulerNode> seats = hold.nodes();
        seats.forEach(node -> seat(hold, node, -1));
        hold.demand.holds.remove(hold);
        touched.remove(hold);
        if (reservations.remove(hold)) {
            reservationsByApp.merge(hold.demand.app, -1, Integer::sum);
            reservationsByApp.remove(hold.demand.app, 0);
            gangReservation = hold.equals(gangReservation) ? null : gangReservation;
        } else {
            preemptions.remove(hold);
            chargeQueues(hold, -seats.size());
        }
    }

    void dropAll(Collection<Hold> holds) {
        List.copyOf(holds).forEach(this::drop);
    }

    /** Drops the demand's newest holds until it has no more than this many. */
    void trim(Demand demand, int most) {
        while (demand.holds.size() > most) {
            drop(demand.holds.get(demand.holds.size() - 1));
        }
    }

    void move(Hold hold, SchedulerNode from, SchedulerNode to) {
        seat(hold, from, -1);
        seat(hold, to, 1);
        touched.add(hold);
    }

    void touch(Hold hold) {
        touched.add(hold);
    }

    void untouch(Hold hold) {
        touched.remove(hold);
    }

    @Nullable
    Hold firstTouched() {
        return touched.isEmpty() ? null : touched.iterator().next();
    }

    private void seat(Hold hold, SchedulerNode node, int change) {
        hold.seats.merge(node, change, Integer::sum);
        if (hold.seats.remove(node, 0)) {
            node.holds.remove(hold);
        } else {
            node.holds.add(hold);
        }
        nodes.hold(node, hold.size, change);
        if (change < 0) {
            parking.roomOn(node);
        }
    }

    private void chargeQueues(Hold hold, int containers) {
        for (Queue queue = hold.leaf; queue != null; queue = queue.parent) {
            queue.account(hold.pool).held.add(hold.size, containers);
        }
        if (containers < 0) {
            parking.uncap(hold.leaf);
        }
    }
}
