package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerApp;
import java.util.Collection;

/** Adds, admits, moves and removes applications, and requeues all of them when the queue file changes. */
record AppMembership(SchedulerCore core) {

    void add(AppId id, String user, String path, int priority, boolean admitted) {
        if (core.apps.containsKey(id)) {
            throw new IllegalStateException("the scheduler has " + id + " already");
        }
        SchedulerApp app = new SchedulerApp(id, core.queues.obtain(path).obtainUser(user), priority, admitted);
        core.apps.put(id, app);
        join(app);
    }

    void remove(SchedulerApp app) {
        core.demands.cancelAll(app);
        leave(app);
        core.apps.remove(app.id());
        tidyUp(app.leafUser());
    }

    void setPriority(SchedulerApp app, int priority) {
        core.admission.reprioritize(app, priority);
        core.order.requeue(app);
    }

    void move(SchedulerApp app, String path) {
        LeafUser before = app.leafUser();
        leave(app);
        app.moveTo(core.queues.obtain(path));
        join(app);
        core.demands.reshape(app);
        tidyUp(before);
    }

    void admitAllThatMayRun() {
        for (SchedulerApp app = core.admission.next(); app != null; app = core.admission.next()) {
            admit(app);
        }
    }

    void admit(SchedulerApp app) {
        if (!app.admitted()) {
            core.admission.admit(app);
            core.accounting.countWanted(app, 1);
            core.order.requeue(app);
        }
    }

    /** Takes every application out of the run queues under the old settings, and puts it back under the new. */
    void reconfigure(SchedulerConfig config) {
        Collection<SchedulerApp> all = core.apps.values();
        core.queues.all().forEach(Queue::uncapAll);
        all.forEach(core.order::withdraw);
        all.forEach(core.admission::leave);
        core.config = config;
        core.queues.apply(config);
        for (SchedulerApp app : all) {
            core.admission.enter(app);
            core.demands.reshape(app);
            core.order.requeue(app);
        }
    }

    private void join(SchedulerApp app) {

        core.accounting.countApp(app, 1);
        core.accounting.excuseExcess(app.queue());
        core.admission.enter(app);
        core.order.requeue(app);
    }

    private void leave(SchedulerApp app) {
        for (Demand demand : app.demands().values()) {
            core.reserved.dropAll(demand.reservations());
        }

        core.admission.leave(app);
        core.accounting.countApp(app, -1);
        core.order.withdraw(app);
    }

    private void tidyUp(LeafUser leafUser) {
        if (leafUser.apps().isEmpty()) {
            leafUser.queue().removeUser(leafUser);
            core.queues.prune(leafUser.queue());
        }
    }
}
