package dev.heddle.scheduler.placement;

import dev.heddle.scheduler.queue.BlockReason;
import dev.heddle.scheduler.queue.LimitChecker;
import dev.heddle.scheduler.queue.StrictOrder;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.QueueAccount;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.ReservationTable;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.SearchThrottle;
import dev.heddle.scheduler.state.Shape;
import dev.heddle.scheduler.state.ShapeRegistry;
import dev.heddle.scheduler.state.ShapeSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides who gets reserved room. The demand that reserved it does, once all of it is free. Before that, it may go to a
 * demand that outranks that one, or that will end in time (backfill). An offer stands until it is taken.
 */
public final class ReservationOffers {
    private static final int STEPS_PER_NODE = 50;

    private final LongSupplier nowMs;
    private final ShapeRegistry shapes;
    private final Queue root;
    private final LimitChecker limits;
    private final ReservationTable reserved;
    private final ReservationPolicy reservationPolicy;
    private final SearchThrottle throttle;
    private final BackfillSearch backfillSearch;
    /** The reservations that may no longer be justified, or may have room to lend. */
    private final Set<Reservation> toReview = new LinkedHashSet<>();
    /** Preemption's reservations that have their room on the nodes, and wait for room under a queue's maximum. */
    private final Set<Reservation> overMax = new LinkedHashSet<>();

    /** Whether anything has happened since the last review. Time alone only shortens what can be backfilled. */
    private boolean reviewDue;

    private boolean reviewPutOff;

    /** The last step of a review, since a gang may borrow from several reservations at once. */
    private boolean gangsToBackfill;

    /** No later than the first time at which a reservation lapses because of a drain. */
    private long nextLapseMs = Long.MAX_VALUE;

    public ReservationOffers(
            LongSupplier nowMs,
            ShapeRegistry shapes,
            Queue root,
            LimitChecker limits,
            ReservationTable reserved,
            ReservationPolicy reservationPolicy,
            Backfill backfill) {
        this.nowMs = nowMs;
        this.shapes = shapes;
        this.root = root;
        this.limits = limits;
        this.reserved = reserved;
        this.reservationPolicy = reservationPolicy;
        this.throttle = new SearchThrottle(nowMs);
        this.backfillSearch = new BackfillSearch(backfill, shapes, root, limits, throttle);
    }

    /** A review may go on over several rounds, and demands may have changed between them. */
    public void beginRound() {
        backfillSearch.forget();
    }

    public void clusterChanged() {
        reviewDue = true;
    }

    public void roomOn(SchedulerNode node) {
        clusterChanged();
        backfillSearch.forget();
        if (node.hasReservation()) {
            node.reservations().forEach(reserved::touch);
        }
        if (!overMax.isEmpty()) {
            overMax.stream().filter(reserved.preemptions()::contains).forEach(reserved::touch);
            overMax.clear();
        }
        reservationPolicy.roomOn(node);
    }

    /** An offer for a reservation whose room has all come free, if there is one. */
    public @Nullable ReservationOffer ready() {
        for (Reservation reservation = reserved.firstTouched();
                reservation != null;
                reservation = reserved.firstTouched()) {
            ReservationOffer offer =
                    reservation.isOrdinary() ? readyReservation(reservation) : readyPreemption(reservation);
            if (offer != null) {
                return offer;
            }
            reserved.untouch(reservation);
            reviewDue = true;
        }
        return null;
    }

    /**
     * Lends reserved room to a demand that has found no other. It also drops reservations that are no longer justified.
     */
    public @Nullable ReservationOffer loan() {
        while (!toReview.isEmpty()) {
            Reservation reservation = toReview.iterator().next();
            ReservationOffer offer = reserved.ordinary().contains(reservation) ? review(reservation) : null;
            if (offer != null) {
                return offer;
            }
            toReview.remove(reservation);
        }
        ReservationOffer toGang = gangsToBackfill ? backfillSearch.forGang(null) : null;
        gangsToBackfill = toGang != null;
        return toGang;
    }

    /** Makes {@link #loan} review every reservation, if anything has changed and the throttle allows it. */
    public void reviewAll() {
        if (nextLapseMs <= nowMs.getAsLong()) {
            nextLapseMs = Long.MAX_VALUE;
            reserved.ordinary().forEach(reserved::touch);
        }
        reviewPutOff = reviewDue && !reserved.ordinary().isEmpty() && !throttle.allows();
        if (reviewDue && !reviewPutOff) {
            reviewDue = false;
            gangsToBackfill = !reserved.ordinary().isEmpty();
            backfillSearch.forget();
            for (Reservation reservation : reserved.ordinary()) {
                throttle.spend(
                        (long) STEPS_PER_NODE * reservation.containersByNode().size());
                toReview.add(reservation);
            }
        }
    }

    public long nextReviewMs() {
        if (reserved.ordinary().isEmpty()) {
            return Long.MAX_VALUE;
        }
        return Math.min(nextLapseMs, reviewPutOff ? throttle.readyAtMs() : Long.MAX_VALUE);
    }

    private @Nullable ReservationOffer readyReservation(Reservation reservation) {
        long lapsesAtMs = reservationPolicy.lapsesAtMs(reservation);
        if (lapsesAtMs <= nowMs.getAsLong()) {
            reserved.drop(reservation);
            return null;
        }
        nextLapseMs = Math.min(nextLapseMs, lapsesAtMs);
        if (reservation.firstUnreadyNode() != null || yieldsToGang(reservation)) {
            return null;
        }
        if (!reservationPolicy.isAllowed(reservation)) {
            reserved.drop(reservation);
            return null;
        }
        ReservationOffer toRival = lend(reservation, false);
        return toRival != null ? toRival : new ReservationOffer(reservation.demand(), reservation.nodes(), reservation);
    }

    private @Nullable ReservationOffer readyPreemption(Reservation reservation) {
        Demand demand = reservation.demand();
        if (reservation.firstUnreadyNode() != null) {
            return null;
        }
        for (Queue queue = reservation.leaf(); queue != null; queue = queue.parent()) {
            QueueAccount account = queue.account(reservation.pool());
            if (!demand.shape()
                    .total()
                    .isCoveredBy(account.limit().minus(account.usage().used()))) {
                overMax.add(reservation);
                return null;
            }
        }
        if (reservation.leaf().equals(demand.app().queue())
                && limits.binding(demand).stream().allMatch(BlockReason.QueueMax.class::isInstance)
                && PlannedNodes.allows(demand, reservation.nodes())) {
            return new ReservationOffer(demand, reservation.nodes(), reservation);
        }
        reserved.drop(reservation);
        return null;
    }

    private @Nullable ReservationOffer review(Reservation reservation) {
        if (!reservationPolicy.isJustified(reservation)) {
            reserved.drop(reservation);
            return null;
        }
        reservationPolicy.moveGangMembers(reservation);
        return yieldsToGang(reservation) ? null : lend(reservation, true);
    }

    /** A gang borrows only as backfill. One that outranks the reserving gang takes its place instead. */
    private boolean yieldsToGang(Reservation reservation) {
        Demand first = reservation.demand().shape().isGang() ? root.next(wanted(Shape::isGang)) : null;
        return first != null && reservationPolicy.reserveForGang(first);
    }

    private @Nullable ReservationOffer lend(Reservation reservation, boolean backfill) {
        long readyAtMs = backfill && !wanted(Shape::hasRunLimit).isEmpty()
                ? backfillSearch.untilMs(reservation)
                : Long.MIN_VALUE;
        long windowMs = readyAtMs == Long.MIN_VALUE ? -1 : readyAtMs - nowMs.getAsLong();
        for (SchedulerNode node : reservation.containersByNode().keySet()) {
            ShapeSet fitting = wanted(shape -> !shape.isGang() && node.hasIdle(shape.size()) && shape.matches(node));
            Demand borrower = find(
                    fitting,
                    rival -> isPreferred(rival, reservation),
                    rival -> isAble(rival, node) && !shapes.hasRoom(rival.shape()));
            if (borrower != null) {
                // It may run for any time, so the reserving demand may now start later.
                backfillSearch.forget();
            } else if (windowMs >= 0) {
                ShapeSet inTime =
                        fitting.filter(index -> shapes.get(index).key().runLimitMs() <= windowMs);
                borrower = find(inTime, any -> true, demand -> isAble(demand, node));
                ReservationOffer toGang = borrower == null ? null : backfillSearch.forGang(borrower);
                if (toGang != null) {
                    return toGang;
                }
            }
            if (borrower != null) {
                return new ReservationOffer(borrower, List.of(node), reservation);
            }
        }
        return null;
    }

    private boolean isPreferred(Demand rival, Reservation reservation) {
        Demand holder = reservation.demand();
        return !rival.equals(holder)
                && (StrictOrder.outranks(rival, holder)
                        || (reservation.prolonged()
                                && rival.equals(root.next(rival.shape()
                                        .alone()
                                        .union(holder.shape().alone())))));
    }

    private boolean isAble(Demand demand, SchedulerNode node) {
        return new PlannedNodes(demand).admits(node) && limits.binding(demand).isEmpty();
    }

    /** Goes through the first demand of each shape, in order and while they are eligible, until one passes the test. */
    private @Nullable Demand find(ShapeSet candidates, Predicate<Demand> eligible, Predicate<Demand> test) {
        ShapeSet rest = candidates;
        for (Demand first = root.next(rest); first != null && eligible.test(first); first = root.next(rest)) {
            if (test.test(first)) {
                return first;
            }
            rest = rest.minus(first.shape().alone());
        }
        return null;
    }

    private ShapeSet wanted(Predicate<Shape> test) {
        return root.wanted().filter(index -> test.test(shapes.get(index)));
    }
}
