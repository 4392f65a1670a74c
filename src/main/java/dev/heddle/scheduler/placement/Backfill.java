package dev.heddle.scheduler.placement;

import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.ReservationTable;
import dev.heddle.scheduler.state.SchedulerNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Works out for how long reserved room can be lent without delaying the demand that reserved it. It only reads. */
public record Backfill(LongSupplier nowMs, NodeTracker nodes, ReservationTable reserved, EarliestStarts starts) {
    /** A reserved node whose idle room is not needed until that time. */
    record Gap(SchedulerNode node, Reservation reservation, long untilMs) {}

    /**
     * @param nodes one for each container
     * @param shortest the one that ends first among the gaps that it uses
     */
    record Loan(List<SchedulerNode> nodes, Gap shortest) {}

    /** The longest run limit with which the demand would be backfilled now; zero if there is none. */
    public long longestRunLimitMs(Demand demand) {
        LongConsumer uncounted = steps -> {};
        Loan loan = plan(demand, gaps(uncounted), Long.MIN_VALUE, uncounted);
        if (loan == null) {
            return 0;
        }
        long untilMs =
                loan.nodes.stream().mapToLong(node -> node.spec().drainAtMs()).reduce(loan.shortest.untilMs, Math::min);
        return untilMs - nowMs.getAsLong();
    }

    /**
     * When the reserving demand could start, or {@link Long#MIN_VALUE} if run limits do not tell. A gang's reservation
     * moves to the nodes that come free first, so those count, and not just the ones that it has now.
     */
    long untilMs(Reservation reservation, LongConsumer cost) {
        EarliestStarts.Start start =
                reservation.demand().shape().isGang() ? starts.of(reservation.demand(), cost) : null;
        return start != null ? start.atMs() : AvailabilityEstimates.readyAtMs(reservation);
    }

    /** The longest first. */
    List<Gap> gaps(LongConsumer cost) {
        List<Gap> gaps = new ArrayList<>();
        for (Reservation reservation : reserved.ordinary()) {
            long untilMs = untilMs(reservation, cost);
            if (untilMs > nowMs.getAsLong()) {
                reservation.containersByNode().keySet().stream()
                        .filter(node -> !node.size().fitsIn(node.used()))
                        .forEach(node -> gaps.add(new Gap(node, reservation, untilMs)));
            }
        }
        gaps.sort(Comparator.comparingLong(Gap::untilMs).reversed());
        return gaps;
    }

    /**
     * Plans a grant on free room and on the longest gaps that last until {@code endMs}. Null if those are too few, or
     * if it needs none.
     */
    @Nullable
    Loan plan(Demand demand, List<Gap> gaps, long endMs, LongConsumer cost) {
        GrantPlan plan = new GrantPlan(demand);
        Loan loan = null;
        if (!plan.fillFromPresentRoom(nodes, any -> true)) {
            for (int i = 0; i < gaps.size() && gaps.get(i).untilMs >= endMs && loan == null; i++) {
                Gap gap = gaps.get(i);
                loan = plan.fill(gap.node, gap.node.idle()) ? new Loan(plan.nodes(), gap) : null;
            }
        }
        cost.accept(plan.steps());
        return loan;
    }
}
