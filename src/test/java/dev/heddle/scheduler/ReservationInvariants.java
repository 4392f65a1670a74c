package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.StateFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The part of the {@link InvariantChecker} that recomputes the reserved room from the demands' reservations. */
final class ReservationInvariants {
    private ReservationInvariants() {}

    static List<String> of(SchedulerCore core) {
        List<String> faults = new ArrayList<>();
        List<Reservation> all = new ArrayList<>();
        core.apps.values().forEach(app -> app.demands().values().forEach(demand -> all.addAll(demand.reservations())));
        if (all.size()
                != core.reserved.ordinary().size() + core.reserved.preemptions().size()) {
            faults.add("room is reserved for an ask that is gone");
        }
        Map<Object, ResourceVector> reserved = new HashMap<>();
        for (Reservation reservation : all) {
            check(reservation, core.nodes, faults);
            reservation
                    .containersByNode()
                    .forEach((node, count) -> total(reserved, node).add(reservation.size(), count));
            for (Queue queue = reservation.leaf(); queue != null && !reservation.isOrdinary(); queue = queue.parent()) {
                total(reserved, queue.account(reservation.pool()))
                        .add(reservation.size(), reservation.nodes().size());
            }
        }
        core.nodes.all().stream()
                .filter(node ->
                        StateFields.reserved(node).minus(total(reserved, node)).resources() != 0)
                .forEach(node -> faults.add(node.id() + ": reserved room does not add up"));
        core.queues.all().stream()
                .filter(queue -> queue.accounts()
                        .anyMatch(account -> account.reserved()
                                        .minus(total(reserved, account))
                                        .resources()
                                != 0))
                .forEach(queue -> faults.add(queue.path() + ": reserved room does not add up"));
        return faults;
    }

    private static void check(Reservation reservation, NodeTracker nodes, List<String> faults) {
        Demand demand = reservation.demand();
        String owner = demand.request().askId() + " of " + demand.app().id();
        int members = demand.shape().key().members();
        if (reservation.nodes().size() != members
                || (long) demand.reservations().size() * members > demand.outstanding()) {
            faults.add(owner + " holds room for part of a gang, or for more than it wants");
        }
        for (SchedulerNode node : reservation.containersByNode().keySet()) {
            if (!node.equals(nodes.find(node.id()))
                    || (reservation.isOrdinary() && node.reservations().size() != 1)) {
                faults.add(owner + " holds room on " + node.id() + ", which is gone or reserved for another");
            }
        }
    }

    private static ResourceVector total(Map<Object, ResourceVector> totals, Object owner) {
        return totals.computeIfAbsent(owner, unused -> new ResourceVector());
    }
}
