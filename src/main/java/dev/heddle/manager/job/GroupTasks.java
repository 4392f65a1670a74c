package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.KILLED;
import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.RUNNING;
import static dev.heddle.api.Task.State.SKIPPED;

import dev.heddle.api.Capabilities;
import dev.heddle.api.Launch;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.scheduler.state.ResourceRequest;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * The tasks of one group and their states, which the group's other parts share. An untried task takes one bit of memory
 * and a finished one none, except in a gang, which is retried as a whole, and in a service, which may grow again.
 */
final class GroupTasks {
    /** By index in a gang. A hash map is faster, and other groups need no order. */
    final Map<Integer, JobTask> tried;

    final TaskCounter counter;
    final GroupAsk ask;
    final TaskLaunches launches;
    final ServiceRestarts restarts;
    final int place;

    private final RMContext context;
    private final RMApp app;
    private TaskSpec spec;

    /**
     * @param onRecheck as for {@link GroupAsk}
     * @param onDue is given a service's task when its pause is over
     */
    GroupTasks(
            RMContext context,
            RMApp app,
            int place,
            TaskCounter jobCounter,
            Runnable onRecheck,
            Consumer<JobTask> onDue) {
        this.context = context;
        this.app = app;
        this.place = place;
        this.spec = app.controls().applyTo(app.spec().tasks().get(place));
        ResourceRequest request = new ResourceRequest(
                        spec.name(), spec.size(), 0, Capabilities.narrow(spec), false, runLimitMs(spec))
                .needingAgent(true);
        this.tried = spec.gang() ? new TreeMap<>() : new HashMap<>();
        boolean resumes = !app.submission().buildsOn().resumes().isEmpty();
        this.launches = new TaskLaunches(app.id(), place, spec, tried.values(), resumes);
        this.ask = new GroupAsk(context, app.id(), spec, request, onRecheck);
        this.restarts = new ServiceRestarts(context, onDue);
        this.counter = new TaskCounter(jobCounter);
        counter.add(PENDING, spec.indexSet().cardinality());
    }

    /** With the limits that are in force. */
    TaskSpec spec() {
        return spec;
    }

    /** Puts the limits in the application's controls in force, for running tasks too. */
    void applyLimits() {
        Duration before = spec.timeout();
        spec = app.controls().applyTo(app.spec().tasks().get(place));
        Duration timeout = spec.timeout();
        if (timeout != null && !timeout.equals(before)) {
            ask.setRunLimit(runLimitMs(spec));
            for (JobTask task : tried.values()) {
                RMContainer container = task.container();
                if (container != null) {
                    container.setTimeout(timeout);
                    context.scheduler().setRunLimit(container.allocation(), runLimitMs(spec));
                }
            }
        }
    }

    private static long runLimitMs(TaskSpec spec) {
        Duration grace = Objects.requireNonNullElse(spec.killGrace(), Launch.DEFAULT_KILL_GRACE);
        return spec.timeout() == null
                ? ResourceRequest.UNLIMITED
                : spec.timeout().plus(grace).toMillis();
    }

    void move(JobTask task, Task.State to, int failures) {
        int index = task.view().index();
        counter.move(task.view().state(), to, 1);
        task.set(to, failures);

        if (to == PENDING) {
            if (!spec.service() || !restarts.pause(task)) {
                ask.add(index, spec.gang() ? Avoidance.NONE : avoidanceOf(task, false));
            }
        } else if (to != RUNNING && !spec.gang() && !spec.service()) {
            tried.remove(index);
        }
        task.changed(context.journal());
    }

    Avoidance avoidanceOf(JobTask task, boolean recovering) {
        Avoidance avoidance = ask.after(task.history().sites(), recovering);
        return spec.service() ? ServiceRestarts.shortened(avoidance) : avoidance;
    }

    /** Marks every unfinished task as killed or skipped. Their containers must have ended. */
    void endUnfinished() {
        for (JobTask task : List.copyOf(tried.values())) {
            RMContainer container = task.container();
            if (container != null) {
                task.endTry(container.exit());
            }
            if (task.view().state() == PENDING || task.view().state() == RUNNING) {
                move(task, KILLED, task.view().failures());
            }
        }
        counter.move(PENDING, SKIPPED, counter.of(PENDING));
        ask.clear();
        launches.clear();
        restarts.clear();
    }

    JobTask triedTask(int index) {
        return Objects.requireNonNull(tried.get(index));
    }
}
