package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.scheduler.config.SchedulerConfig;
import java.util.Collection;

/** Where each application belongs: it comes, is admitted, moves, lives through a new queue file, and goes. */
final class Residency {
    private final Engine engine;

    Residency(Engine engine) {
        this.engine = engine;
    }

    void add(AppId id, String user, String path, int priority, boolean admitted) {
        if (engine.apps.containsKey(id)) {
            throw new IllegalStateException("the scheduler has " + id + " already");
        }
        SchedulerApp app = new SchedulerApp(id, tenant(engine.queues.obtain(path), user), priority);
        app.admitted = admitted;
        engine.apps.put(id, app);
        join(app);
    }

    void remove(SchedulerApp app) {
        engine.demands.cancelAll(app);
        leave(app);
        engine.apps.remove(app.id);
        tidyUp(app.tenant);
    }

    void setPriority(SchedulerApp app, int priority) {
        engine.admission.leave(app);
        app.priority = priority;
        app.queue.forgetClaim();
        engine.admission.enter(app);
        engine.ranking.requeue(app);
    }

    void move(SchedulerApp app, String path) {
        Tenant before = app.tenant;
        leave(app);
        app.queue = engine.queues.obtain(path);
        app.tenant = tenant(app.queue, app.user);
        join(app);
        engine.demands.reshape(app);
        tidyUp(before);
    }

    void admitAllThatMayRun() {
        for (SchedulerApp app = engine.admission.next(); app != null; app = engine.admission.next()) {
            admit(app);
        }
    }

    void admit(SchedulerApp app) {
        if (!app.admitted) {
            engine.admission.leave(app);
            app.admitted = true;
            engine.admission.enter(app);
            engine.books.countWishes(app, 1);
            engine.ranking.requeue(app);
        }
    }

    /** Every application leaves its lines under the old settings and enters them again under the new. */
    void reconfigure(SchedulerConfig config) {
        Collection<SchedulerApp> all = engine.apps.values();
        engine.caps.uncapAll(engine.queues.all());
        all.forEach(engine.ranking::withdraw);
        all.forEach(engine.admission::leave);
        engine.config = config;
        engine.queues.apply(config);
        for (SchedulerApp app : all) {
            engine.admission.enter(app);
            engine.demands.reshape(app);
            engine.ranking.requeue(app);
        }
    }

    private void join(SchedulerApp app) {
        app.tenant.apps.add(app);
        engine.books.enrol(app, 1);
        engine.books.excuseExcess(app.queue);
        engine.admission.enter(app);
        engine.ranking.requeue(app);
    }

    private void leave(SchedulerApp app) {
        app.demands.values().forEach(demand -> engine.holds.dropAll(demand.holds));
        app.tenant.apps.remove(app);
        engine.admission.leave(app);
        engine.books.enrol(app, -1);
        engine.ranking.withdraw(app);
    }

    private void tidyUp(Tenant tenant) {
        if (tenant.apps.isEmpty()) {
            tenant.queue.tenants.remove(tenant.user);
            tenant.queue.cappedTenants.remove(tenant);
            engine.queues.prune(tenant.queue);
        }
    }

    private static Tenant tenant(Queue leaf, String user) {
        return leaf.tenants.computeIfAbsent(user, unused -> new Tenant(leaf, user));
    }
}
