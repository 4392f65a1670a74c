package dev.heddle.manager.job;

import dev.heddle.api.AppId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.api.Task;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.ChangeSetBuilder;
import dev.heddle.manager.journal.FrequentRow;
import dev.heddle.manager.state.FailureHistory;
import dev.heddle.manager.state.TaskRecord;
import org.jspecify.annotations.Nullable;

/** A task that has been given a container at least once. */
final class JobTask extends FrequentRow {
    private final AppId app;
    private final int group;
    private Task task;
    private @Nullable RMContainer container;
    private FailureHistory history = FailureHistory.NONE;

    /** How many {@link FailureStreak}s have it. */
    int streaks;

    JobTask(AppId app, int group, Task task) {
        this.app = app;
        this.group = group;
        this.task = task;
    }

    static Task untried(String name, int index) {
        return new Task(name, index, Task.State.PENDING, 0, 0, null, null, null, null);
    }

    static String describe(Task task) {
        return task.name() + "[" + task.index() + "]";
    }

    void beginTry(RMContainer container) {
        this.container = container;
        int tries = container.task().number();
        NodeId node = container.node().id();
        task = new Task(
                task.name(), task.index(), task.state(), tries, task.failures(), container.id(), node, null, null);
    }

    void endTry(ContainerExit exit) {
        container = null;
        set(task.state(), task.failures(), exit.code(), exit.reason());
    }

    void set(Task.State state, int failures) {
        set(state, failures, task.exitCode(), task.exitReason());
    }

    private void set(Task.State to, int failures, @Nullable Integer code, @Nullable ExitReason why) {
        Task old = task;
        task = new Task(old.name(), old.index(), to, old.tries(), failures, old.containerId(), old.nodeId(), code, why);
    }

    FailureHistory history() {
        return history;
    }

    void remember(FailureHistory changed) {
        history = changed;
    }

    /** Only a task that may run again needs its history. */
    TaskRecord record() {
        boolean needed = task.state() == Task.State.PENDING
                || task.state() == Task.State.RUNNING
                || (task.state() == Task.State.FAILED && streaks > 0);
        return new TaskRecord(app, group, task, needed ? history : FailureHistory.NONE);
    }

    Task view() {
        return task;
    }

    /** Null between tries. */
    @Nullable
    RMContainer container() {
        return container;
    }

    @Override
    protected void write(ChangeSetBuilder out) {
        out.tasks.add(record());
    }
}
