package dev.heddle.scheduler.state;

import dev.heddle.api.Resources;
import dev.heddle.scheduler.resource.ResourceVector;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Updates what nodes, applications, users and queues use and want. It does not touch the run queues, so callers then
 * tell {@link SchedulingOrder}.
 */
public final class Accounting {
    /** The users who hold or want less than before, until {@link #drainEased}. */
    private final Set<LeafUser> eased = new LinkedHashSet<>();

    private final NodeTracker nodes;
    private final LargestHolders holders = new LargestHolders();
    private final EndTimes endTimes = new EndTimes();

    public Accounting(NodeTracker nodes) {
        this.nodes = nodes;
    }

    public LargestHolders holders() {
        return holders;
    }

    public EndTimes endTimes() {
        return endTimes;
    }

    /** Takes the room on the node, so that the next member of a gang sees it gone. */
    public void occupyNode(Allocation allocation) {
        occupy(allocation, 1);
        if (allocation.preference != null) {
            allocation.preference.owner.count(allocation.preference, 1);
        }
    }

    /** Undoes {@link #occupyNode} for an allocation that was not committed. */
    public void vacateNode(Allocation allocation) {
        occupy(allocation, -1);
        if (allocation.preference != null) {
            allocation.preference.owner.count(allocation.preference, -1);
        }
    }

    /** Charges an allocation that already occupies its node to the application and its queues. */
    public void commit(Allocation allocation) {
        SchedulerApp app = allocation.demand.app;
        app.allocations.append(allocation.inApp);
        allocation.host.allocations.append(allocation.onHost);
        endTimes.add(allocation);
        app.used.add(allocation.size, 1);
        holders.changed(app);
        charge(allocation, 1);
    }

    public void release(Allocation allocation) {
        SchedulerApp app = allocation.demand.app;
        if (!allocation.inApp.isLinked()) {
            throw new IllegalStateException(allocation + " has been released already");
        }
        app.allocations.unlink(allocation.inApp);
        allocation.host.allocations.unlink(allocation.onHost);
        endTimes.remove(allocation);
        occupy(allocation, -1);
        app.used.add(allocation.size, -1);
        holders.changed(app);
        charge(allocation, -1);
    }

    /** Changes what a committed allocation holds, whatever the limits. */
    public void resize(Allocation allocation, Resources resources, ResourceVector size) {
        SchedulerApp app = allocation.demand.app;
        Allocation before = allocation.resize(resources, size);
        ResourceVector change = size.minus(before.size);
        nodes.use(allocation.host, change, 1);
        app.used.add(change, 1);
        holders.changed(app);
        // In this order, no queue seems for a moment to hold less than it does.
        charge(allocation, 1);
        charge(before, -1);
    }

    public void setRunLimit(Allocation allocation, long runLimitMs) {
        endTimes.remove(allocation);
        allocation.setRunLimit(runLimitMs);
        endTimes.add(allocation);
    }

    public void setOutstanding(Demand demand, int outstanding) {
        int change = outstanding - demand.outstanding;
        demand.outstanding = outstanding;
        demand.app.queue.forgetFigures();
        demand.app.pending.add(demand.request.resources(), change);
        addPending(demand.app.queue, demand.request.resources(), change);
        addWanted(demand, change);
    }

    /** Adds everything that an application uses and wants to its queues, or with -1 subtracts it. */
    public void countApp(SchedulerApp app, int sign) {
        if (sign > 0) {
            app.leafUser.apps.add(app);
        } else {
            app.leafUser.apps.remove(app);
        }
        app.queue.forgetFigures();
        app.allocations.forEach(allocation -> charge(allocation, sign));
        countWanted(app, sign);
        for (Demand demand : app.demands.values()) {
            addPending(app.queue, demand.request.resources(), sign * demand.outstanding);
        }
        for (Queue queue = app.queue; queue != null; queue = queue.parent) {
            queue.apps += sign;
        }
    }

    /**
     * Adds its asks to what its user and queues want, or with -1 subtracts them. Asks count only once it is admitted.
     */
    public void countWanted(SchedulerApp app, int sign) {
        app.demands.values().forEach(demand -> addWanted(demand, sign * demand.outstanding));
    }

    /** Marks the queues that are now over their limits through a recovery or a move, which no limit can refuse. */
    public void excuseExcess(Queue leaf) {
        for (Queue queue = leaf; queue != null; queue = queue.parent) {
            queue.shared.excuseExcess();
            queue.exclusive.values().forEach(QueueAccount::excuseExcess);
        }
    }

    /** Hands over, and forgets, the users who hold or want less than before in a leaf that has capped users. */
    public void drainEased(Consumer<LeafUser> action) {
        eased.forEach(action);
        eased.clear();
    }

    /**
     * Counts one planned grant against the limits on users and masters, or with -1 takes it out again. A preemption
     * plan does this for a moment, so that each of its grants is checked with the earlier ones counted.
     */
    public static void countPlanned(Demand demand, int sign) {
        Shape shape = demand.shape;
        PoolUsage ofUser = demand.app.leafUser.usage(shape.key.pool());
        ofUser.used.add(shape.total, sign);
        ofUser.containers += sign * shape.key.members();
        if (shape.key.master()) {
            ofUser.addMasters(shape, sign);
            demand.app
                    .queue
                    .lineage()
                    .forEach(queue -> queue.account(shape.key.pool()).usage.addMasters(shape, sign));
        }
    }

    private void occupy(Allocation allocation, int sign) {
        nodes.use(allocation.host, allocation.size, sign);
        allocation.demand.count(allocation.host, sign);
        if (allocation.preference != null) {
            allocation.preference.running += sign;
        }
    }

    /** Adds a container to the usage of its user and its queues, in its node's pool, or with -1 subtracts it. */
    public void charge(Allocation allocation, int sign) {
        SchedulerApp app = allocation.demand.app;
        NodePool pool = allocation.host.pool();
        boolean wasBusy = app.leafUser.usage(pool).isBusy();
        app.leafUser.usage(pool).add(allocation, sign);
        app.leafUser.turns.charge(allocation.size, sign);
        changed(app.leafUser, pool, wasBusy, sign);
        for (Queue queue = app.queue; queue != null; queue = queue.parent) {
            QueueAccount account = queue.account(pool);
            account.usage.add(allocation, sign);
            if (sign < 0) {
                queue.capped = ShapeSet.EMPTY;
                account.overdrawn = account.overdrawn && !account.usage.used.fitsIn(account.limit);
            }
        }
    }

    private void addWanted(Demand demand, int change) {
        SchedulerApp app = demand.app;
        if (app.admitted) {
            NodePool pool = demand.shape.key.pool();
            PoolUsage usage = app.leafUser.usage(pool);
            boolean wasBusy = usage.isBusy();
            usage.want(change);
            changed(app.leafUser, pool, wasBusy, usage.isBusy() ? 0 : change);
            for (Queue queue = app.queue; queue != null; queue = queue.parent) {
                queue.account(pool).usage.want(change);
                queue.wantedExclusive += pool.isShared() ? 0 : change;
            }
        }
    }

    private void changed(LeafUser leafUser, NodePool pool, boolean wasBusy, int direction) {
        leafUser.queue.forgetFigures();
        if (leafUser.usage(pool).isBusy() != wasBusy) {
            QueueAccount account = leafUser.queue.account(pool);
            account.busyUsers += wasBusy ? -1 : 1;
            account.busyWeight += wasBusy ? -leafUser.weightInParts() : leafUser.weightInParts();
        }
        if (direction < 0 && leafUser.queue.hasCappedUsers()) {
            eased.add(leafUser);
        }
    }

    private static void addPending(Queue leaf, Resources each, int count) {
        for (Queue queue = leaf; queue != null; queue = queue.parent) {
            queue.pending.add(each, count);
        }
    }
}
