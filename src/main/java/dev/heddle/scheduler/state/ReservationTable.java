package dev.heddle.scheduler.state;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * All current reservations. Reserved room is subtracted from what nodes have free, so the rest of the scheduler skips
 * it without knowing of it. A node has either one ordinary reservation or any number made by preemption.
 */
public final class ReservationTable {
    private final NodeTracker nodes;
    private final SchedulingOrder order;
    private final Consumer<SchedulerNode> roomFreed;
    private final Set<Reservation> ordinary = new LinkedHashSet<>();
    private final Set<Reservation> preemptions = new LinkedHashSet<>();
    /** Those that may have become ready. */
    private final Set<Reservation> touched = new LinkedHashSet<>();

    private @Nullable Reservation gangReservation;

    /** No later than the first {@link Reservation#recheckAtMs}. */
    private long nextRecheckMs = Long.MAX_VALUE;

    public ReservationTable(NodeTracker nodes, SchedulingOrder order, Consumer<SchedulerNode> roomFreed) {
        this.nodes = nodes;
        this.order = order;
        this.roomFreed = roomFreed;
    }

    /** Oldest first. */
    public Set<Reservation> ordinary() {
        return ordinary;
    }

    public Set<Reservation> preemptions() {
        return preemptions;
    }

    /** There is at most one. */
    public @Nullable Reservation gangReservation() {
        return gangReservation;
    }

    public void add(Reservation reservation, List<SchedulerNode> chosen) {
        chosen.forEach(node -> reserveOn(reservation, node, 1));
        reservation.demand.reservations.add(reservation);
        touched.add(reservation);
        if (reservation.isOrdinary()) {
            ordinary.add(reservation);
            reservation.demand.app.reservations++;
            gangReservation = chosen.size() > 1 ? reservation : gangReservation;
        } else {
            preemptions.add(reservation);
            chargeQueues(reservation, chosen.size());
        }
    }

    public void drop(Reservation reservation) {
        List<SchedulerNode> chosen = reservation.nodes();
        chosen.forEach(node -> reserveOn(reservation, node, -1));
        reservation.demand.reservations.remove(reservation);
        touched.remove(reservation);
        if (ordinary.remove(reservation)) {
            reservation.demand.app.reservations--;
            gangReservation = reservation.equals(gangReservation) ? null : gangReservation;
        } else {
            preemptions.remove(reservation);
            chargeQueues(reservation, -chosen.size());
        }
    }

    public void dropAll(Collection<Reservation> dropped) {
        List.copyOf(dropped).forEach(this::drop);
    }

    /** Drops the demand's newest reservations until it has at most this many. */
    public void trim(Demand demand, int most) {
        if (demand.reservations.size() > most) {
            List<Reservation> oldestFirst = List.copyOf(demand.reservations);
            for (int i = oldestFirst.size() - 1; i >= most; i--) {
                drop(oldestFirst.get(i));
            }
        }
    }

    public void move(Reservation reservation, SchedulerNode from, SchedulerNode to) {
        reserveOn(reservation, from, -1);
        reserveOn(reservation, to, 1);
        touched.add(reservation);
    }

    public void scheduleRecheck(Reservation reservation, long atMs) {
        reservation.recheckAtMs = atMs;
        nextRecheckMs = Math.min(nextRecheckMs, atMs);
    }

    public long nextRecheckMs() {
        return ordinary.isEmpty() ? Long.MAX_VALUE : nextRecheckMs;
    }

    /** Hands over each reservation whose time is up. The action must drop it or schedule its next recheck. */
    public void recheckDue(long nowMs, Consumer<Reservation> action) {
        nextRecheckMs = Long.MAX_VALUE;
        for (Reservation reservation : List.copyOf(ordinary)) {
            if (reservation.recheckAtMs <= nowMs) {
                action.accept(reservation);
            } else {
                nextRecheckMs = Math.min(nextRecheckMs, reservation.recheckAtMs);
            }
        }
    }

    public void touch(Reservation reservation) {
        touched.add(reservation);
    }

    public void untouch(Reservation reservation) {
        touched.remove(reservation);
    }

    public @Nullable Reservation firstTouched() {
        return touched.isEmpty() ? null : touched.iterator().next();
    }

    private void reserveOn(Reservation reservation, SchedulerNode node, int change) {
        reservation.containersByNode.merge(node, change, Integer::sum);
        if (reservation.containersByNode.remove(node, 0)) {
            node.reservations.remove(reservation);
        } else {
            node.reservations.add(reservation);
        }
        nodes.reserve(node, reservation.size, change);
        if (change < 0) {
            roomFreed.accept(node);
        }
    }

    private void chargeQueues(Reservation reservation, int containers) {
        for (Queue queue = reservation.leaf; queue != null; queue = queue.parent) {
            queue.account(reservation.pool).reserved.add(reservation.size, containers);
        }
        if (containers < 0) {
            order.uncap(reservation.leaf);
        }
    }
}
