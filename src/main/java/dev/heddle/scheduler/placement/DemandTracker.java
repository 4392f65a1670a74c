package dev.heddle.scheduler.placement;

import dev.heddle.api.Locality;
import dev.heddle.api.Placement;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Accounting;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LocalityPreference;
import dev.heddle.scheduler.state.LocalityPreferences;
import dev.heddle.scheduler.state.ReservationTable;
import dev.heddle.scheduler.state.ResourceRequest;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.SchedulingOrder;
import dev.heddle.scheduler.state.Shape;
import dev.heddle.scheduler.state.ShapeRegistry;
import java.util.List;

/**
 * Creates a {@link Demand} for each ask, updates it on later asks, grants and releases, and drops it when it is idle.
 */
public final class DemandTracker {
    private final ShapeRegistry shapes;
    private final Accounting accounting;
    private final SchedulingOrder order;
    private final BlockedDemands blocked;
    private final LocalityWaits waits;
    private final ReservationTable reserved;
    private long sequence;

    public DemandTracker(
            ShapeRegistry shapes,
            Accounting accounting,
            SchedulingOrder order,
            BlockedDemands blocked,
            LocalityWaits waits,
            ReservationTable reserved) {
        this.shapes = shapes;
        this.accounting = accounting;
        this.order = order;
        this.blocked = blocked;
        this.waits = waits;
        this.reserved = reserved;
    }

    public void ask(SchedulerApp app, ResourceRequest request, int outstanding) {
        if (outstanding < 0) {
            throw new IllegalArgumentException("ask " + request.askId() + " wants " + outstanding + " containers");
        }
        if (outstanding == 0 && app.demand(request.askId()) == null) {
            return;
        }
        Demand demand = obtain(app, request);
        boolean resized = request.placement().gang()
                && outstanding > 0
                && outstanding != demand.shape().key().members();
        if (resized || !demand.request().equals(request)) {
            change(demand, request, outstanding);
        }
        // An equal request replaces the old one too, so that the next comparison is by identity, which is faster.
        demand.change(request, demand.shape());
        if (outstanding != demand.outstanding()) {
            setOutstanding(demand, outstanding);
        }
        dropIfIdle(demand);
    }

    public Allocation restore(
            SchedulerApp app, ResourceRequest request, ResourceVector size, SchedulerNode node, long grantedAtMs) {
        Demand demand = obtain(app, request);
        LocalityPreference preference =
                demand.preferences() == null ? null : demand.preferences().metBy(node);
        Allocation allocation = new Allocation(demand, request, size, node, preference, grantedAtMs);
        accounting.occupyNode(allocation);
        accounting.commit(allocation);
        node.excuseExcess();
        accounting.excuseExcess(app.queue());
        blocked.unblock(demand);
        order.requeue(app);
        return allocation;
    }

    /** Recomputes the shapes of its demands, after its queue or that queue's label settings have changed. */
    public void reshape(SchedulerApp app) {
        for (Demand demand : app.demands().values()) {
            int outstanding = demand.outstanding();
            if (!Shape.Key.of(app.queue(), demand.request(), outstanding)
                    .equals(demand.shape().key())) {
                change(demand, demand.request(), outstanding);
                setOutstanding(demand, outstanding);
            }
        }
    }

    public void cancelAll(SchedulerApp app) {
        for (Demand demand : List.copyOf(app.demands().values())) {
            setOutstanding(demand, 0);
            resetPreferences(demand);
            dropIfIdle(demand);
        }
    }

    public void granted(Demand demand, List<Allocation> allocations) {
        LocalityPreferences preferences = demand.preferences();
        LocalityPreference met = allocations.get(0).preference();
        if (preferences != null && met != null) {
            waits.end(preferences);
            preferences.tighten(met.isHost() ? Locality.NODE_LOCAL : Locality.RACK_LOCAL);
        }
        demand.resetTimeouts();
        setOutstanding(demand, demand.outstanding() - allocations.size());
    }

    public void release(Allocation allocation) {
        accounting.release(allocation);
        blocked.roomOn(allocation.host());
        Demand demand = allocation.demand();
        LocalityPreference preference = allocation.preference();
        if (preference != null
                && preference.owner().equals(demand.preferences())
                && preference.owner().wants(preference)) {
            preference.owner().open(preference);
            blocked.unblock(demand);
        }
        order.requeue(demand.app());
        // The counts of preferences are kept for the containers that the ask may yet want.
        if (demand.preferences() == null) {
            dropIfIdle(demand);
        }
    }

    private Demand obtain(SchedulerApp app, ResourceRequest request) {
        Demand demand = app.demand(request.askId());
        if (demand == null) {
            demand = new Demand(app, request, shapes.acquire(Shape.Key.of(app.queue(), request, 0)), sequence++);
            resetPreferences(demand);
            app.addDemand(demand);
        }
        return demand;
    }

    private void setOutstanding(Demand demand, int outstanding) {
        reserved.trim(demand, outstanding);
        accounting.setOutstanding(demand, outstanding);
        LocalityPreferences preferences = demand.preferences();
        if (preferences != null && outstanding == 0) {
            waits.end(preferences);
            preferences.tighten(Locality.NODE_LOCAL);
        }
        // The locality that a demand accepts depends on how many it wants.
        if (preferences != null || outstanding == 0) {
            blocked.unblock(demand);
        }
        order.requeue(demand);
    }

    private void change(Demand demand, ResourceRequest request, int outstanding) {
        Placement before = demand.request().placement();
        reserved.trim(demand, 0);
        blocked.reconsider(demand);
        accounting.setOutstanding(demand, 0);
        order.requeue(demand);
        Shape old = demand.shape();
        demand.change(request, shapes.acquire(Shape.Key.of(demand.app().queue(), request, outstanding)));
        shapes.release(old);
        Placement after = request.placement();
        if (outstanding == 0 && demand.preferences() != null) {
            waits.end(demand.preferences());
        }
        if (before.relaxLocality() != after.relaxLocality() || !before.prefer().equals(after.prefer())) {
            resetPreferences(demand);
        }
    }

    private void resetPreferences(Demand demand) {
        if (demand.preferences() != null) {
            blocked.forget(demand.preferences());
        }
        demand.resetPreferences();
    }

    private void dropIfIdle(Demand demand) {
        if (demand.outstanding() == 0 && demand.running() == 0) {
            demand.app().removeDemand(demand);
            shapes.release(demand.shape());
            if (demand.preferences() != null) {
                blocked.forget(demand.preferences());
            }
        }
    }
}
