package dev.heddle.scheduler;

import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.PoolUsage;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.QueueAccount;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.Shape;
import dev.heddle.scheduler.state.ShapeSet;
import dev.heddle.scheduler.state.StateFields;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The part of the {@link InvariantChecker} that covers pools, masters, users, admission and capped shapes. */
final class LimitInvariants {
    private record Owner(Object holder, NodePool pool) {}

    private final SchedulerCore core;
    private final Map<Owner, PoolUsage> usages = new HashMap<>();
    /** By queue, and by the name of the user. */
    private final Map<Object, Integer> running = new HashMap<>();

    private final List<String> faults = new ArrayList<>();

    private LimitInvariants(SchedulerCore core) {
        this.core = core;
    }

    static List<String> of(SchedulerCore core) {
        LimitInvariants audit = new LimitInvariants(core);
        core.apps.values().forEach(audit::addUp);
        core.queues.all().forEach(audit::checkQueue);
        return audit.faults;
    }

    private void addUp(SchedulerApp app) {
        for (Object holder :
                Stream.concat(Stream.of(app.leafUser()), app.queue().lineage()).toList()) {
            app.allocations().forEach(each -> usage(holder, each.host().pool()).add(each, 1));
            for (Demand demand : app.demands().values()) {
                usage(holder, demand.shape().key().pool()).want(app.admitted() ? demand.outstanding() : 0);
            }
        }
        if (app.admitted()) {
            Stream.concat(Stream.of(app.user()), app.queue().lineage())
                    .forEach(each -> running.merge(each, 1, Integer::sum));
        } else {
            require(app.allocations().isEmpty(), app.id(), "holds containers but is not admitted");
            require(
                    app.dormant()
                            ? app.waitingDemands().isEmpty()
                            : !core.limits.admissionLimits(app).isEmpty(),
                    app.id(),
                    "is not admitted, though no limit holds it back");
        }
        boolean listed = app.queue().equals(core.queues.find(app.queue().path()))
                && app.leafUser().equals(app.queue().users().get(app.user()))
                && app.leafUser().apps().contains(app);
        require(listed, app.id(), "is not listed in " + app.queue().path());
    }

    private void checkQueue(Queue queue) {
        require(
                queue.gate().running() == running.getOrDefault(queue, 0),
                queue.path(),
                "miscounts its running applications");
        require(queue.origin() == Queue.Origin.FILE || queue.apps() > 0, queue.path(), "is idle and not in the file");
        for (NodePool pool : core.queues.pools()) {
            QueueAccount account = queue.account(pool);
            compare(queue.path(), account.usage(), usage(queue, pool));
            require(
                    StateFields.overdrawn(account) || account.usage().used().fitsIn(account.limit()),
                    queue.path(),
                    "is over its maximum");
            long busy = queue.users().values().stream()
                    .filter(leafUser -> usage(leafUser, pool).isBusy())
                    .count();
            require(account.busyUsers() == busy, queue.path(), "miscounts its busy users");
            long weight = queue.users().values().stream()
                    .filter(leafUser -> usage(leafUser, pool).isBusy())
                    .mapToLong(leafUser -> Math.round(1000 * queue.rules().weightOf(leafUser.user())))
                    .sum();
            require(account.busyWeight() == weight, queue.path(), "miscounts the weight of its busy users");
        }
        StateFields.capped(queue)
                .forEach(index -> require(
                        core.limits.refuses(queue, core.shapes.get(index)), queue.path(), "sets aside what it allows"));
        queue.users().values().forEach(this::checkUser);
    }

    private void checkUser(LeafUser leafUser) {
        Queue leaf = leafUser.queue();
        String name = leafUser.user() + " in " + leaf.path();
        for (NodePool pool : core.queues.pools()) {
            compare(name, leafUser.usage(pool), usage(leafUser, pool));
        }
        require(!leafUser.apps().isEmpty(), name, "has no applications");
        require(
                core.admission.running(leafUser.user()) == running.getOrDefault(leafUser.user(), 0),
                name,
                "has running applications miscounted");
        StateFields.capped(leafUser).forEach(index -> {
            Shape shape = core.shapes.get(index);
            long busyWeight = leaf.account(shape.key().pool()).busyWeight();
            require(core.limits.refuses(leafUser, shape, busyWeight), name, "has set aside what the user limit allows");
        });
        ShapeSet offered = leafUser.apps().stream()
                .map(app -> app.ticket().wanted())
                .reduce(StateFields.capped(leafUser), ShapeSet::union);
        ResourceVector held = new ResourceVector();
        leafUser.apps().forEach(app -> held.add(app.used(), 1));
        require(
                core.kinds
                        .resources(held)
                        .equals(core.kinds.resources(leafUser.turns().held())),
                name,
                "is ranked by what it does not hold");
        require(
                !leaf.rules().byUser()
                        || leafUser.wanted()
                                .minus(StateFields.capped(leafUser))
                                .minus(leaf.wanted())
                                .isEmpty(),
                name,
                "has no turn for what is wanted");
        require(
                leaf.userLimit() == null || leaf.rules().byUser() || offered.sameAs(leafUser.wanted()),
                name,
                "is not queued for what is wanted");
    }

    private void compare(String owner, PoolUsage recorded, PoolUsage actual) {
        if (!figures(recorded).equals(figures(actual))) {
            faults.add(owner + ": the use of a pool is recorded as " + figures(recorded) + " but adds up to "
                    + figures(actual));
        }
    }

    private List<Object> figures(PoolUsage usage) {
        ResourceKinds kinds = core.kinds;
        return List.of(
                kinds.resources(usage.used()),
                kinds.resources(usage.usedByMasters()),
                usage.containers(),
                usage.masters(),
                usage.wanted());
    }

    private PoolUsage usage(Object holder, NodePool pool) {
        return usages.computeIfAbsent(new Owner(holder, pool), unused -> new PoolUsage());
    }

    private void require(boolean sound, Object owner, String fault) {
        if (!sound) {
            faults.add(owner + " " + fault);
        }
    }
}
