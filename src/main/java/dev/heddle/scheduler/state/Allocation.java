package dev.heddle.scheduler.state;

import dev.heddle.api.AppId;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.resource.ResourceVector;
import org.jspecify.annotations.Nullable;

/** The resources granted to one container on one node. Allocations are compared by identity. */
public final class Allocation {
    final Demand demand;
    final SchedulerNode host;
    /** Replaced, never changed, since allocations share it. */
    ResourceVector size;
    /** The preference that it met, if any. */
    @Nullable
    LocalityPreference preference;

    final long grantedAtMs;
    final AllocationChain.Link inApp = new AllocationChain.Link(this);
    final AllocationChain.Link onHost = new AllocationChain.Link(this);

    /** It was still running when a reservation on its node timed out, so no reservation waits for it again. */
    private boolean longRunning;

    private ResourceRequest request;
    private final Locality locality;

    public Allocation(
            Demand demand,
            ResourceRequest request,
            ResourceVector size,
            SchedulerNode host,
            @Nullable LocalityPreference preference,
            long grantedAtMs) {
        this.demand = demand;
        this.request = request;
        this.size = size;
        this.host = host;
        this.preference = preference;
        this.grantedAtMs = grantedAtMs;
        this.locality = demand.preferences == null ? Locality.OFF_SWITCH : demand.preferences.distanceTo(host);
    }

    public Demand demand() {
        return demand;
    }

    public SchedulerNode host() {
        return host;
    }

    public ResourceVector size() {
        return size;
    }

    public @Nullable LocalityPreference preference() {
        return preference;
    }

    public boolean longRunning() {
        return longRunning;
    }

    /** Returns an allocation like this one as it was, which is in no chain. */
    Allocation resize(Resources resources, ResourceVector newSize) {
        Allocation before = new Allocation(demand, request, size, host, preference, grantedAtMs);
        request = request.withResources(resources);
        size = newSize;
        return before;
    }

    void setRunLimit(long runLimitMs) {
        request = request.withRunLimit(runLimitMs);
    }

    void markLongRunning() {
        longRunning = true;
        demand.app.hasHadLongRunning = true;
    }

    /** Sets what recovery cannot tell. The demand's preferences must have been resumed. */
    public void resume(@Nullable NodeSelector preferred, boolean wasLongRunning) {
        if (wasLongRunning) {
            markLongRunning();
        }
        preference = preferred == null || demand.preferences == null ? null : demand.preferences.obtain(preferred);
        if (preference != null) {
            preference.running++;
        }
    }

    public AppId app() {
        return demand.app.id;
    }

    public ResourceRequest request() {
        return request;
    }

    public NodeId node() {
        return host.id;
    }

    /** {@code OFF_SWITCH} if the ask prefers no place. */
    public Locality locality() {
        return locality;
    }

    public long grantedAtMs() {
        return grantedAtMs;
    }

    public boolean isReleased() {
        return !onHost.isLinked();
    }

    /** When its run limit is up, or {@link Long#MAX_VALUE} if it has none. */
    public long endsAtMs() {
        long limitMs = request.runLimitMs();
        return limitMs >= Long.MAX_VALUE - Math.max(0, grantedAtMs) ? Long.MAX_VALUE : grantedAtMs + limitMs;
    }

    @Override
    public String toString() {
        return request.askId() + " of " + app() + " on " + node();
    }
}
