package dev.heddle.scheduler.preemption;

import dev.heddle.scheduler.placement.PlannedNodes;
import dev.heddle.scheduler.queue.StrictOrder;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the victims that make room for one starved demand, a grant at a time. It goes once through the candidates in
 * order and groups them by node. The first node to collect enough is the one where the least valuable work is lost.
 */
final class VictimSearch {
    /** One planned grant, of a container or a whole gang, and the victims that must stop for it. */
    record Rescue(Claim claim, Demand demand, List<SchedulerNode> nodes, List<Victim> victims) {}

    final Demand demand;

    private final Claim claim;
    private final ProjectedUsage projected;
    private final Entitlements entitlements;
    private final Candidates candidates;
    private final ResourceVector size;
    private final PlannedNodes planned;
    private final Map<SchedulerNode, List<Victim>> gathered = new HashMap<>();
    private final Map<Queue, Integer> nextUnderLimit = new HashMap<>();
    private Set<Queue> reach = Set.of();
    private int nextOpening;
    private int nextCandidate;
    private long steps;

    VictimSearch(
            Claim claim,
            Demand demand,
            ProjectedUsage projected,
            Entitlements entitlements,
            Candidates candidates,
            List<SchedulerNode> alreadyPlanned) {
        this.claim = claim;
        this.demand = demand;
        this.projected = projected;
        this.entitlements = entitlements;
        this.candidates = candidates;
        this.size = demand.shape().size();
        this.planned = new PlannedNodes(demand);
        alreadyPlanned.forEach(planned::tryAdd);
    }

    /**
     * Plans one more grant and adds it to the projected usage. Returns null, with that unchanged, when no more is
     * possible.
     */
    @Nullable
    Rescue next() {
        if (!demand.shape()
                .total()
                .isCoveredBy(claim.leaf().account(claim.pool()).max())) {
            return null;
        }
        projected.charge(demand.app().leafUser(), claim.pool(), demand.shape().total(), 1);
        reach = reach();
        List<Victim> taken = new ArrayList<>();
        List<SchedulerNode> chosen = new ArrayList<>();
        if (!reach.isEmpty() && clearLimits(taken) && placeAll(chosen, taken)) {
            spareNeedless(taken, chosen);
            return new Rescue(claim, demand, chosen, taken);
        }
        chosen.forEach(node -> projected.room(node).add(size, 1));
        taken.forEach(projected::putBack);
        projected.charge(demand.app().leafUser(), claim.pool(), demand.shape().total(), -1);
        return null;
    }

    /**
     * Plans a grant on the nodes that the last plan reserved for it, whose room needs no more victims. Returns null, with
     * the projected usage unchanged, if a maximum still stands in its way.
     */
    @Nullable
    Rescue keep(List<SchedulerNode> nodes) {
        projected.charge(demand.app().leafUser(), claim.pool(), demand.shape().total(), 1);
        if (isWithinLimits() && nodes.stream().allMatch(node -> node.isAvailable() && planned.tryAdd(node))) {
            nodes.forEach(node -> projected.room(node).add(size, -1));
            return new Rescue(claim, demand, nodes, List.of());
        }
        projected.charge(demand.app().leafUser(), claim.pool(), demand.shape().total(), -1);
        return null;
    }

    /** The work done since it was last asked. */
    long takeSteps() {
        long done = steps + 1;
        steps = 0;
        return done;
    }

    /** The queues whose other children, or for a leaf whose other users, may lose containers. */
    private Set<Queue> reach() {
        if (!claim.isOfUser()) {
            return entitlements.reach(claim, size.resources());
        }
        return entitlements.users().mayHave(claim, size.resources(), candidates.mostLeft(claim))
                ? Set.of(claim.leaf())
                : Set.of();
    }

    /** A user's claim is against the users of one leaf, so it leaves the reservations of other queues alone. */
    private boolean admits(SchedulerNode node) {
        return planned.admits(node)
                && !(claim.isOfUser()
                        && node.reservations().stream()
                                .anyMatch(each ->
                                        each.isOrdinary() && !each.leaf().equals(claim.leaf())));
    }

    /** Makes room under the maximum of each ancestor, from the queues that share it. */
    private boolean clearLimits(List<Victim> taken) {
        for (Queue queue = claim.leaf(); queue != null; queue = queue.parent()) {
            while (overLimit(queue) != 0) {
                int index = nextUnderLimit.merge(queue, 1, Integer::sum) - 1;
                if ((queue.isLeaf() && !claim.isOfUser())
                        || index >= candidates.of(claim).size()) {
                    return false;
                }
                steps++;
                Victim victim = candidates.of(claim).get(index);
                if (StrictOrder.contains(queue, victim.leaf())) {
                    tryTake(victim, overLimit(queue), taken);
                }
            }
        }
        return true;
    }

    private boolean placeAll(List<SchedulerNode> chosen, List<Victim> taken) {
        while (chosen.size() < demand.shape().key().members()) {
            SchedulerNode node = withRoom();
            node = node != null ? node : makeRoom(taken);
            if (node == null || !planned.tryAdd(node)) {
                return false;
            }
            projected.room(node).add(size, -1);
            chosen.add(node);
        }
        return true;
    }

    private @Nullable SchedulerNode withRoom() {
        for (; nextOpening < projected.openings.size(); nextOpening++) {
            steps++;
            SchedulerNode node = projected.openings.get(nextOpening);
            if (size.isCoveredBy(projected.room(node)) && admits(node)) {
                return node;
            }
        }
        return null;
    }

    private @Nullable SchedulerNode makeRoom(List<Victim> taken) {
        for (List<Victim> all = candidates.of(claim); nextCandidate < all.size(); nextCandidate++) {
            steps++;
            Victim victim = all.get(nextCandidate);
            if (!isWithinReach(victim, 0)) {
                continue;
            }
            for (SchedulerNode node : victim.nodes()) {
                if (size.fitsIn(node.size()) && admits(node)) {
                    List<Victim> there = gathered.computeIfAbsent(node, unused -> new ArrayList<>());
                    there.add(victim);
                    if (clear(node, there, taken)) {
                        return node;
                    }
                }
            }
        }
        return null;
    }

    /**
     * Tries the newest victims first, then the oldest: the newest may use up what their queue can spare, where one
     * older and larger victim would have been enough.
     */
    private boolean clear(SchedulerNode node, List<Victim> there, List<Victim> taken) {
        if (clearInOrder(node, there, taken)) {
            return true;
        }
        List<Victim> oldestFirst = new ArrayList<>(there);
        Collections.reverse(oldestFirst);
        return there.size() > 1 && clearInOrder(node, oldestFirst, taken);
    }

    private boolean clearInOrder(SchedulerNode node, List<Victim> victims, List<Victim> taken) {
        List<Victim> here = new ArrayList<>();
        ResourceVector room = projected.room(node);
        for (int i = 0; i < victims.size() && !size.isCoveredBy(room); i++) {
            tryTake(victims.get(i), size.lackingIn(room), here);
        }
        if (!size.isCoveredBy(room)) {
            here.forEach(projected::putBack);
            return false;
        }
        taken.addAll(here);
        return true;
    }

    private void tryTake(Victim victim, long contested, List<Victim> taken) {
        steps += victim.freed().size();
        if ((victim.resources(claim.pool()) & contested) != 0 && isWithinReach(victim, contested)) {
            projected.take(victim);
            if (claim.isOfUser() || entitlements.keepsItsDue(victim, claim, contested)) {
                taken.add(victim);
            } else {
                projected.putBack(victim);
            }
        }
    }

    private boolean isWithinReach(Victim victim, long contested) {
        for (Allocation allocation : victim.stopped()) {
            if (!projected.isGoing(allocation)) {
                return reach.contains(StrictOrder.commonAncestor(claim.leaf(), victim.leaf()))
                        && (!claim.isOfUser() || entitlements.users().canSpare(victim, claim, demand, contested));
            }
        }
        return false;
    }

    /** A later victim may have freed so much that an earlier one can stay. The most valued are tried first. */
    private void spareNeedless(List<Victim> taken, List<SchedulerNode> chosen) {
        Set<SchedulerNode> used = new HashSet<>(chosen);
        for (int i = taken.size() - 1; i >= 0; i--) {
            Victim victim = taken.get(i);
            projected.putBack(victim);
            if (isWithinLimits()
                    && victim.nodes().stream().filter(used::contains).noneMatch(this::isOverbooked)) {
                taken.remove(i);
            } else {
                projected.take(victim);
            }
        }
    }

    private boolean isOverbooked(SchedulerNode node) {
        return (projected.room(node).overdrawn() & size.resources()) != 0;
    }

    private long overLimit(Queue queue) {
        return projected.overLimit(queue.account(claim.pool()), size.resources());
    }

    private boolean isWithinLimits() {
        for (Queue queue = claim.leaf(); queue != null; queue = queue.parent()) {
            if (overLimit(queue) != 0) {
                return false;
            }
        }
        return true;
    }
}
