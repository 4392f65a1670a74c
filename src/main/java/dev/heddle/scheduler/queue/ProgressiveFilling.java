package dev.heddle.scheduler.queue;

import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.resource.ResourceKinds;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/**
 * Divides a budget by progressive filling: all claims rise together, and each stops when it is met or a resource that
 * it needs runs out. Guarantees are filled first, then the rest by weight, then the claims that have no weight.
 */
final class ProgressiveFilling {
    private static final int BISECTIONS = 52;
    /** A resource counts as used up when less than this part of it is left. */
    private static final double EPSILON = 1e-9;

    static final class Claim {
        /** The path of its queue. */
        final String owner;

        private final double[] want;
        private final double weight;
        /** This and the next two are fractions of what it wants. */
        private final double guaranteed;

        private final double most;
        private double met;

        private Claim(String owner, double[] want, double weight, double guaranteed, double most) {
            this.owner = owner;
            this.want = want;
            this.weight = weight;
            this.guaranteed = guaranteed;
            this.most = most;
        }

        double[] granted() {
            double[] granted = new double[want.length];
            addTo(granted, want, met);
            return granted;
        }
    }

    /** A claim that rises by {@code rate} for each unit of the common level, up to {@code ceiling}. */
    private record Riser(Claim claim, double rate, double ceiling) {
        double at(double level) {
            return Math.max(claim.met, Math.min(ceiling, level * rate));
        }
    }

    private final Policy policy;
    private final double[] cluster;
    private final double[] budget;
    private final List<Claim> claims = new ArrayList<>();
    private double[] left;

    ProgressiveFilling(Policy policy, double[] cluster, double[] budget) {
        this.policy = policy;
        this.cluster = cluster;
        this.budget = budget;
        this.left = budget;
    }

    void add(String owner, double[] want, double[] min, double weight) {
        double ofBudget = dominant(want, budget);
        if (ofBudget > 0) {
            double most = Math.min(1, 1 / ofBudget);
            double ofMin = policy == Policy.FAIR ? memory(want, min) : dominant(want, min);
            claims.add(new Claim(owner, want, weight, ofMin > 0 ? Math.min(most, 1 / ofMin) : 0, most));
        }
    }

    static void addTo(double[] sum, double[] amounts, double times) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] += amounts[i] * times;
        }
    }

    List<Claim> fill() {
        double[] rest = budget.clone();
        claims.forEach(claim -> addTo(rest, claim.want, -claim.most));
        if (isWithinBudget(rest)) {
            claims.forEach(claim -> claim.met = claim.most);
            return claims;
        }
        raise(claims, claim -> claim.guaranteed, claim -> claim.guaranteed);
        if (policy == Policy.FIFO) {
            claims.forEach(claim -> raise(List.of(claim), unused -> 1, each -> each.most));
        } else {
            raise(claims, claim -> claim.weight / size(claim), claim -> claim.most);
            raise(claims, claim -> 1 / size(claim), claim -> claim.most);
        }
        return claims;
    }

    private void raise(List<Claim> some, ToDoubleFunction<Claim> rate, ToDoubleFunction<Claim> ceiling) {
        List<Riser> risers = new ArrayList<>();
        some.forEach(claim -> risers.add(new Riser(claim, rate.applyAsDouble(claim), ceiling.applyAsDouble(claim))));
        // Each round meets every claim or uses up a resource.
        for (int round = 0; round <= budget.length; round++) {
            risers.removeIf(riser -> riser.rate == 0 || riser.claim.met >= riser.ceiling || isStuck(riser.claim));
            if (risers.isEmpty()) {
                return;
            }
            double level = highestLevel(risers);
            left = leftAt(left, risers, level);
            risers.forEach(riser -> riser.claim.met = riser.at(level));
        }
    }

    private double highestLevel(List<Riser> risers) {
        double low = 0;
        double high = 0;
        for (Riser riser : risers) {
            high = Math.max(high, riser.ceiling / riser.rate);
        }
        if (isWithinBudget(leftAt(left, risers, high))) {
            return high;
        }
        // Between the bounds, what is left is base + level * slope, less what the risers that bend there take.
        double[] base = left.clone();
        double[] slope = new double[left.length];
        List<Riser> bending = new ArrayList<>(risers);
        for (int step = 0; step < BISECTIONS; step++) {
            double middle = (low + high) / 2;
            double[] rest = leftAt(base, bending, middle);
            addTo(rest, slope, middle);
            if (isWithinBudget(rest)) {
                low = middle;
            } else {
                high = middle;
            }
            straighten(bending, low, high, base, slope);
        }
        return low;
    }

    /** Folds into {@code base} and {@code slope} the risers that are constant or linear between the bounds. */
    private static void straighten(List<Riser> bending, double low, double high, double[] base, double[] slope) {
        bending.removeIf(riser -> {
            Claim claim = riser.claim;
            if (riser.at(low) == riser.at(high)) {
                addTo(base, claim.want, claim.met - riser.at(low));
                return true;
            }
            if (low * riser.rate >= claim.met && high * riser.rate <= riser.ceiling) {
                addTo(base, claim.want, claim.met);
                addTo(slope, claim.want, -riser.rate);
                return true;
            }
            return false;
        });
    }

    private static boolean isWithinBudget(double[] rest) {
        for (double amount : rest) {
            if (amount < 0 || Double.isNaN(amount)) {
                return false;
            }
        }
        return true;
    }

    private static double[] leftAt(double[] before, List<Riser> risers, double level) {
        double[] rest = before.clone();
        for (Riser riser : risers) {
            addTo(rest, riser.claim.want, riser.claim.met - riser.at(level));
        }
        return rest;
    }

    private boolean isStuck(Claim claim) {
        for (int i = 0; i < left.length; i++) {
            if (claim.want[i] > 0 && left[i] <= budget[i] * EPSILON) {
                return true;
            }
        }
        return false;
    }

    private double size(Claim claim) {
        double ofMemory = policy == Policy.FAIR ? memory(claim.want, cluster) : 0;
        return ofMemory > 0 ? ofMemory : dominant(claim.want, cluster);
    }

    private static double memory(double[] want, double[] whole) {
        return whole[ResourceKinds.MEMORY] > 0 ? want[ResourceKinds.MEMORY] / whole[ResourceKinds.MEMORY] : 0;
    }

    private static double dominant(double[] want, double[] whole) {
        double share = 0;
        for (int i = 0; i < want.length; i++) {
            share = whole[i] > 0 ? Math.max(share, want[i] / whole[i]) : share;
        }
        return share;
    }
}
