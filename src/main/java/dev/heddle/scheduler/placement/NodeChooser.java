package dev.heddle.scheduler.placement;

import dev.heddle.api.Locality;
import dev.heddle.scheduler.state.Accounting;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LocalityPreference;
import dev.heddle.scheduler.state.LocalityPreferences;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.SchedulerNode;
import dev.heddle.scheduler.state.ShapeRegistry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the nodes for one grant: a preferred host, else a preferred rack, else any node, as far as the demand's
 * locality allows.
 */
public record NodeChooser(
        LongSupplier nowMs, NodeTracker nodes, ShapeRegistry shapes, Accounting accounting, BlockedDemands blocked) {

    /**
     * Tentatively allocates one container or a whole gang, or else nothing. The caller commits or undoes the result.
     */
    public List<Allocation> allocate(Demand demand) {
        int members = demand.shape().key().members();
        List<Allocation> taken = new ArrayList<>(members);
        while (taken.size() < members) {
            Allocation next = choose(demand, demand.outstanding() - taken.size());
            if (next == null) {
                undo(demand, taken);
                return List.of();
            }
            accounting.occupyNode(next);
            taken.add(next);
        }
        return taken;
    }

    /** Tentatively allocates one container on each of these nodes, which are known to suit the demand. */
    public List<Allocation> allocateOn(Demand demand, List<SchedulerNode> chosen) {
        LocalityPreferences preferences = demand.preferences();
        List<Allocation> taken = new ArrayList<>(chosen.size());
        for (SchedulerNode node : chosen) {
            Allocation next =
                    allocation(demand, node, preferences == null ? null : preferences.at(node, preferences::wants));
            accounting.occupyNode(next);
            taken.add(next);
        }
        return taken;
    }

    public void undo(Demand demand, List<Allocation> taken) {
        taken.forEach(accounting::vacateNode);
        if (demand.preferences() != null && !taken.isEmpty()) {
            // Preferences were closed only because the gang itself had taken their room.
            demand.preferences().openAll();
        }
    }

    private @Nullable Allocation choose(Demand demand, int wanted) {
        LocalityPreferences preferences = demand.preferences();
        if (preferences == null) {
            return anywhere(demand);
        }
        Allocation found = firstWithRoom(preferences, Locality.NODE_LOCAL);
        if (found == null && preferences.reaches(Locality.RACK_LOCAL, wanted)) {
            found = firstWithRoom(preferences, Locality.RACK_LOCAL);
        }
        return found == null && preferences.reaches(Locality.OFF_SWITCH, wanted) ? anywhere(demand) : found;
    }

    private @Nullable Allocation anywhere(Demand demand) {
        SchedulerNode node = shapes.find(demand.shape(), demand::accepts);
        return node == null ? null : allocation(demand, node, null);
    }

    private @Nullable Allocation firstWithRoom(LocalityPreferences preferences, Locality distance) {
        Demand demand = preferences.demand();
        for (Iterator<LocalityPreference> each = preferences.openAt(distance); each.hasNext(); ) {
            LocalityPreference preference = each.next();
            if (preferences.wants(preference)) {
                SchedulerNode node =
                        nodes.at(preference.place()).find(demand.shape().size(), demand::accepts);
                if (node != null) {
                    preferences.open(preference);
                    return allocation(demand, node, preference);
                }
                blocked.watch(preference);
            }
            each.remove();
        }
        return null;
    }

    private Allocation allocation(Demand demand, SchedulerNode node, @Nullable LocalityPreference preference) {
        return new Allocation(demand, demand.request(), demand.shape().size(), node, preference, nowMs.getAsLong());
    }
}
