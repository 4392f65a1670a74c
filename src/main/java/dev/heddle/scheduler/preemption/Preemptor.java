package dev.heddle.scheduler.preemption;

import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.preemption.VictimSearch.Rescue;
import dev.heddle.scheduler.queue.LimitChecker;
import dev.heddle.scheduler.queue.QueueTree;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.ReservationTable;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SearchThrottle;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Preempts containers for starved queues and users. Each review plans afresh from the current usage and warnings, and one comes
 * before every kill. So no change of asks, nodes or settings can leave a needless victim behind.
 */
public final class Preemptor {
    /** @param deadlineMs when the last of the victims is, or was, told to stop */
    public record UnderWay(List<Allocation> victims, long deadlineMs) {}

    private static final long STEPS_PER_SHARE = 10;

    private final LongSupplier nowMs;
    private final Supplier<SchedulerConfig> config;
    private final Collection<SchedulerApp> apps;
    private final NodeTracker nodes;
    private final QueueTree queues;
    private final LimitChecker limits;
    private final ReservationTable reserved;
    final PreemptionWarnings warnings;
    private final SearchThrottle throttle;
    private final StarvationTracker starvation = new StarvationTracker();
    private final Set<Claim> underWay = new HashSet<>();

    private @Nullable QueueConfig examined;
    private boolean configured;
    private boolean planIsStale;
    private long nextReviewMs = Long.MAX_VALUE;

    public Preemptor(
            LongSupplier nowMs,
            Supplier<SchedulerConfig> config,
            Collection<SchedulerApp> apps,
            NodeTracker nodes,
            QueueTree queues,
            LimitChecker limits,
            ReservationTable reserved,
            PreemptionWarnings warnings) {
        this.nowMs = nowMs;
        this.config = config;
        this.apps = apps;
        this.nodes = nodes;
        this.queues = queues;
        this.limits = limits;
        this.reserved = reserved;
        this.warnings = warnings;
        this.throttle = new SearchThrottle(nowMs);
    }

    public PreemptionWarnings warnings() {
        return warnings;
    }

    /** Until this is called, or a delay or a grace period runs out, the last plan stands. */
    public void clusterChanged() {
        planIsStale = true;
    }

    public void review() {
        if (!planIsStale && nowMs.getAsLong() < nextWakeMs()) {
            return;
        }
        if (warnings.isEmpty() && underWay.isEmpty() && !mayAnyStarve()) {
            starvation.clear();
            nextReviewMs = Long.MAX_VALUE;
        } else if (throttle.allows() || warnings.nextDeadlineMs() <= nowMs.getAsLong()) {
            replan(nowMs.getAsLong());
        } else {
            nextReviewMs = throttle.readyAtMs();
        }
    }

    public long nextWakeMs() {
        return Math.min(nextReviewMs, warnings.nextDeadlineMs());
    }

    /** Since when each claim has been starved, the longest first. */
    public Map<Claim, Long> starvedSinceMs() {
        return Collections.unmodifiableMap(starvation.sinceMs);
    }

    public boolean isUnderWay(Claim claim) {
        return underWay.contains(claim);
    }

    public void restore(Claim claim, long starvedSinceMs, boolean wasUnderWay) {
        starvation.sinceMs.put(claim, starvedSinceMs);
        if (wasUnderWay) {
            underWay.add(claim);
        }
    }

    /** Null unless room is being taken for the demand. */
    public @Nullable UnderWay underWayFor(Demand demand) {
        if (demand.reservations().stream().allMatch(Reservation::isOrdinary)) {
            return null;
        }
        Map<Allocation, Long> deadlines = warnings.inTheWayOf(demand);
        long lastMs = deadlines.isEmpty() ? nowMs.getAsLong() : Collections.max(deadlines.values());
        return new UnderWay(List.copyOf(deadlines.keySet()), lastMs);
    }

    /**
     * When the demand's queue or user will have starved long enough to preempt, or {@link Long#MAX_VALUE} if it does not
     * starve. If that has passed and nothing is under way, there are no victims whose room would let the demand start.
     */
    public long beginsAtMs(Demand demand) {
        return Claim.allFor(demand).mapToLong(starvation::dueAtMs).min().orElse(Long.MAX_VALUE);
    }

    @SuppressWarnings("ReferenceEquality") // Comparing whole trees of queues would cost every round of scheduling.
    private boolean mayAnyStarve() {
        QueueConfig root = config.get().root();
        if (root != examined) {
            examined = root;
            configured = StarvationTracker.isConfigured(root);
        }
        return configured && queues.root().wantedContainers() > 0;
    }

    private void replan(long now) {
        planIsStale = false;
        warnings.forgetReleased();
        ProjectedUsage projected = new ProjectedUsage(nodes.all());
        warnings.stopping().forEach(allocation -> projected.take(Victim.of(allocation)));
        UserEntitlements users = new UserEntitlements(projected, queues.root(), limits);
        Entitlements entitlements = new Entitlements(projected, queues, users);
        starvation.survey(queues.all(), entitlements, underWay, now);
        PreemptionPlan plan =
                new PreemptionPlan(limits, projected, entitlements, new Candidates(apps, users, warnings::isWarned));
        List<Claim> due = starvation.due(now);
        plan.serve(due, reserved.preemptions());

        underWay.clear();
        reserved.dropAll(reserved.preemptions());
        plan.rescues.forEach(rescue -> reserve(rescue, now));
        warnings.serve(plan.rescues, now, config.get().cluster().preemptionGrace());

        throttle.spend(plan.steps()
                + nodes.all().size()
                + STEPS_PER_SHARE * (queues.all().size() + apps.size()));
        nextReviewMs = starvation.nextDueMs(now);
        if (reserved.nextRecheckMs() > now && due.stream().anyMatch(Claim::isOfUser)) {
            // A user's claim leaves other queues' reservations alone, so it may succeed once one has timed out.
            nextReviewMs = Math.min(nextReviewMs, reserved.nextRecheckMs());
        }
    }

    /** Reserves the planned room. Ordinary reservations on those nodes, and the demand's own, are dropped first. */
    private void reserve(Rescue rescue, long now) {
        dropReservation(rescue.demand().reservations());
        rescue.nodes().forEach(node -> dropReservation(node.reservations()));
        reserved.add(new Reservation(Reservation.Kind.PREEMPTION, rescue.demand(), now), rescue.nodes());
        underWay.add(rescue.claim());
    }

    /** An ordinary reservation is the only one of its node or demand, so only the first is checked. */
    private void dropReservation(Collection<Reservation> among) {
        among.stream().findFirst().filter(Reservation::isOrdinary).ifPresent(reserved::drop);
    }
}
