package dev.heddle.scheduler.queue;

import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.AppAdmission;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerApp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Computes each queue's fair share of the shared pool, as if containers could be divided freely. Bottom up, a queue's
 * claim is what its children would take of its maximum; top down, its share is divided among their claims. All
 * resources of a claim grow together, as in a grant, so a queue gets no cores without the memory to go with them. User
 * limits and node sizes are ignored. Grants follow {@code SchedulingOrder}, not these shares.
 *
 * <p>A queue caches its claim until something below it changes, so only the applications of changed leaves are visited.
 */
public final class FairShares {
    private static final double ROUNDING_SLACK = 1e-3;

    private final int kinds;
    private final double[] cluster;
    private final double[] nothing;
    private final Map<Queue, double[]> shares = new HashMap<>();

    FairShares(Queue root, ResourceKinds kinds) {
        this.kinds = kinds.count();
        this.cluster = amounts(root.shared().max());
        this.nothing = new double[this.kinds];
        double[] all = new double[this.kinds];
        claim(root).forEach(part -> ProgressiveFilling.addTo(all, part, 1));
        shares.put(root, all);
        divide(root, all);
    }

    public ResourceVector of(Queue queue) {
        ResourceVector vector = new ResourceVector();
        double[] share = shares.get(queue);
        for (int i = 0; share != null && i < kinds; i++) {
            vector.set(i, (long) (share[i] + ROUNDING_SLACK));
        }
        return vector;
    }

    /** The claim is split into parts that have no resource in common, so that each can grow when another cannot. */
    private List<double[]> claim(Queue queue) {
        return queue.claim(this::computeClaim);
    }

    private List<double[]> computeClaim(Queue queue) {
        List<double[]> parts = new ArrayList<>();
        ProgressiveFilling filling = new ProgressiveFilling(
                queue.settings().policy(), cluster, amounts(queue.shared().max()));
        appsOf(queue).forEach(app -> filling.add(queue, wantedBy(app), nothing, 1));
        addChildren(queue, filling);
        filling.fill().forEach(claim -> merge(parts, claim.granted()));
        return parts;
    }

    private void divide(Queue parent, double[] share) {
        ProgressiveFilling filling = new ProgressiveFilling(parent.settings().policy(), cluster, share);
        addChildren(parent, filling);
        for (ProgressiveFilling.Claim claim : filling.fill()) {
            ProgressiveFilling.addTo(
                    shares.computeIfAbsent(claim.owner, unused -> new double[kinds]), claim.granted(), 1);
        }
        for (Queue child : parent.children()) {
            double[] own = shares.get(child);
            if (own != null && !child.isLeaf()) {
                divide(child, own);
            }
        }
    }

    private void addChildren(Queue parent, ProgressiveFilling filling) {
        for (Queue child : parent.children()) {
            claim(child)
                    .forEach(part -> filling.add(
                            child,
                            part,
                            amounts(child.shared().min()),
                            child.settings().weight()));
        }
    }

    private static List<SchedulerApp> appsOf(Queue leaf) {
        List<SchedulerApp> apps = new ArrayList<>();
        leaf.users().values().forEach(leafUser -> apps.addAll(leafUser.apps()));
        apps.removeIf(app -> !app.admitted());
        if (leaf.settings().policy() == Policy.FIFO) {
            apps.sort(AppAdmission.ORDER);
        }
        return apps;
    }

    private double[] wantedBy(SchedulerApp app) {
        double[] wanted = new double[kinds];
        for (Demand demand : app.demands().values()) {
            if (demand.shape().key().pool() == NodePool.SHARED
                    && demand.shape().size().fitsIn(app.queue().shared().max())) {
                ProgressiveFilling.addTo(
                        wanted, amounts(demand.shape().size()), (double) demand.running() + demand.outstanding());
            }
        }
        return wanted;
    }

    private void merge(List<double[]> parts, double[] part) {
        for (int index = parts.size() - 1; index >= 0; index--) {
            double[] other = parts.get(index);
            if (overlap(part, other)) {
                ProgressiveFilling.addTo(part, parts.remove(index), 1);
            }
        }
        if (overlap(part, part)) {
            parts.add(part);
        }
    }

    private static boolean overlap(double[] one, double[] other) {
        for (int i = 0; i < one.length; i++) {
            if (one[i] > 0 && other[i] > 0) {
                return true;
            }
        }
        return false;
    }

    private double[] amounts(ResourceVector vector) {
        double[] amounts = new double[kinds];
        for (int i = 0; i < kinds; i++) {
            amounts[i] = (double) vector.get(i);
        }
        return amounts;
    }
}
