package dev.heddle.scheduler.queue;

import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.QueueFigures;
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
 * <p>It reads only {@link QueueFigures}, so any thread may compute it. These keep their claims, so only the claims of
 * changed queues are computed again.
 */
public final class FairShares {
    private static final double ROUNDING_SLACK = 1e-3;

    private final int kinds;
    private final double[] cluster;
    private final double[] nothing;
    private final Map<String, double[]> shares = new HashMap<>();

    FairShares(QueueFigures root) {
        this.kinds = root.max().length;
        this.cluster = root.max();
        this.nothing = new double[this.kinds];
        double[] all = new double[this.kinds];
        claim(root).forEach(part -> ProgressiveFilling.addTo(all, part, 1));
        shares.put(root.path(), all);
        divide(root, all);
    }

    public ResourceVector of(String path) {
        ResourceVector vector = new ResourceVector();
        double[] share = shares.get(path);
        for (int i = 0; share != null && i < kinds; i++) {
            vector.set(i, (long) (share[i] + ROUNDING_SLACK));
        }
        return vector;
    }

    /** The claim is split into parts that have no resource in common, so that each can grow when another cannot. */
    private List<double[]> claim(QueueFigures queue) {
        return queue.claim(this::computeClaim);
    }

    private List<double[]> computeClaim(QueueFigures queue) {
        List<double[]> parts = new ArrayList<>();
        ProgressiveFilling filling = new ProgressiveFilling(queue.settings().policy(), cluster, queue.max());
        queue.wants().forEach(wanted -> filling.add(queue.path(), wanted, nothing, 1));
        addChildren(queue, filling);
        filling.fill().forEach(claim -> merge(parts, claim.granted()));
        return parts;
    }

    private void divide(QueueFigures parent, double[] share) {
        ProgressiveFilling filling = new ProgressiveFilling(parent.settings().policy(), cluster, share);
        addChildren(parent, filling);
        for (ProgressiveFilling.Claim claim : filling.fill()) {
            ProgressiveFilling.addTo(
                    shares.computeIfAbsent(claim.owner, unused -> new double[kinds]), claim.granted(), 1);
        }
        for (QueueFigures child : parent.children()) {
            double[] own = shares.get(child.path());
            if (own != null && !child.isLeaf()) {
                divide(child, own);
            }
        }
    }

    private void addChildren(QueueFigures parent, ProgressiveFilling filling) {
        for (QueueFigures child : parent.children()) {
            claim(child)
                    .forEach(part -> filling.add(
                            child.path(), part, child.min(), child.settings().weight()));
        }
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
}
