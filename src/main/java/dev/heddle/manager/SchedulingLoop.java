package dev.heddle.manager;

import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.app.AppDriver;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.runtime.DeadlineTimer;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.state.Allocation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/** Runs scheduling passes, and applies their grants and preemptions to the applications. */
final class SchedulingLoop implements Scheduler.Listener {
    /** A large job is placed in slices of this many, with other requests served in between. */
    static final int GRANTS_PER_SLICE = 1000;

    private static final long NO_PASS = Long.MIN_VALUE;

    private final Dispatcher dispatcher;
    private final Journal journal;
    private final NodeRegistry nodes;
    private final AppRegistry apps;
    private final ManagerListener listener;
    private final Scheduler scheduler;
    private final DeadlineTimer wakeUp;
    /** Applying a decision may call the scheduler, so decisions wait until the pass is over. */
    private final List<Runnable> decisions = new ArrayList<>();

    private boolean mayHaveFreedRoom;
    private boolean paused;
    private boolean suspended;

    /** The scheduler's clock stands still during a pass, so that its grants have one time. */
    private long passAtMs = NO_PASS;

    SchedulingLoop(
            Dispatcher dispatcher, Journal journal, NodeRegistry nodes, AppRegistry apps, ManagerListener listener) {
        this.dispatcher = dispatcher;
        this.journal = journal;
        this.nodes = nodes;
        this.apps = apps;
        this.listener = listener;
        this.scheduler =
                new Scheduler(SchedulerConfig.DEFAULT, () -> passAtMs == NO_PASS ? dispatcher.nowMs() : passAtMs, this);
        this.wakeUp = new DeadlineTimer(dispatcher);
    }

    Scheduler scheduler() {
        return scheduler;
    }

    /** Runs one pass, which is cheap if nothing has changed. Must not be called from an event handler. */
    void run() {
        dispatcher.drain();
        paused = journal.backPressure().pausesGrants();
        if (paused || suspended) {
            return;
        }
        mayHaveFreedRoom = false;
        passAtMs = dispatcher.nowMs();
        boolean more = scheduler.schedule(GRANTS_PER_SLICE);
        passAtMs = NO_PASS;
        decisions.forEach(Runnable::run);
        decisions.clear();
        dispatcher.drain();
        long wakeAtMs = more || mayHaveFreedRoom ? dispatcher.nowMs() : scheduler.nextWakeMs();
        if (wakeAtMs < wakeUp.atMs()) {
            wakeUp.setIn(wakeAtMs - dispatcher.nowMs(), this::run);
        }
    }

    /** Schedules nothing while the action runs. */
    void suspendDuring(Runnable action) {
        suspended = true;
        action.run();
        suspended = false;
    }

    void commitBegan() {
        if (paused) {
            wakeUp.setIn(0, this::run);
        }
    }

    @Override
    public void granted(List<Allocation> allocations) {
        RMApp app = apps.get(allocations.get(0).app());
        decisions.add(() -> app.granted(allocations));
    }

    @Override
    public void warn(Allocation allocation, long deadlineMs) {
        listener.warnedOfPreemption();
        decide(
                allocation,
                (driver, container) ->
                        driver.warned(container, dispatcher.clock().toWallTime(deadlineMs)));
    }

    @Override
    public void spare(Allocation allocation) {
        decide(allocation, (driver, container) -> driver.spared(container));
    }

    @Override
    public void preempt(Allocation allocation, String why) {
        listener.preempted();
        mayHaveFreedRoom = true;
        decide(allocation, (driver, container) -> driver.preempt(container, why));
    }

    private void decide(Allocation allocation, BiConsumer<AppDriver, RMContainer> decision) {
        AppDriver driver = apps.get(allocation.app()).driver();
        decisions.add(() -> nodes.get(allocation.node()).containers().stream()
                .filter(container -> container.allocation().equals(allocation))
                .forEach(container -> decision.accept(driver, container)));
    }
}
