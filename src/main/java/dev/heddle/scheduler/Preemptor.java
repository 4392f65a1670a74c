package dev.heddle.scheduler;

import dev.heddle.scheduler.Starvation.Claim;
import dev.heddle.scheduler.VictimSearch.Rescue;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes room back for starved queues. Each review plans from nothing but the books and who is warned or stopping, and
 * one comes before every kill; so no change of asks, nodes or settings can leave a needless victim behind.
 */
final class Preemptor {
    /** @param deadlineMs when the last of the victims is, or was, told to stop */
    record UnderWay(List<Allocation> victims, long deadlineMs) {}

    private static final long STEPS_PER_SHARE = 10;

    private final LongSupplier nowMs;
    private final Supplier<SchedulerConfig> config;
    private final Collection<SchedulerApp> apps;
    private final Nodes nodes;
    private final QueueTree queues;
    private final Limits limits;
    private final Holds holds;
    private final Notices notices;
    private final Pace pace;
    private final Starvation starvation = new Starvation();
    private final Set<Claim> underWay = new HashSet<>();

    private @Nullable QueueConfig examined;
    private boolean configured;
    private long nextReviewMs = Long.MAX_VALUE;

    Preemptor(
            LongSupplier nowMs,
            Supplier<SchedulerConfig> config,
            Collection<SchedulerApp> apps,
            Nodes nodes,
            QueueTree queues,
            Limits limits,
            Holds holds,
            Notices notices) {
        this.nowMs = nowMs;
        this.config = config;
        this.apps = apps;
        this.nodes = nodes;
        this.queues = queues;
        this.limits = limits;
        this.holds = holds;
        this.notices = notices;
        this.pace = new Pace(nowMs);
    }

    void review() {
        if (notices.isEmpty() && underWay.isEmpty() && !mayAnyStarve()) {
            starvation.clear();
            nextReviewMs = Long.MAX_VALUE;
        } else if (pace.allows() || notices.nextDeadlineMs() <= nowMs.getAsLong()) {
            replan(nowMs.getAsLong());
        } else {
            nextReviewMs = pace.readyAtMs();
        }
    }

    Notices notices() {
        return notices;
    }

    List<SchedulerImage.Starved> starved() {
        List<SchedulerImage.Starved> starved = new ArrayList<>();
        starvation.sinceMs().forEach((claim, sinceMs) -> {
            // A queue that has gone may have a namesake by now.
            if (claim.leaf().equals(queues.find(claim.leaf().path))) {
                starved.add(new SchedulerImage.Starved(
                        claim.leaf().path, claim.pool(), claim.ground(), sinceMs, underWay.contains(claim)));
            }
        });
        return starved;
    }

    void resume(SchedulerImage.Starved starved) {
        Claim claim = new Claim(Objects.requireNonNull(queues.find(starved.leaf())), starved.pool(), starved.ground());
        starvation.resume(claim, starved.sinceMs());
        if (starved.underWay()) {
            underWay.add(claim);
        }
    }

    long nextWakeMs() {
        return Math.min(nextReviewMs, notices.nextDeadlineMs());
    }

    /** Null unless room is being taken for the demand. */
    @Nullable
    UnderWay underWayFor(Demand demand) {
        if (demand.holds.stream().allMatch(Hold::isReservation)) {
            return null;
        }
        Map<Allocation, Long> deadlines = notices.inTheWayOf(demand);
        long lastMs = deadlines.isEmpty() ? nowMs.getAsLong() : Collections.max(deadlines.values());
        return new UnderWay(List.copyOf(deadlines.keySet()), lastMs);
    }

    /**
     * When the demand's queue will have starved long enough to preempt, or {@link Long#MAX_VALUE} if it does not starve.
     * If that has passed and nothing is under way, there are no victims whose room would let the demand start.
     */
    long beginsAtMs(Demand demand) {
        return Claim.allOf(demand.app.queue)
                .filter(claim -> claim.pool() == demand.shape.key.pool())
                .mapToLong(starvation::dueAtMs)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing whole trees of queues would cost every round of scheduling.
    private boolean mayAnyStarve() {
        QueueConfig root = config.get().root();
        if (root != examined) {
            examined = root;
            configured = Starvation.isConfigured(root);
        }
        return configured && queues.root.shared.usage.wanted + queues.root.exclusive.usage.wanted > 0;
    }

    private void replan(long now) {
        notices.forgetReleased();
        Outlook outlook = new Outlook(nodes.all());
        notices.stopping().forEach(allocation -> outlook.take(Victim.of(allocation)));
        Entitlements entitlements = new Entitlements(outlook, queues::fairShares);
        starvation.survey(queues.all(), entitlements, underWay, now);
        PreemptionPlan plan = new PreemptionPlan(apps, limits, outlook, entitlements, notices::isWarned);
        plan.serve(starvation.due(now));

        underWay.clear();
        holds.dropAll(holds.preemptions());
        plan.rescues.forEach(rescue -> hold(rescue, now));
        notices.serve(plan.rescues, now, config.get().cluster().preemptionGrace());

        pace.spend(plan.steps()
                + nodes.all().size()
                + STEPS_PER_SHARE * (queues.all().size() + apps.size()));
        nextReviewMs = starvation.nextDueMs(now);
    }

    /** Reservations give way: those on its nodes, and the demand's own. */
    private void hold(Rescue rescue, long now) {
        dropReservation(rescue.demand().holds);
        rescue.seats().forEach(node -> dropReservation(node.holds));
        holds.add(new Hold(Hold.Kind.PREEMPTION, rescue.demand(), now), rescue.seats());
        underWay.add(rescue.claim());
    }

    /** A reservation is always alone. */
    private void dropReservation(Collection<Hold> among) {
        among.stream().findFirst().filter(Hold::isReservation).ifPresent(holds::drop);
    }
}
