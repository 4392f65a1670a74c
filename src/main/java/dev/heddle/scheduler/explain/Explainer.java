package dev.heddle.scheduler.explain;

import dev.heddle.api.Placement;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.Growth;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.Shape;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Explains why an application waits. It only reads, so asking changes no later decision. */
public final class Explainer {
    public static final int MAX_REASONS = 8;
    /** Each costs a pass over the classes of nodes. */
    private static final int MAX_ASKS_EXAMINED = 16;

    /** Under these, the order within the leaf decides who gets the next room. */
    private static final Set<Obstacle.Code> WAIT_FOR_ROOM =
            EnumSet.of(Obstacle.Code.QUEUE_MAX, Obstacle.Code.GANG_WAIT, Obstacle.Code.CLUSTER_FULL);

    private final SchedulerView view;

    private final Map<Situation, AtNodes> known = new HashMap<>();
    private long knownAtResize;

    /** What asks must have in common to be explained alike. */
    record AskKind(
            Shape shape,
            Placement placement,
            boolean master,
            @Nullable Growth growth) {
        AskKind(Demand demand) {
            this(
                    demand.shape(),
                    demand.request().placement(),
                    demand.request().master(),
                    demand.request().growth());
        }
    }

    /**
     * Everything that decides which kind of obstacle a plain ask meets at the nodes, whichever application makes it.
     */
    private record Situation(AskKind ask, boolean blocked) {}

    /**
     * @param noNode whether no amount of free room would help
     * @param suitable one node of each class that suits the ask
     */
    private record AtNodes(@Nullable Obstacle obstacle, boolean noNode, List<SchedulerNode> suitable) {}

    public Explainer(SchedulerView view) {
        this.view = view;
    }

    /** The most binding first; empty only if the application wants nothing. */
    public List<Obstacle> of(SchedulerApp app) {
        catchUp();
        Map<List<Object>, Obstacle> byCause = new LinkedHashMap<>();
        for (WaitingAsk waiter : waiters(app)) {
            obstacles(waiter, atNodes(waiter))
                    .forEach(each -> byCause.putIfAbsent(List.of(each.code(), each.cause()), each));
        }
        return byCause.values().stream()
                .sorted(Comparator.comparing(Obstacle::code))
                .limit(MAX_REASONS)
                .toList();
    }

    /**
     * For each kind of ask that {@link #of} examines, the code of its most binding obstacle. What was found at the nodes
     * for one plain ask is reused for all like it, until the nodes change.
     */
    Map<AskKind, Obstacle.Code> mostBinding(SchedulerApp app) {
        catchUp();
        Map<AskKind, Obstacle.Code> codes = new LinkedHashMap<>();
        for (WaitingAsk waiter : waiters(app)) {
            codes.put(
                    new AskKind(waiter.demand()),
                    obstacles(waiter, recallAtNodes(waiter)).stream()
                            .map(Obstacle::code)
                            .min(Comparator.naturalOrder())
                            .orElseThrow());
        }
        return codes;
    }

    /** Brings the queue sizes up to date, and forgets what was found under older ones. */
    private void catchUp() {
        long version = view.queueSizesVersion().getAsLong();
        if (knownAtResize != version) {
            knownAtResize = version;
            known.clear();
        }
    }

    private AtNodes recallAtNodes(WaitingAsk waiter) {
        Demand demand = waiter.demand();
        if (!arePlain(demand.app(), List.of(demand))) {
            return atNodes(waiter);
        }
        return known.computeIfAbsent(new Situation(new AskKind(demand), demand.blocked()), unused -> atNodes(waiter));
    }

    /** Whether these demands can share an explanation with others: they have no blacklist, reservation or the like. */
    static boolean arePlain(SchedulerApp app, Collection<Demand> demands) {
        return app.blacklist().isEmpty() && demands.stream().noneMatch(Explainer::hasStateOfItsOwn);
    }

    private static boolean hasStateOfItsOwn(Demand demand) {
        return demand.hasReservation()
                || demand.preferences() != null
                || !demand.request().avoided().isEmpty()
                || (demand.running() > 0 && demand.request().placement().maxPerNode() != null);
    }

    /** One for each kind of ask, the highest priority first. */
    private static List<WaitingAsk> waiters(SchedulerApp app) {
        Map<AskKind, WaitingAsk> kinds = new LinkedHashMap<>();
        app.waitingDemands().stream()
                .sorted(Comparator.comparingLong(
                        demand -> -(long) demand.request().priority()))
                .forEach(demand -> kinds.merge(
                        new AskKind(demand),
                        new WaitingAsk(demand, 0),
                        (first, next) -> new WaitingAsk(first.demand(), first.alike() + 1)));
        return kinds.values().stream().limit(MAX_ASKS_EXAMINED).toList();
    }

    private AtNodes atNodes(WaitingAsk waiter) {
        WhyNoNode filters = new WhyNoNode(new NodeSet(view.nodes().classes().all()), waiter);
        Obstacle noNode = filters.obstacle();
        return noNode != null
                ? new AtNodes(noNode, true, List.of())
                : new AtNodes(
                        new WhyNoRoom(view, waiter, filters.suitable(), filters.missed()).obstacle(),
                        false,
                        filters.suitable().samples().toList());
    }

    private List<Obstacle> obstacles(WaitingAsk waiter, AtNodes atNodes) {
        WhyLimited limits = new WhyLimited(view, waiter);
        List<Obstacle> found = new ArrayList<>(limits.fixed());
        if (atNodes.noNode()) {
            // The other limits are measured against the cluster, and so say nothing until it has the nodes.
            found.add(Objects.requireNonNull(atNodes.obstacle()));
            return found;
        }
        Obstacle noRoom = atNodes.obstacle();
        if (noRoom != null) {
            found.add(noRoom);
        }
        if (noRoom == null || noRoom.code() != Obstacle.Code.PREEMPTION_PENDING) {
            found.addAll(limits.measured(noRoom != null));
        }
        if (found.stream().anyMatch(each -> WAIT_FOR_ROOM.contains(each.code()))) {
            Optional.ofNullable(new WhyBehind(view, waiter, atNodes.suitable()).obstacle())
                    .ifPresent(found::add);
        }
        if (found.isEmpty()) {
            String message = waiter.needs() + ", and is in line for room that is free";
            found.add(waiter.shared(Obstacle.Code.IN_LINE, "", message, new Fix.Wait(0)));
        }
        return found;
    }
}
