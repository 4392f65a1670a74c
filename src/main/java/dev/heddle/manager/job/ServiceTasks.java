package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.KILLED;
import static dev.heddle.api.Task.State.PENDING;

import dev.heddle.api.ExitReason;
import dev.heddle.api.Reason;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.state.FailureHistory;
import java.util.BitSet;
import java.util.Objects;
import java.util.stream.Stream;

/** Resizes a service and starts its tasks again. A task beyond the count is counted only while it is being stopped. */
record ServiceTasks(GroupTasks tasks, TaskRetries retries, Runnable askAgain) {
    void resize(int before) {
        boolean grows = tasks.spec().count() > before;
        BitSet changed = new BitSet();
        changed.set(
                Math.min(before, tasks.spec().count()),
                Math.max(before, tasks.spec().count()));
        tasks.ask.removeAll(changed);
        tasks.launches.setCount(tasks.spec().count());
        changed.stream().forEach(grows ? this::addTask : this::removeTask);
        askAgain.run();
    }

    private void addTask(int index) {
        JobTask task = tasks.tried.get(index);
        if (task == null) {
            tasks.counter.add(PENDING, 1);
            tasks.ask.add(index, Avoidance.NONE);
        } else if (task.container() == null) {
            tasks.counter.add(KILLED, 1);
            task.remember(FailureHistory.NONE);
            tasks.move(task, PENDING, 0);
        }
    }

    private void removeTask(int index) {
        JobTask task = tasks.tried.get(index);
        RMContainer container = task == null ? null : task.container();
        if (task == null) {
            tasks.counter.add(PENDING, -1);
        } else if (container != null) {
            container.stop(
                    ExitReason.KILLED,
                    "its service was reduced to a count of " + tasks.spec().count());
        } else {
            tasks.restarts.cancel(index);
            retire(task);
        }
    }

    private void retire(JobTask task) {
        tasks.move(task, KILLED, 0);
        tasks.counter.add(KILLED, -1);
    }

    /** Stops those of these tasks that run, and ends the pause of those that wait. */
    void restartNow(BitSet indexes, String why) {
        for (JobTask task : indexes.stream()
                .mapToObj(tasks.tried::get)
                .filter(Objects::nonNull)
                .toList()) {
            RMContainer container = task.container();
            if (container != null) {
                container.stop(ExitReason.KILLED, why);
            } else if (tasks.restarts.cancel(task.view().index())) {
                restart(task);
            }
        }
    }

    void restart(JobTask task) {
        tasks.ask.add(task.view().index(), tasks.avoidanceOf(task, false));
        askAgain.run();
    }

    void tryEnded(JobTask task, RMContainer container, ContainerExit exit) {
        int failures = tasks.restarts.judge(task, container, exit);
        if (task.view().index() >= tasks.spec().count()) {
            retire(task);
        } else if (retries.mayOverlap(container, exit) || retries.hasLostTooManyNodes(task)) {
            tasks.move(task, FAILED, failures);
            retries.settle(task);
        } else {
            tasks.move(task, PENDING, failures);
            tasks.restarts.explain(task.view().index(), exit);
        }
    }

    Stream<Reason> why() {
        return tasks.spec().service() ? tasks.restarts.why(tasks.spec(), tasks.tried.values()) : Stream.empty();
    }
}
