package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.placement.LocalityWaits;
import dev.heddle.scheduler.preemption.Claim;
import dev.heddle.scheduler.preemption.PreemptionWarnings;
import dev.heddle.scheduler.preemption.PreemptionWarnings.Warning;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LocalityPreference;
import dev.heddle.scheduler.state.LocalityPreferences;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.NodeSelector;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.Reservation;
import dev.heddle.scheduler.state.ResourceRequest;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.UsageReading;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The scheduler state that recovery does not restore but a dry run needs: the queues that the file does not declare,
 * the admitted applications, the latest past use, starvation times, preemption warnings, reservations and their timeouts, the progress of
 * locality preferences, and the order of equal nodes. It is immutable, so any thread may apply it, in three steps, to a scheduler that is being recovered.
 */
public final class Carryover {
    private record UndeclaredQueue(
            String parent,
            String name,
            Queue.Origin origin,
            boolean leaf,
            QueueSettings settings,
            @Nullable QueueSettings template) {}

    private record Starved(
            String leaf, NodePool pool, Claim.Ground ground, String user, long sinceMs, boolean underWay) {}

    /** @param position among its application's allocations, which recovery keeps in order */
    private record SavedAllocation(
            int position,
            @Nullable NodeSelector preferred,
            boolean longRunning,
            @Nullable Warning warning,
            boolean stopping) {}

    private record AskKey(AppId app, String askId) {
        AskKey(Demand demand) {
            this(demand.app().id(), demand.request().askId());
        }

        Optional<Demand> in(Scheduler scheduler) {
            return Optional.ofNullable(scheduler.app(app).demand(askId));
        }
    }

    private record SavedAsk(ResourceRequest request, int timeouts, LocalityPreferences.@Nullable Progress progress) {}

    private record SavedReservation(
            Reservation.Kind kind, AskKey ask, List<NodeId> nodes, long sinceMs, long recheckAtMs) {}

    private final List<UndeclaredQueue> queues = new ArrayList<>();
    private final List<AppId> admitted = new ArrayList<>();
    private final List<Starved> starved = new ArrayList<>();
    private final Map<AppId, List<SavedAllocation>> allocations = new LinkedHashMap<>();
    private final Map<AskKey, SavedAsk> asks = new LinkedHashMap<>();
    private final Map<AskKey, LocalityWaits.Start> waits = new LinkedHashMap<>();
    private final List<SavedReservation> reservations = new ArrayList<>();
    private final List<UsageReading> pastUse;
    private final List<NodeId> knownNodes;
    private final List<NodeId> availableNodes;

    /** Changes nothing in the scheduler. */
    public Carryover(Scheduler scheduler) {
        SchedulerCore core = scheduler.core();
        pastUse = core.history.readings();
        knownNodes = ids(core.nodes.all().stream());
        availableNodes = ids(core.nodes.available());
        for (Queue queue : core.queues.all()) {
            if (queue.parent() != null && queue.origin() != Queue.Origin.FILE) {
                queues.add(new UndeclaredQueue(
                        queue.parent().path(),
                        queue.name(),
                        queue.origin(),
                        queue.isLeaf(),
                        queue.settings(),
                        queue.template()));
            }
        }
        core.preemptor.starvedSinceMs().forEach((claim, sinceMs) -> {
            // A queue that has gone may have been replaced by one of the same name.
            if (claim.leaf().equals(core.queues.find(claim.leaf().path()))) {
                starved.add(new Starved(
                        claim.leaf().path(),
                        claim.pool(),
                        claim.ground(),
                        claim.user(),
                        sinceMs,
                        core.preemptor.isUnderWay(claim)));
            }
        });
        for (SchedulerApp app : core.apps.values()) {
            if (app.admitted()) {
                admitted.add(app.id());
            }
            saveAllocations(app, core.preemptor.warnings());
            app.demands().values().forEach(this::saveAsk);
        }
        core.waits.forEach((preferences, start) -> waits.put(new AskKey(preferences.demand()), start));
        Stream.concat(core.reserved.ordinary().stream(), core.reserved.preemptions().stream())
                .forEach(reservation -> reservations.add(new SavedReservation(
                        reservation.kind(),
                        new AskKey(reservation.demand()),
                        ids(reservation.nodes().stream()),
                        reservation.sinceMs(),
                        reservation.recheckAtMs())));
    }

    private void saveAllocations(SchedulerApp app, PreemptionWarnings warnings) {
        // Most applications have nothing to save, and a pass over all containers would lengthen the dispatcher's pause.
        if (warnings.isEmpty()
                && !app.hasHadLongRunning()
                && app.demands().values().stream().allMatch(demand -> demand.preferences() == null)) {
            return;
        }
        int position = 0;
        for (Allocation allocation : app.allocations()) {
            Warning warning = warnings.isEmpty() ? null : warnings.warningOf(allocation);
            LocalityPreferences preferences = allocation.demand().preferences();
            LocalityPreference met = allocation.preference();
            if (warning != null || allocation.longRunning() || preferences != null) {
                allocations
                        .computeIfAbsent(app.id(), id -> new ArrayList<>())
                        .add(new SavedAllocation(
                                position,
                                met != null && met.owner().equals(preferences) ? met.place() : null,
                                allocation.longRunning(),
                                warning == null ? null : new Warning(warning.deadlineMs(), null, warning.why()),
                                !warnings.isWarned(allocation)));
            }
            position++;
        }
    }

    private void saveAsk(Demand demand) {
        LocalityPreferences preferences = demand.preferences();
        if (preferences != null || demand.timeouts() > 0) {
            asks.put(
                    new AskKey(demand),
                    new SavedAsk(
                            demand.request(), demand.timeouts(), preferences == null ? null : preferences.progress()));
        }
    }

    /** The order in which to recover the nodes. */
    public List<NodeId> knownNodes() {
        return knownNodes;
    }

    /** The order in which they must register, for the same one of two equal nodes to be chosen. */
    public List<NodeId> availableNodes() {
        return availableNodes;
    }

    /** The first step, before the applications are recovered. */
    public void restoreQueues(Scheduler scheduler) {
        SchedulerCore core = scheduler.core();
        for (UndeclaredQueue stated : queues) {
            Queue parent = Objects.requireNonNull(core.queues.find(stated.parent));
            Queue queue = new Queue(stated.name, parent, stated.origin, stated.leaf, core.config.cluster());
            queue.restore(stated.settings, stated.template, core.config.cluster());
            core.queues.attach(queue);
        }
    }

    /** The second step, once the applications are recovered. */
    public void restoreAdmissionsAndClocks(Scheduler scheduler) {
        SchedulerCore core = scheduler.core();
        admitted.forEach(id -> core.membership.admit(scheduler.app(id)));
        for (Starved each : starved) {
            Claim claim =
                    new Claim(Objects.requireNonNull(core.queues.find(each.leaf)), each.pool, each.ground, each.user);
            core.preemptor.restore(claim, each.sinceMs, each.underWay);
        }
    }

    /** The last step, once the nodes have registered and the masters have sent their asks. */
    public void restoreProgress(Scheduler scheduler) {
        SchedulerCore core = scheduler.core();
        pastUse.forEach(core::restore);
        core.measure();
        asks.forEach((ask, saved) -> ask.in(scheduler).ifPresent(demand -> resume(core, demand, saved)));
        waits.forEach((ask, start) -> ask.in(scheduler)
                .map(Demand::preferences)
                .ifPresent(preferences -> core.waits.resume(preferences, start)));
        allocations.forEach((id, saved) -> {
            List<Allocation> recovered = List.copyOf(scheduler.app(id).allocations());
            for (SavedAllocation each : saved) {
                recovered.get(each.position).resume(each.preferred, each.longRunning);
                if (each.warning != null) {
                    core.preemptor.warnings().put(recovered.get(each.position), each.warning, each.stopping);
                }
            }
        });
        for (SavedReservation stated : reservations) {
            Demand demand = stated.ask.in(scheduler).orElse(null);
            if (demand != null && demand.outstanding() > 0) {
                Reservation reservation = new Reservation(stated.kind, demand, stated.sinceMs);
                core.reserved.add(
                        reservation, stated.nodes.stream().map(core.nodes::get).toList());
                core.reserved.scheduleRecheck(reservation, stated.recheckAtMs);
            }
        }
    }

    private static void resume(SchedulerCore core, Demand demand, SavedAsk saved) {
        // A master sends only its open asks again, so the others have lost their placement.
        core.demands.ask(demand.app(), saved.request, demand.outstanding());
        IntStream.range(0, saved.timeouts).forEach(unused -> demand.countTimeout());
        if (saved.progress != null) {
            Objects.requireNonNull(demand.preferences()).resume(saved.progress);
        }
    }

    private static List<NodeId> ids(Stream<SchedulerNode> nodes) {
        return nodes.map(node -> node.id()).toList();
    }
}
