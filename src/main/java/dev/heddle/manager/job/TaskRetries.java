package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.PENDING;

import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.FailureSite;
import java.time.Duration;
import java.util.Comparator;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether a task whose try has failed runs again, and whether that uses a retry or was its node's fault. */
final class TaskRetries {
    /** Bounds the tries that a task gets beyond its retries. */
    private static final int MAX_EXCUSES = 5;

    /** A task that has run for this long did not take down the nodes that it lost before. */
    private static final Duration FORGET_LOSSES_AFTER = Duration.ofDays(1);

    final SuspectNodes suspects;
    final GangRetries gang;

    private final RMContext context;
    private final RMApp app;
    private final GroupTasks tasks;
    private final Runnable onRecheck;

    /** The lowest task that has failed, and that nothing can excuse any more. */
    private @Nullable Task firstSettled;

    private boolean revived;

    TaskRetries(RMContext context, RMApp app, GroupTasks tasks, Runnable onRecheck) {
        this.context = context;
        this.app = app;
        this.tasks = tasks;
        this.onRecheck = onRecheck;
        this.gang = new GangRetries(tasks, this::reviewLater);
        this.suspects = new SuspectNodes(context, app, tasks.spec().size().amount(Resources.GPU), this);
    }

    void tryFailed(JobTask task, RMContainer container, ContainerExit exit) {
        int failures = task.view().failures();
        boolean mayOverlap = mayOverlap(container, exit);
        if (gang.isBroken()) {
            // Only a gang's first failure uses up a retry; the other members fail because of it.
            boolean tookOver = exit.wasCausedByNode() && excuseGang(task, container, exit);
            if (exit.reason() != ExitReason.KILLED) {
                // A recovery takes the gang's history from any such member.
                task.remember(gang.history());
            }
            tasks.move(task, mayOverlap || (tookOver && hasLostTooManyNodes(task)) ? FAILED : PENDING, failures);
            return;
        }
        failures += rememberFailure(task, container, exit) ? 1 : 0;
        boolean over = failures > tasks.spec().retries() || mayOverlap || hasLostTooManyNodes(task);
        tasks.move(task, over ? FAILED : PENDING, failures);
        if (tasks.spec().gang()) {
            gang.brokenBy(task.history());
            gang.stop("task " + task.view().index() + " of its gang " + exit.phrase(), exit.reason());
        }
    }

    /**
     * Gives back the retry that a member used when it broke the gang, and makes this task's end the cause instead. Returns
     * false if none was used. A gang's members start with the same failures and history, and this one still has those.
     */
    private boolean excuseGang(JobTask task, RMContainer container, ContainerExit exit) {
        int failures = task.view().failures();
        JobTask charged = tasks.tried.values().stream()
                .filter(member -> member.view().failures() > failures)
                .findAny()
                .orElse(null);
        if (charged == null || !mayRunAgain() || app.controls().ending() != null) {
            return false;
        }
        revived |= charged.view().state() == FAILED;
        firstSettled = null;
        tasks.move(charged, PENDING, failures);
        suspects.withdraw(charged);
        rememberLoss(task, container);
        gang.brokenBy(task.history());
        for (JobTask member : tasks.tried.values()) {
            if (member.view().state() == PENDING) {
                member.remember(task.history());
                member.changed(context.journal());
            }
        }
        String cause = JobTask.describe(task.view()) + " " + exit.phrase();
        app.timeline()
                .noteDetail("TASK_EXCUSED", JobTask.describe(charged.view()) + " uses no retry, since " + cause, null);
        return true;
    }

    /** Whether another try could run beside this one, which the spec forbids. */
    boolean mayOverlap(RMContainer container, ContainerExit exit) {
        return exit.reason() == ExitReason.NODE_LOST && !tasks.spec().retryOnLoss() && !container.lostUnsent();
    }

    /** Judges the nodes. Returns whether a task that had failed for good is to run again. */
    boolean review() {
        if (!gang.awaitsNodes()) {
            suspects.review(tasks.counter.unfinished() == 0);
        }
        closeIfDone();
        boolean any = revived;
        revived = false;
        return any;
    }

    /** A try whose stop was never confirmed may still be running, which matters to a task that must not overlap. */
    ContainerExit exitOf(RMContainer container) {
        ContainerExit exit = container.exit();
        return container.stopUnconfirmed() && !tasks.spec().retryOnLoss()
                ? ContainerExit.because(
                        ExitReason.NODE_LOST, "it " + exit.phrase() + ", and its node never confirmed the stop")
                : exit;
    }

    private void rememberLoss(JobTask task, RMContainer container) {
        boolean ranLong = container.grantedAt().plus(FORGET_LOSSES_AFTER).isBefore(context.now());
        int earlierLosses = ranLong ? 0 : task.history().losses();
        task.remember(task.history().withLosses(earlierLosses + (container.wasLostWithNode() ? 1 : 0)));
    }

    /** Returns whether the failure uses up a retry. */
    private boolean rememberFailure(JobTask task, RMContainer container, ContainerExit exit) {
        rememberLoss(task, container);
        if (!exit.reason().usesRetry() || gang.isBeingDrained()) {
            return false;
        }
        FailureSite site = container.site();
        task.remember(task.history().failedAt(site));
        if (exit.reason() == ExitReason.OUT_OF_MEMORY || exit.reason() == ExitReason.TOO_MANY_PROCESSES) {
            // It passed a limit of its own.
            return true;
        }
        boolean excused = (container.node().isSuspended() || suspects.isToBlame(site)) && takeExcuse(task, site);
        suspects.failed(task, site, !excused);
        return !excused;
    }

    /** A task that must not overlap itself is not run more often than its spec says either. */
    private boolean takeExcuse(JobTask task, FailureSite site) {
        if (!tasks.spec().retryOnLoss() || task.history().excused() >= MAX_EXCUSES || hasLostTooManyNodes(task)) {
            return false;
        }
        task.remember(task.history().withExcuse());
        String what = JobTask.describe(task.view()) + " uses no retry for its failure on " + site;
        app.timeline().noteDetail("TASK_EXCUSED", what + ", where other tasks fail too", null);
        return true;
    }

    /** Gives the task a retry back, and runs it again if it has failed for good. Returns false if it may not. */
    boolean excuse(JobTask task, FailureSite site) {
        if ((tasks.spec().gang() && task.view().state() != FAILED) || !takeExcuse(task, site)) {
            return false;
        }
        int failures = task.view().failures() - 1;
        if (task.view().state() == FAILED && failures <= tasks.spec().retries()) {
            tasks.tried.put(task.view().index(), task);
            tasks.move(task, PENDING, failures);
            app.unmatchedOutputs().forget(JobTask.describe(task.view()));
            revived = true;
            if (tasks.spec().gang()) {
                gang.brokenBy(task.history());
                gang.settle();
            }
        } else {
            task.set(task.view().state(), failures);
            task.changed(context.journal());
        }
        return true;
    }

    /** Notes a failed task that is in no streak, so that nothing will excuse it. */
    void settle(JobTask task) {
        Task view = task.view();
        if (view.state() == FAILED && task.streaks == 0) {
            app.unmatchedOutputs().settle(JobTask.describe(view));
            firstSettled = firstSettled == null || view.index() < firstSettled.index() ? view : firstSettled;
        }
    }

    void closeIfDone() {
        if (tasks.counter.unfinished() == 0 && !awaitsVerdict()) {
            suspects.close();
        }
    }

    /** Whether a task that has failed may yet be excused, so that the job must not end. */
    boolean awaitsVerdict() {
        return suspects.doubts().isWaiting();
    }

    boolean hasFailedBeyondDoubt() {
        return tasks.counter.of(FAILED) > 0
                && !gang.awaitsNodes()
                && suspects.failuresInDoubt(tasks.spec().gang()) < tasks.counter.of(FAILED);
    }

    /** The failed task with the lowest index. */
    Optional<Task> firstFailed() {
        return Stream.concat(
                        Stream.ofNullable(firstSettled), suspects.failedTasks().map(JobTask::view))
                .min(Comparator.comparingInt(Task::index));
    }

    boolean hasLostTooManyNodes(JobTask task) {
        return task.history().losses() >= maxNodeLosses();
    }

    int maxNodeLosses() {
        return Objects.requireNonNullElse(tasks.spec().maxNodeLosses(), TaskSpec.DEFAULT_MAX_NODE_LOSSES);
    }

    /** Whether its spec allows more tries than its retries. */
    boolean mayRunAgain() {
        return tasks.spec().retryOnLoss();
    }

    boolean hasMoreToRun() {
        return tasks.counter.of(PENDING) > 0 && !tasks.spec().gang();
    }

    boolean hasNodesBesides(Set<NodeId> nodes) {
        return tasks.ask.hasNodesBesides(nodes);
    }

    /** Has the group reviewed once the current event is over. */
    void reviewLater() {
        context.dispatcher().post(new JobDriver.Review(onRecheck));
    }
}
