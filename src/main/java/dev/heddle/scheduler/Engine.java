package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.SchedulerConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The parts of the scheduler, wired together, and the loop that makes its decisions. */
final class Engine {
    final ResourceKinds kinds = new ResourceKinds();
    final Map<AppId, SchedulerApp> apps = new LinkedHashMap<>();
    final Nodes nodes;
    final Shapes shapes;
    final QueueTree queues;
    final Resizing resizing;
    final Ranking ranking;
    final LocalityWaits waits;
    final Parking parking;
    final Books books;
    final Limits limits;
    final Admission admission;
    final Caps caps;
    final Residency residency = new Residency(this);
    final Demands demands;
    final Holds holds;
    final Reservations reservations;
    final Preemptor preemptor;
    final LongSupplier nowMs;

    /** The settings in force. Read them when they are needed, since a new queue file replaces them. */
    SchedulerConfig config;

    private final NodeChooser chooser;
    private final Overtaking overtaking;
    private final Offers offers;
    private final Consumer<SchedulerNode> holders;
    private final Scheduler.Listener listener;
    private long grantsLeft;

    Engine(SchedulerConfig config, LongSupplier nowMs, Scheduler.Listener listener) {
        this.config = config;
        this.nowMs = nowMs;
        this.listener = listener;
        nodes = new Nodes(kinds, config.cluster());
        shapes = new Shapes(kinds, nodes);
        queues = new QueueTree(config, kinds);
        resizing = new Resizing(nowMs, nodes, queues);
        ranking = new Ranking(shapes, queues.root);
        admission = new Admission(() -> this.config.cluster());
        limits = new Limits(kinds, nodes, shapes, admission);
        caps = new Caps(shapes, limits, ranking);
        waits = new LocalityWaits(() -> this.config.cluster(), nowMs, nodes);
        parking = new Parking(nodes, shapes, queues, ranking, caps, waits);
        books = new Books(nodes);
        holds = new Holds(nodes, parking);
        demands = new Demands(shapes, books, ranking, parking, waits, holds);
        chooser = new NodeChooser(nowMs, nodes, shapes, books, parking);
        overtaking = new Overtaking(nowMs, shapes, queues.root, ranking);
        reservations = new Reservations(nowMs, () -> this.config.cluster(), nodes, limits, holds, overtaking);
        offers = new Offers(nowMs, shapes, queues.root, limits, holds, reservations);
        preemptor = new Preemptor(
                nowMs, () -> this.config, apps.values(), nodes, queues, limits, holds, new Notices(listener));
        holders = offers::roomOn;
    }

    /** Grants all it can; then looks over what is held and who starves, which may let it grant more. */
    boolean schedule(int maxGrants) {
        settle();
        overtaking.beginRound();
        grantsLeft = maxGrants;
        long leftAtReview = Long.MAX_VALUE;
        while (grantAll()) {
            if (grantsLeft == leftAtReview) {
                return false;
            }
            leftAtReview = grantsLeft;
            reservations.expire();
            preemptor.review();
            offers.reviewAll();
        }
        return true;
    }

    long nextWakeMs() {
        long forHoldsMs = Math.min(reservations.nextDoubtMs(), offers.nextReviewMs());
        long forQueuesMs = Math.min(resizing.nextDueMs(), preemptor.nextWakeMs());
        return Math.min(waits.nextEndMs(), Math.min(forHoldsMs, forQueuesMs));
    }

    /** Must come before these resources are booked or counted as a node's. */
    void learn(Resources resources) {
        if (kinds.learn(resources)) {
            shapes.remeasure();
            ranking.rescale(nodes.capacity, apps.values());
            queues.invalidate();
        }
    }

    /** Brings up to date what is worked out lazily. Whatever reads shares or limits calls this first. */
    void settle() {
        measure();
        if (ranking.hasDrifted(nodes.capacity)) {
            ranking.rescale(nodes.capacity, apps.values());
        }
        residency.admitAllThatMayRun();
        books.eased.forEach(caps::ease);
        books.eased.clear();
    }

    /** The part of {@link #settle} that decides nothing: guarantees and maxima for the cluster's present size. */
    void measure() {
        if (resizing.resizeIfDue()) {
            caps.uncapAll(queues.all());
            ranking.rankQueues();
        }
    }

    private @Nullable Demand next() {
        return queues.root.next(shapes.awake());
    }

    /**
     * Held room that is ready goes first, then the line, then loans of reserved room. Each turn grants, reserves, parks
     * a demand or lets it reach further; so the loop ends. Returns false if it ran out of grants first.
     */
    private boolean grantAll() {
        while (true) {
            parking.wake(holders);
            Offer offer = offers.ready();
            if (offer == null && parking.hasNewRoom()) {
                continue;
            }
            Demand demand = offer == null ? nextAllowed() : null;
            if (offer == null && demand == null) {
                offer = offers.loan();
            }
            if (offer == null && demand == null) {
                if (!parking.hasNewRoom()) {
                    return true;
                }
            } else if (grantsLeft <= 0) {
                return false;
            } else if (offer != null) {
                accept(offer);
            } else if (demand != null) {
                place(demand);
            }
        }
    }

    private @Nullable Demand nextAllowed() {
        for (Demand demand = next(); demand != null; demand = next()) {
            Refusal refusal = limits.check(demand);
            if (refusal == null) {
                return demand;
            }
            parking.park(demand, refusal);
        }
        return null;
    }

    private void place(Demand demand) {
        List<Allocation> allocations = chooser.hold(demand);
        if (allocations.isEmpty()) {
            foundNoNode(demand);
        } else if (reservations.forestall(allocations)) {
            chooser.undo(demand, allocations);
            // A gang has reserved without seeing this room.
            allocations.forEach(each -> offers.roomOn(each.host));
        } else {
            grant(demand, allocations, null);
        }
    }

    private void accept(Offer offer) {
        Demand demand = offer.demand();
        grant(demand, chooser.holdOn(demand, offer.nodes()), demand.equals(offer.hold().demand) ? offer.hold() : null);
    }

    /** A grant that meets no hold of the demand still makes one of them needless. */
    private void grant(Demand demand, List<Allocation> allocations, @Nullable Hold met) {
        if (met != null) {
            holds.drop(met);
        } else if (!demand.holds.isEmpty()) {
            holds.trim(demand, demand.holds.size() - 1);
        }
        allocations.forEach(books::commit);
        demands.granted(demand, allocations);
        grantsLeft -= allocations.size();
        listener.granted(allocations);
    }

    private void foundNoNode(Demand demand) {
        Wishes wishes = demand.wishes;
        if (wishes == null || !wishes.canFallBack()) {
            parking.park(demand, new Refusal.NoAcceptableNode());
            overtaking.turnedAway(demand);
        } else if (waits.shouldWait(wishes)) {
            parking.park(demand, new Refusal.LocalityWait(wishes));
        } else {
            wishes.fallBack(nodes);
        }
    }
}
