package dev.heddle.scheduler.explain;

import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.explain.Obstacle.Code;
import dev.heddle.scheduler.placement.PlannedNodes;
import dev.heddle.scheduler.preemption.Preemptor;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LocalityPreferences;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Explains why an ask waits although some nodes suit it: they are full or reserved, or it waits for locality or
 * preemption.
 */
final class WhyNoRoom {
    private static final long MINUTE_MS = 60_000;

    private final SchedulerView view;
    private final WaitingAsk waiter;
    private final Demand demand;
    private final NodeSet suitable;
    private final NodeSet outOfService;

    WhyNoRoom(SchedulerView view, WaitingAsk waiter, NodeSet suitable, NodeSet outOfService) {
        this.view = view;
        this.waiter = waiter;
        this.demand = waiter.demand();
        this.suitable = suitable;
        this.outOfService = outOfService;
    }

    @Nullable
    Obstacle obstacle() {
        Preemptor.UnderWay preemption = view.preemptor().underWayFor(demand);
        if (preemption != null && !preemption.victims().isEmpty()) {
            return preemptionPending(preemption);
        }
        long room = room(SchedulerNode::idle);
        if (room < waiter.members()) {
            return full(room);
        }
        Reservation inTheWay = reservationInTheWay();
        if (inTheWay != null && (demand.blocked() || room(SchedulerNode::free) < waiter.members())) {
            return reserved(inTheWay);
        }
        LocalityPreferences preferences = demand.preferences();
        if (preferences == null || !demand.blocked()) {
            return null;
        }
        return waiter.request().placement().relaxLocality() ? localityWait(preferences) : outOfCounts();
    }

    /** Another demand's reservation on idle room that this one could use; null if that room is too little for a grant. */
    private @Nullable Reservation reservationInTheWay() {
        NodeSet withRoom = suitable.where(node -> slots(node, node.idle()) > 0);
        if (withRoom.samples().noneMatch(SchedulerNode::hasReservation)) {
            return null;
        }
        PlannedNodes planned = new PlannedNodes(demand);
        Reservation inTheWay = null;
        int placed = 0;
        for (SchedulerNode node : withRoom) {
            long fitting = Math.min(demand.shape().size().timesIn(node.idle()), waiter.members());
            while (planned.on(node) < fitting && planned.tryAdd(node)) {
                placed++;
            }
            if (inTheWay == null && planned.on(node) > demand.shape().size().timesIn(node.free())) {
                inTheWay = node.reservations().stream()
                        .filter(each -> !each.demand().equals(demand))
                        .findFirst()
                        .orElse(null);
            }
            if (inTheWay != null && placed >= waiter.members()) {
                return inTheWay;
            }
        }
        return null;
    }

    private long room(Function<SchedulerNode, ResourceVector> roomOn) {
        return suitable.sum(node -> slots(node, roomOn.apply(node)));
    }

    private long slots(SchedulerNode node, ResourceVector room) {
        return Math.min(Math.max(0, demand.shape().size().timesIn(room)), demand.leftUnderMaxPerNode(node));
    }

    private Obstacle preemptionPending(Preemptor.UnderWay preemption) {
        List<Allocation> victims = preemption.victims();
        List<String> queues = victims.stream()
                .map(victim -> victim.demand().app().queue().path())
                .distinct()
                .toList();
        List<String> nodes = victims.stream()
                .map(victim -> victim.host().idText())
                .distinct()
                .toList();
        String message = waiter.needs() + ", and preemption is taking " + ReasonText.count(victims.size(), "container")
                + " of " + ReasonText.some(queues) + " on " + ReasonText.some(nodes) + " for it";
        Fix fix =
                new Fix.Wait(Math.max(0, preemption.deadlineMs() - view.nowMs().getAsLong()));
        return waiter.own(Code.PREEMPTION_PENDING, "room", message, fix);
    }

    private String preemptionToCome() {
        long atMs = view.preemptor().beginsAtMs(demand);
        long nowMs = view.nowMs().getAsLong();
        return atMs == Long.MAX_VALUE || atMs <= nowMs
                ? ""
                : ", and preemption may begin in " + ReasonText.time(atMs - nowMs);
    }

    private Obstacle reserved(Reservation reservation) {
        Demand holder = reservation.demand();
        String message = waiter.needs() + ", but the room on "
                + ReasonText.some(reservation.containersByNode().keySet(), node -> node.idText())
                + " is held for "
                + ReasonText.name(holder.request()) + " of " + describe(holder.app())
                + (reservation.isOrdinary() ? ", which needs more of it to come free" : ", for which it was preempted");
        String cause = holder.app().id() + " " + holder.request().askId();
        Fix wait = new Fix.AwaitHolder(holder.app().id(), holder.request());
        long limitMs = backfillLimitMs();
        return waiter.shared(
                Code.RESERVED, cause, message, limitMs > 0 ? new Fix.Backfill(waiter.request(), limitMs, wait) : wait);
    }

    /** The longest run limit, rounded down, that would get it backfilled; zero if a lower one would not help. */
    private long backfillLimitMs() {
        if (waiter.request().master()
                || demand.blocked()
                || !view.limits().binding(demand).isEmpty()) {
            return 0;
        }
        long limitMs = view.backfill().longestRunLimitMs(demand);
        long unitMs = limitMs < 10 * MINUTE_MS ? 1000 : MINUTE_MS;
        return limitMs < waiter.request().runLimitMs() ? limitMs - limitMs % unitMs : 0;
    }

    private Obstacle full(long room) {
        Map<NodeId, Resources> lacking = lacking(waiter.members() - room);
        int scarcest = scarcest(lacking.values().stream().reduce(Resources.NONE, Resources::plus));
        Fix fix = new Fix.FreeRoom(lacking);
        if (demand.shape().isGang()) {
            String message = waiter.needs() + ", but there is room for " + (room == 0 ? "none" : "only " + room)
                    + holder(scarcest) + preemptionToCome() + outOfServiceNote();
            return waiter.own(Code.GANG_WAIT, "room", message, fix);
        }
        return waiter.own(
                Code.CLUSTER_FULL,
                "room",
                waiter.needs() + ", but " + shortage(scarcest) + holder(scarcest) + preemptionToCome()
                        + outOfServiceNote(),
                fix);
    }

    private String outOfServiceNote() {
        return outOfService.isEmpty() ? "" : "; " + WhyNoNode.listMissed(outOfService);
    }

    /** What must come free for so many more containers, on the nodes that are nearest to having room for one. */
    private Map<NodeId, Resources> lacking(long containers) {
        Iterator<SchedulerNode> nearest = suitable.where(node -> slots(node, node.idle()) < slots(node, node.size()))
                .byRankThenId(node -> lack(node, slots(node, node.idle()) + 1)
                        .shareOf(demand.shape().size(), ResourceVector.EVERY_RESOURCE));
        Map<NodeId, Resources> lacking = new LinkedHashMap<>();
        for (long missing = containers; missing > 0; ) {
            SchedulerNode node = nearest.next();
            long slots = slots(node, node.idle());
            long more = Math.min(missing, slots(node, node.size()) - slots);
            lacking.put(node.id(), view.kinds().resources(lack(node, slots + more)));
            missing -= more;
        }
        return lacking;
    }

    private ResourceVector lack(SchedulerNode node, long containers) {
        ResourceVector size = demand.shape().size();
        ResourceVector lack = new ResourceVector();
        for (int i = 0; i < size.length(); i++) {
            if (size.get(i) > 0) {
                lack.set(
                        i,
                        Math.max(
                                0,
                                node.used().get(i)
                                        + size.get(i) * containers
                                        - node.size().get(i)));
            }
        }
        return lack;
    }

    /** The resource of which the most containers' worth is lacking. */
    private int scarcest(Resources lacking) {
        ResourceVector size = demand.shape().size();
        ResourceVector lack = view.kinds().vector(lacking);
        return IntStream.range(0, size.length())
                .filter(i -> size.get(i) > 0)
                .boxed()
                .max(Comparator.comparingDouble(i -> (double) lack.get(i) / (double) size.get(i)))
                .orElseThrow();
    }

    private String shortage(int resource) {
        String name = view.kinds().name(resource);
        ToLongFunction<SchedulerNode> free = node -> Math.max(0, node.idle().get(resource));
        long most = suitable.samples().mapToLong(free).max().orElseThrow();
        long total = suitable.sum(free);
        long needed = demand.shape().size().get(resource);
        String nodes = suitable.size() == view.nodes().availableCount() ? "the nodes" : "the nodes that it can use";
        if (waiter.request().growth() != null) {
            return "its node has " + ReasonText.amount(name, total) + " free";
        }
        if (most >= needed) {
            return nodes + " with enough free " + ReasonText.resource(name) + " lack the rest";
        }
        if (total >= needed) {
            return nodes + " have " + ReasonText.amount(name, total) + " free only in pieces of at most "
                    + ReasonText.amount(name, most);
        }
        String left = total == 0 ? "no " + ReasonText.resource(name) : "only " + ReasonText.amount(name, total);
        return nodes + " have " + left + " free";
    }

    private String holder(int resource) {
        String name = view.kinds().name(resource);
        return holdings(resource).entrySet().stream()
                .max(Map.Entry.comparingByValue())
                .map(most ->
                        "; " + describe(most.getKey()) + " holds the most, " + ReasonText.amount(name, most.getValue()))
                .orElse("");
    }

    /**
     * How much of the resource the candidates for the largest holder hold. If most nodes suit the ask, the cluster's
     * largest holder is named, which saves a pass over every container.
     */
    private Map<SchedulerApp, Long> holdings(int resource) {
        Map<SchedulerApp, Long> held = new LinkedHashMap<>();
        if (waiter.request().growth() == null
                && 2 * suitable.size() > view.nodes().all().size()) {
            view.holders()
                    .largest(resource)
                    .ifPresent(app -> held.put(app, app.used().get(resource)));
        } else {
            suitable.stream()
                    .flatMap(node -> node.allocations().stream())
                    .forEach(each -> held.merge(each.demand().app(), each.size().get(resource), Long::sum));
        }
        return held;
    }

    private String describe(SchedulerApp app) {
        return app.equals(demand.app()) ? "this application" : ReasonText.app(app);
    }

    private @Nullable Obstacle localityWait(LocalityPreferences preferences) {
        long leftMs = view.waits().leftMs(preferences);
        if (leftMs == 0) {
            return null;
        }
        String message =
                waiter.name() + " could run elsewhere, but prefers to wait for room on " + waiter.preferredPlaces();
        return waiter.own(Code.LOCALITY_WAIT, "locality", message, new Fix.Wait(leftMs));
    }

    /** A place that has room for several members of a gang may be allowed fewer. */
    private @Nullable Obstacle outOfCounts() {
        if (!demand.shape().isGang()
                || waiter.request().placement().prefer().stream().allMatch(place -> place.count() == null)) {
            return null;
        }
        String message = waiter.needs() + " on " + waiter.preferredPlaces()
                + " only, but its counts allow too few where there is room";
        return waiter.own(Code.NO_MATCHING_NODE, "counts", message, new Fix.RelaxLocality(waiter.request()));
    }
}
