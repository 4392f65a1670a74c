package dev.heddle.scheduler.placement;

import dev.heddle.scheduler.queue.LimitChecker;
import dev.heddle.scheduler.queue.StrictOrder;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.ReservationTable;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.Shape;
import dev.heddle.scheduler.state.ShapeRegistry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.PriorityQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Estimates when an application's next container or gang starts, if the running containers use their whole run limits.
 * It answers only for a demand that is next in line, or has a sure place in a {@link WaitingLine}. For others, the order
 * changes with every grant and release. It only reads.
 */
public record StartEstimator(
        ShapeRegistry shapes,
        Queue root,
        LimitChecker limits,
        ReservationTable reserved,
        EarliestStarts starts,
        WaitingLine line) {
    private static final long UNKNOWN = Long.MIN_VALUE;
    private static final int MAX_DEMANDS_SEARCHED = 8;

    /** How many of a gang's nodes are checked for other demands that could use them. */
    private static final int MAX_NODES_CHECKED = 64;

    /** Empty where it would be a guess. */
    public OptionalLong startMs(SchedulerApp app) {
        return app.waitingDemands().stream()
                .limit(MAX_DEMANDS_SEARCHED)
                .filter(demand -> limits.binding(demand).isEmpty())
                .mapToLong(this::startMs)
                // With room now, or behind a container that has overrun its limit, it waits for no known time.
                .filter(atMs -> atMs > starts.nowMs().getAsLong())
                .min();
    }

    private long startMs(Demand demand) {
        EarliestStarts.Start start = demand.equals(root.next(demand.shape().alone())) ? earliest(demand) : null;
        if (start != null && (start.atMs() <= starts.nowMs().getAsLong() || isNextInLine(demand, start))) {
            return start.atMs();
        }
        return behindOthers(demand);
    }

    /** Each container that is ahead takes the next opening, and gives it back when its own run limit is up. */
    private long behindOthers(Demand demand) {
        List<Long> ahead = line.runLimitsAheadOf(demand);
        if (ahead == null
                || starts.nodes().hasDrainAhead()
                || !reserved.ordinary().isEmpty()) {
            return UNKNOWN;
        }
        PriorityQueue<Long> openings = new PriorityQueue<>(starts.openingsMs(demand, ahead.size() + 1));
        for (long runLimitMs : ahead) {
            Long atMs = openings.poll();
            if (atMs != null && runLimitMs < Long.MAX_VALUE - Math.max(0, atMs)) {
                openings.add(atMs + runLimitMs);
            }
        }
        return Objects.requireNonNullElse(openings.peek(), UNKNOWN);
    }

    private EarliestStarts.@Nullable Start earliest(Demand demand) {
        EarliestStarts.Start start = starts.of(demand, steps -> {});
        return start != null ? start : onReservedNodes(demand);
    }

    /** On a large cluster the search may give up, but the nodes of its own reservation are few. */
    private static EarliestStarts.@Nullable Start onReservedNodes(Demand demand) {
        return demand.reservations().stream()
                .filter(Reservation::isOrdinary)
                .filter(own -> own.containersByNode().keySet().stream()
                        .allMatch(node -> node.hasIdle(own.roomOn(node))
                                || AvailabilityEstimates.readyAtMs(node, own.roomOn(node)) != Long.MIN_VALUE))
                .filter(own -> AvailabilityEstimates.readyAtMs(own) <= own.lastStartMs())
                .map(own -> new EarliestStarts.Start(AvailabilityEstimates.readyAtMs(own), own.nodes(), List.of()))
                .findFirst()
                .orElse(null);
    }

    private boolean isNextInLine(Demand demand, EarliestStarts.Start start) {
        List<SchedulerNode> nodes =
                start.nodes().stream().distinct().limit(MAX_NODES_CHECKED).toList();
        Predicate<Shape> competes =
                shape -> nodes.stream().anyMatch(node -> shape.size().fitsIn(node.size()) && shape.matches(node));
        Reservation gang = reserved.gangReservation();
        boolean gangTakesIt = gang != null
                && !gang.demand().equals(demand)
                && competes.test(gang.demand().shape())
                && !StrictOrder.outranks(demand, gang.demand());
        return !gangTakesIt
                && demand.equals(root.next(root.wanted().filter(index -> competes.test(shapes.get(index)))))
                && (demand.hasReservation() || !mayBePassed(demand, start.ended()));
    }

    private boolean mayBePassed(Demand demand, List<Allocation> ended) {
        return mayBePassedByUser(demand, ended) || mayBePassedByApp(demand, ended);
    }

    /** Where users take turns, a user whose containers end moves up, and any of their applications may take the room. */
    private boolean mayBePassedByUser(Demand demand, List<Allocation> ended) {
        LeafUser own = demand.app().leafUser();
        Map<LeafUser, ResourceVector> left = new HashMap<>();
        for (Allocation each : ended) {
            LeafUser user = each.demand().app().leafUser();
            if (user.queue().equals(own.queue()) && own.queue().rules().byUser()) {
                left.computeIfAbsent(user, unused -> user.turns().held().times(1))
                        .add(each.size(), -1);
            }
        }
        ResourceVector whole = limits.nodes().capacity();
        double standing =
                own.turns().standingWith(left.getOrDefault(own, own.turns().held()), whole);
        return left.entrySet().stream()
                .anyMatch(each -> !each.getKey().wanted().isEmpty()
                        && each.getKey().turns().standingWith(each.getValue(), whole) < standing);
    }

    /** An application moves up in the order as its containers end, and may then take their room again itself. */
    private static boolean mayBePassedByApp(Demand demand, List<Allocation> ended) {
        Map<SchedulerApp, Integer> endedByApp = new HashMap<>();
        ended.forEach(each -> endedByApp.merge(each.demand().app(), 1, Integer::sum));
        endedByApp.remove(demand.app());
        boolean holdsNothing = demand.app().allocations().isEmpty();
        return endedByApp.entrySet().stream()
                .filter(each -> !holdsNothing
                        || each.getValue() == each.getKey().allocations().size())
                .flatMap(each -> each.getKey().waitingDemands().stream())
                .anyMatch(rival -> !StrictOrder.outranks(demand, rival));
    }
}
