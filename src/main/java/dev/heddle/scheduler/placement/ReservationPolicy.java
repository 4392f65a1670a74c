package dev.heddle.scheduler.placement;

import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.queue.LimitChecker;
import dev.heddle.scheduler.queue.StrictOrder;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.ReservationTable;
import dev.heddle.scheduler.state.SchedulerNode;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes, moves and gives up reservations. One is made only when a starved demand is about to be overtaken, and on the
 * node where that would happen, so reservations cost nothing while no demand is overtaken.
 */
public record ReservationPolicy(
        LongSupplier nowMs,
        Supplier<ClusterSettings> settings,
        NodeTracker nodes,
        LimitChecker limits,
        ReservationTable reserved,
        OvertakeDetector overtakeDetector) {
    private static final long FIRST_TIMEOUT_MS = Duration.ofMinutes(1).toMillis();
    /** A demand's timeout grows fourfold each time that a reservation of its times out, up to about half a year. */
    private static final int MAX_TIMEOUTS = 9;

    private static final int NODES_PER_RESERVATION = 10;
    private static final int MAX_RIVALS = 4;
    /** A gang that found no nodes to reserve backs off for one millisecond per this many nodes searched. */
    private static final int NODES_PER_MS_OF_BACKOFF = 16;

    /** Returns true if the grant would overtake a demand that has now reserved instead; it must then be undone. */
    public boolean reserveIfOvertaken(List<Allocation> grant) {
        for (Allocation each : grant) {
            if (overtakeDetector.anyPassedBy(each, starved -> reserve(starved, each.host()))) {
                return true;
            }
        }
        return false;
    }

    /** Reserves for a whole gang. Only one gang may have a reservation, so this one must outrank any that has. */
    boolean reserveForGang(Demand gang) {
        Reservation rival = reserved.gangReservation();
        long now = nowMs.getAsLong();
        if (now < gang.backoffUntilMs()
                || (rival != null && !StrictOrder.outranks(gang, rival.demand()))
                || !mayReserve(gang)) {
            return false;
        }
        List<SchedulerNode> open = nodes.candidates(gang.shape())
                .nodes()
                .filter(node -> !node.hasReservation()
                        || (rival != null && node.reservations().contains(rival)))
                .toList();
        List<SchedulerNode> chosen = AvailabilityEstimates.forGang(gang, open);
        if (chosen.isEmpty()) {
            gang.backOffUntil(now + open.size() / NODES_PER_MS_OF_BACKOFF);
            return false;
        }
        replace(rival, gang, chosen);
        return true;
    }

    /** Moves the reserved gang's members that still wait for room to this node, which has gained some. */
    void roomOn(SchedulerNode node) {
        Reservation gang = reserved.gangReservation();
        while (gang != null
                && gang.size().fitsIn(node.free())
                && (!node.hasReservation() || node.reservations().contains(gang))) {
            SchedulerNode unready = gang.firstUnreadyNode();
            List<SchedulerNode> chosen = gang.nodes();
            chosen.remove(unready);
            chosen.add(node);
            if (unready == null || !PlannedNodes.allows(gang.demand(), chosen)) {
                return;
            }
            reserved.move(gang, unready, node);
        }
    }

    /**
     * Moves members to free room elsewhere when they have lost theirs, to a recovered container or because the node
     * shrank.
     */
    void moveGangMembers(Reservation reservation) {
        for (int left = reservation.demand().shape().isGang()
                        ? reservation.nodes().size()
                        : 0;
                left > 0 && reservation.firstUnreadyNode() != null;
                left--) {
            PlannedNodes planned = new PlannedNodes(reservation.demand());
            reservation.nodes().forEach(planned::tryAdd);
            SchedulerNode node = nodes.candidates(reservation.demand().shape())
                    .find(
                            reservation.size(),
                            each -> (!each.hasReservation()
                                            || each.reservations().contains(reservation))
                                    && planned.admits(each));
            if (node == null) {
                return;
            }
            roomOn(node);
        }
    }

    /** When a drain will be too near for its demand to use the reservation, or {@link Long#MAX_VALUE}. */
    long lapsesAtMs(Reservation reservation) {
        long lastStartMs = nodes.hasDrainAhead() ? reservation.lastStartMs() : Long.MAX_VALUE;
        return lastStartMs == Long.MAX_VALUE ? Long.MAX_VALUE : lastStartMs + 1;
    }

    /** Whether the reservation could still be made now. */
    boolean isJustified(Reservation reservation) {
        return isAllowed(reservation) && isWorthWaitingFor(reservation);
    }

    /** Whether the limits and the demand's constraints would let it be granted. */
    boolean isAllowed(Reservation reservation) {
        return reservation.demand().app().reservations() <= settings.get().maxReservations()
                && limits.binding(reservation.demand()).isEmpty()
                && PlannedNodes.allows(reservation.demand(), reservation.nodes());
    }

    /** Gives up those that have waited too long for containers with no known end. Returns whether any was due. */
    public boolean expire() {
        boolean due = reserved.nextRecheckMs() <= nowMs.getAsLong();
        if (due) {
            reserved.recheckDue(nowMs.getAsLong(), this::recheck);
        }
        return due;
    }

    private boolean reserve(Demand starved, SchedulerNode node) {
        if (starved.shape().isGang()) {
            return reserveForGang(starved);
        }
        if (starved.hasReservation() || node.hasReservation()) {
            return false;
        }
        int others = reserved.ordinary().size() - (reserved.gangReservation() == null ? 0 : 1);
        boolean full = others >= Math.max(1, nodes.availableCount() / NODES_PER_RESERVATION);
        Reservation displaced = full ? outrankedBy(starved) : null;
        if ((full && displaced == null)
                || !mayReserve(starved)
                || !new PlannedNodes(starved).admits(node)
                || freesTooLate(node, starved)
                || !starved.shape().size().isCoveredBy(AvailabilityEstimates.roomOn(node, starved))) {
            return false;
        }
        replace(displaced, starved, List.of(node));
        return true;
    }

    private static boolean freesTooLate(SchedulerNode node, Demand demand) {
        return node.hasDrainAhead()
                && AvailabilityEstimates.readyAtMs(node, demand.shape().size()) > node.lastStartMs(demand.shape());
    }

    /** Only the oldest few are considered, so that this takes no longer on a large cluster. */
    private @Nullable Reservation outrankedBy(Demand starved) {
        Iterator<Reservation> oldest = reserved.ordinary().iterator();
        for (int looks = 0; looks < MAX_RIVALS && oldest.hasNext(); looks++) {
            Reservation reservation = oldest.next();
            if (!reservation.demand().shape().isGang() && StrictOrder.outranks(starved, reservation.demand())) {
                return reservation;
            }
        }
        return null;
    }

    private boolean mayReserve(Demand demand) {
        return !demand.hasReservation()
                && demand.app().reservations() < settings.get().maxReservations()
                && limits.binding(demand).isEmpty();
    }

    private void replace(@Nullable Reservation displaced, Demand demand, List<SchedulerNode> chosen) {
        if (displaced != null) {
            reserved.drop(displaced);
        }
        Reservation reservation = new Reservation(Reservation.Kind.ORDINARY, demand, nowMs.getAsLong());
        reserved.add(reservation, chosen);
        scheduleTimeout(reservation, reservation.sinceMs());
    }

    private void recheck(Reservation reservation) {
        long now = nowMs.getAsLong();
        reservation.markLongRunning(now);
        if (isWorthWaitingFor(reservation)) {
            reservation.prolong();
            scheduleTimeout(reservation, Math.max(now, AvailabilityEstimates.readyAtMs(reservation)));
        } else {
            reservation.demand().countTimeout();
            reserved.drop(reservation);
        }
    }

    private void scheduleTimeout(Reservation reservation, long fromMs) {
        long timeoutMs = FIRST_TIMEOUT_MS
                << (2 * Math.min(MAX_TIMEOUTS, reservation.demand().timeouts()));
        reserved.scheduleRecheck(reservation, Math.min(fromMs, Long.MAX_VALUE - timeoutMs) + timeoutMs);
    }

    private static boolean isWorthWaitingFor(Reservation reservation) {
        for (SchedulerNode node : reservation.containersByNode().keySet()) {
            if (!reservation.roomOn(node).isCoveredBy(AvailabilityEstimates.roomOn(node, reservation.demand()))) {
                return false;
            }
        }
        return true;
    }
}
