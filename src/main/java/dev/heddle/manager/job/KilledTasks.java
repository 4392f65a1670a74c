package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.KILLED;
import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.SKIPPED;

import dev.heddle.api.ExitReason;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.state.Controls;
import java.util.BitSet;
import java.util.List;

/** The tasks of a group that a user has killed one by one. The application's controls store them. */
final class KilledTasks {
    private final RMApp app;
    private final GroupTasks tasks;
    private final GroupDependencies dependencies;

    /** The tasks that were killed before their first try, and those that were killed while they ran. */
    private BitSet cancelled;

    private BitSet stopped;

    KilledTasks(RMApp app, GroupTasks tasks, GroupDependencies dependencies) {
        this.app = app;
        this.tasks = tasks;
        this.dependencies = dependencies;
        this.cancelled = app.controls().of(tasks.spec().name()).cancelledSet();
        this.stopped = app.controls().of(tasks.spec().name()).stoppedSet();
        tasks.counter.move(PENDING, KILLED, cancelled.cardinality());
        tasks.ask.removeAll(cancelled);
    }

    /** Not to be changed. */
    BitSet cancelled() {
        return cancelled;
    }

    boolean wasStopped(int index) {
        return stopped.get(index);
    }

    /** The application's controls as they will be once these tasks are killed. Changes nothing. */
    Controls controlsAfterKilling(BitSet indexes) {
        BitSet untried = (BitSet) indexes.clone();
        if (tasks.counter.of(SKIPPED) > 0 && !dependencies.isStranded()) {
            // They would be pending again if the failure that they were skipped for were excused.
            untried.and(tasks.spec().indexSet());
        } else {
            BitSet notPending = (BitSet) indexes.clone();
            tasks.ask.removeFrom(notPending);
            notPending.andNot(dependencies.twins.waiting);
            untried.andNot(notPending);
        }
        BitSet running = (BitSet) stopped.clone();
        tasks.tried.forEach((index, task) -> {
            untried.clear(index);
            if (indexes.get(index) && task.container() != null) {
                running.set(index);
            }
        });
        untried.or(cancelled);
        return app.controls().withKilled(tasks.spec().name(), untried, running);
    }

    /** The controls must be those from {@link #controlsAfterKilling}. A running task ends when its node confirms. */
    void kill(BitSet indexes, String why) {
        int cancelledBefore = cancelled.cardinality();
        cancelled = app.controls().of(tasks.spec().name()).cancelledSet();
        stopped = app.controls().of(tasks.spec().name()).stoppedSet();
        tasks.counter.move(
                tasks.counter.of(SKIPPED) > 0 ? SKIPPED : PENDING, KILLED, cancelled.cardinality() - cancelledBefore);
        tasks.ask.removeAll(indexes);
        indexes.stream().forEach(dependencies.twins::stopWaiting);
        for (JobTask task : List.copyOf(tasks.tried.values())) {
            RMContainer container = task.container();
            if (indexes.get(task.view().index()) && container != null) {
                container.stop(ExitReason.KILLED, why);
            } else if (indexes.get(task.view().index())) {
                tasks.move(task, KILLED, task.view().failures());
            }
        }
    }
}
