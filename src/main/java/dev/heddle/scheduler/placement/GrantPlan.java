package dev.heddle.scheduler.placement;

import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.SchedulerNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Gathers the nodes for one grant, which is a container or a whole gang. It changes nothing. */
final class GrantPlan {
    private final Demand demand;
    private final PlannedNodes planned;
    private final List<SchedulerNode> chosen = new ArrayList<>();
    private long steps;

    GrantPlan(Demand demand) {
        this.demand = demand;
        this.planned = new PlannedNodes(demand);
    }

    /**
     * Plans as many containers on the node as are still needed and allowed, and returns whether the plan is complete.
     *
     * @param room includes that of the containers which are planned there already
     */
    boolean fill(SchedulerNode node, ResourceVector room) {
        steps++;
        long fitting = demand.shape().size().timesIn(room);
        while (!isComplete() && planned.on(node) < fitting && planned.tryAdd(node)) {
            chosen.add(node);
        }
        return isComplete();
    }

    /** As {@link #fill}, from the room that the demand could take now: its own reserved room, and free room. */
    boolean fillFromPresentRoom(NodeTracker nodes, Predicate<SchedulerNode> usable) {
        for (Reservation own : demand.reservations()) {
            if (own.isOrdinary()) {
                own.containersByNode().keySet().stream().filter(usable).forEach(node -> fill(node, node.idle()));
            }
        }
        return isComplete()
                || nodes.candidates(demand.shape())
                                .find(demand.shape().size(), node -> usable.test(node) && fill(node, node.free()))
                        != null;
    }

    boolean isComplete() {
        return chosen.size() == demand.shape().key().members();
    }

    /** One for each container. */
    List<SchedulerNode> nodes() {
        return chosen;
    }

    /** How many times it has looked at a node. */
    long steps() {
        return steps;
    }
}
