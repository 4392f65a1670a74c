package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.resource.PendingResources;
import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.RunQueue;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.Shape;
import dev.heddle.scheduler.state.ShapeSet;
import dev.heddle.scheduler.state.StateFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Recomputes the scheduler's accounting from the allocations and asks alone, and reports each difference. */
public final class InvariantChecker {
    private static final class Totals {
        Resources used = Resources.NONE;
        final PendingResources pending = new PendingResources();
        int apps;
        int containers;

        void add(Allocation allocation, ResourceKinds kinds) {
            used = used.plus(kinds.resources(kinds.vector(allocation.request().resources())));
            containers++;
        }
    }

    private final SchedulerCore core;
    private final ResourceKinds kinds;
    private final Map<Object, Totals> totals = new HashMap<>();
    private final Set<Shape> shapes = new HashSet<>();
    private final List<String> faults = new ArrayList<>();

    private InvariantChecker(SchedulerCore core) {
        this.core = core;
        this.kinds = core.kinds;
    }

    /** Every mismatch in the accounting, and every limit that a grant has exceeded. Empty when all is correct. */
    public static List<String> of(Scheduler scheduler) {
        SchedulerCore core = scheduler.core();
        core.settle();
        InvariantChecker audit = new InvariantChecker(core);
        core.apps.values().forEach(audit::checkApp);
        core.queues.all().forEach(audit::checkQueue);
        audit.checkNodes();
        audit.checkKeptFigures();
        audit.checkEndTimes();
        audit.faults.addAll(LimitInvariants.of(core));
        audit.expect("the cluster", "shapes", core.shapes.count(), audit.shapes.size());
        audit.faults.addAll(ReservationInvariants.of(core));
        return audit.faults;
    }

    public static Resources used(Scheduler scheduler, AppId id) {
        return scheduler.core().kinds.resources(scheduler.app(id).used());
    }

    private void checkApp(SchedulerApp app) {
        List<Totals> owners = new ArrayList<>(List.of(totals(app)));
        for (Queue queue = app.queue(); queue != null; queue = queue.parent()) {
            owners.add(totals(queue));
        }
        owners.forEach(owner -> owner.apps++);
        for (Allocation allocation : app.allocations()) {
            owners.forEach(owner -> owner.add(allocation, kinds));
            totals(allocation.host()).add(allocation, kinds);
            totals(allocation.demand()).containers++;
        }
        ShapeSet wanted = ShapeSet.EMPTY;
        for (Demand demand : app.demands().values()) {
            owners.forEach(owner -> owner.pending.add(demand.request().resources(), demand.outstanding()));
            expect(app.id(), "containers of " + demand.request().askId(), demand.running(), totals(demand).containers);
            shapes.add(demand.shape());
            wanted = demand.outstanding() > 0 && !demand.blocked()
                    ? wanted.union(demand.shape().alone())
                    : wanted;
        }
        expect(app.id(), "used", kinds.resources(app.used()), totals(app).used);
        expect(app.id(), "pending", app.pending().total(), totals(app).pending.total());
        RunQueue.Ticket ticket = app.queue().userLimit() == null ? app.ticket() : StateFields.userTicket(app);
        require(
                ticket.wanted().sameAs(app.admitted() ? wanted : ShapeSet.EMPTY),
                app.id() + " is not queued for what it wants");
    }

    private void checkQueue(Queue queue) {
        Totals expected = totals(queue);
        expect(queue.path(), "used", kinds.resources(queue.usedInAllPools()), expected.used);
        expect(queue.path(), "pending", queue.pending().total(), expected.pending.total());
        expect(queue.path(), "applications", queue.apps(), expected.apps);
        expect(queue.path(), "containers", queue.containers(), expected.containers);
        ShapeSet offered = StateFields.tickets(queue).stream()
                .map(RunQueue.Ticket::wanted)
                .reduce(StateFields.capped(queue), ShapeSet::union);
        require(
                queue.parent() == null || offered.sameAs(queue.wanted()),
                queue.path() + " is not queued for what it wants");
    }

    private void checkKeptFigures() {
        List<QueueInfo> kept = core.queues.describe().get();
        core.queues.forgetFigures();
        List<QueueInfo> fresh = core.queues.describe().get();
        expect("the cluster", "queues", kept.size(), fresh.size());
        for (int i = 0; i < Math.min(kept.size(), fresh.size()); i++) {
            expect(fresh.get(i).path(), "figures", kept.get(i), fresh.get(i));
        }
    }

    private void checkEndTimes() {
        Set<Allocation> limited = new HashSet<>();
        core.apps.values().forEach(app -> limited.addAll(app.allocations()));
        limited.removeIf(each -> each.endsAtMs() == Long.MAX_VALUE);
        Set<Allocation> indexed = new HashSet<>();
        core.accounting.endTimes().soonestFirst().forEach(indexed::addAll);
        expect("the cluster", "containers with a run limit", indexed, limited);
    }

    private void checkNodes() {
        Resources capacity = Resources.NONE;
        Resources free = Resources.NONE;
        int containers = 0;
        for (SchedulerNode node : core.nodes.all()) {
            Totals expected = totals(node);
            Resources size = kinds.resources(kinds.vector(node.spec().resources()));
            boolean available = node.spec().available();
            Resources room = available
                    ? size.minus(expected.used)
                            .minus(kinds.resources(StateFields.reserved(node)))
                            .max(Resources.NONE)
                    : Resources.NONE;
            expect(node.id(), "used", kinds.resources(node.used()), expected.used);
            expect(node.id(), "free", kinds.resources(node.free()), room);
            expect(node.id(), "containers", node.allocations().size(), expected.containers);
            require(
                    StateFields.overdrawn(node) || expected.used.fitsIn(size),
                    node.id() + " holds " + expected.used + " in " + size);
            capacity = available ? capacity.plus(size) : capacity;
            free = free.plus(room);
            containers += expected.containers;
        }
        expect("the cluster", "capacity", kinds.resources(core.nodes.capacity()), capacity);
        expect("the cluster", "free", kinds.resources(StateFields.free(core.nodes)), free);
        expect("the cluster", "containers", core.queues.root().containers(), containers);
    }

    private Totals totals(Object owner) {
        return totals.computeIfAbsent(owner, unused -> new Totals());
    }

    private void expect(Object owner, String what, Object recorded, Object actual) {
        if (!recorded.equals(actual)) {
            faults.add(owner + ": " + what + " is recorded as " + recorded + " but adds up to " + actual);
        }
    }

    private void require(boolean sound, String fault) {
        if (!sound) {
            faults.add(fault);
        }
    }
}
