package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.KILLED;
import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.RUNNING;
import static dev.heddle.api.Task.State.SUCCEEDED;

import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.RMAppAttempt;
import dev.heddle.manager.app.UnmatchedOutputCounter;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.ContainerWork;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.FailureSite;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.scheduler.state.Allocation;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs the tasks of one group in a job's spec: asks for their containers, and passes each end to the part that judges it. */
final class JobTaskGroup {
    final GroupDependencies dependencies;
    final TaskRetries retries;
    final KilledTasks killed;
    final ServiceTasks service;

    private final RMContext context;
    private final RMApp app;
    private final GroupTasks tasks;
    private final Set<NodeId> succeededBeforeRestart = new HashSet<>();
    private boolean reviewPosted;
    private long askedAtMs;

    JobTaskGroup(RMContext context, RMApp app, int place, TaskCounter jobCounter, Consumer<JobTaskGroup> onRecheck) {
        Runnable recheck = () -> onRecheck.accept(this);
        this.context = context;
        this.app = app;
        this.tasks = new GroupTasks(context, app, place, jobCounter, recheck, this::restart);
        this.dependencies = new GroupDependencies(tasks);
        this.retries = new TaskRetries(context, app, tasks, recheck);
        this.killed = new KilledTasks(app, tasks, dependencies);
        this.service = new ServiceTasks(tasks, retries, () -> ask(true));
    }

    private void restart(JobTask task) {
        service.restart(task);
    }

    /** Puts the limits and the count in the application's controls in force. */
    void applyLimits() {
        int countBefore = spec().count();
        tasks.applyLimits();
        if (spec().count() != countBefore) {
            service.resize(countBefore);
        }
        ask(false);
    }

    Supplier<Stream<TaskRecord>> records() {
        return new GroupSnapshot(app.id(), tasks.place, spec().name())
                .of(tasks, retries.suspects, dependencies.twins, killed.cancelled());
    }

    void recoverTask(TaskRecord record) {
        Task stored = record.task();
        dependencies.twins.stopWaiting(stored.index());
        if (stored.state() == SUCCEEDED) {
            releaseTwinsOf(stored.index());
        }
        List<FailureSite> sites = record.history().sites();
        if (stored.index() < spec().count()) {
            tasks.counter.move(PENDING, stored.state(), 1);
        } else if (stored.state() == RUNNING) {
            tasks.counter.add(RUNNING, 1);
        }
        JobTask task = new JobTask(app.id(), tasks.place, stored);
        task.remember(record.history());
        if (stored.state() == PENDING && !(spec().service() && tasks.restarts.pause(task))) {
            tasks.ask.add(stored.index(), tasks.avoidanceOf(task, true));
        } else {
            tasks.ask.remove(stored.index());
        }
        if (spec().service()) {
            tasks.tried.put(stored.index(), task);
            retries.settle(task);
            return;
        }
        if (spec().gang() && stored.state() == PENDING && !ExitReason.KILLED.equals(stored.exitReason())) {
            retries.gang.brokenBy(record.history());
        }
        if (stored.state() == PENDING || stored.state() == RUNNING || spec().gang()) {
            tasks.tried.put(stored.index(), task);
        }
        if (!sites.isEmpty() && (spec().gang() ? stored.state() == FAILED : stored.state() != SUCCEEDED)) {
            retries.suspects.failed(task, sites.get(sites.size() - 1), stored.failures() > 0);
        } else if (stored.state() == SUCCEEDED && stored.nodeId() != null) {
            succeededBeforeRestart.add(stored.nodeId());
        }
        retries.settle(task);
    }

    /** The order of the results is not stored, so any success on a node clears it. */
    void recovered() {
        succeededBeforeRestart.forEach(retries.suspects::recoverSuccess);
        succeededBeforeRestart.clear();
        retries.suspects.recovered();
        retries.closeIfDone();
    }

    void recoverContainer(Container stored) {
        JobTask task = tasks.triedTask(Objects.requireNonNull(stored.index()));
        if (task.view().state() != RUNNING || !stored.id().equals(task.view().containerId())) {
            throw new IllegalStateException(stored.id() + " is live, but its task does not run in it");
        }
        ContainerWork work =
                tasks.launches.work(task.view().index(), task.view().tries(), spec().timeout());
        RMContainer container = app.containers().recover(stored, tasks.ask.request(), work);
        beginTry(task, container);
        retries.gang.watch(container);
    }

    /** Requests containers, now that all its dependencies have succeeded. */
    void release() {
        dependencies.release();
        retries.suspects.begin();
        ask(true);
    }

    private void releaseTwinsOf(int index) {
        dependencies.twins.outstanding.clear(index);
        for (JobTaskGroup taker : dependencies.twins.takers) {
            if (taker.twins().release(index) && !taker.dependencies.isSkipped()) {
                taker.tasks.ask.add(index, Avoidance.NONE);
                taker.ask(true);
            }
        }
    }

    void ask(boolean changed) {
        int running = tasks.counter.of(RUNNING);
        int slots = spec().gang()
                ? (running == 0 ? spec().count() : 0)
                : Objects.requireNonNullElse(spec().maxParallel(), Integer.MAX_VALUE) - running;
        int ready = dependencies.unblocked() - tasks.restarts.waiting();
        int wanted = app.controls().ready() ? Math.max(0, Math.min(ready, slots)) : 0;
        // Waiting time counts from the first request, except for a retry or a newly freed slot.
        if (changed && (wanted == 1 || running == 0)) {
            askedAtMs = context.nowMs();
        }
        tasks.ask.set(wanted, retries.suspects.avoided());
    }

    /** Starts the lowest indexes first. History queries rely on tried tasks coming before all untried ones, twins aside. */
    void granted(List<Allocation> allocations, RMAppAttempt attempt) {
        tasks.launches.forgetPeers();
        boolean avoided = tasks.ask.avoidsNodes();
        for (Allocation allocation : allocations) {
            int index = tasks.ask.take(allocation.node());
            if (index < 0) {
                context.scheduler().release(allocation);
                continue;
            }
            JobTask task = tasks.tried.computeIfAbsent(
                    index, unused -> new JobTask(app.id(), tasks.place, JobTask.untried(spec().name(), index)));
            ContainerWork work = tasks.launches.work(index, task.view().tries() + 1, spec().timeout());
            beginTry(task, app.containers().create(attempt.nextContainerId(), allocation, work, askedAtMs));
            tasks.move(task, RUNNING, task.view().failures());
        }
        if (avoided && !reviewPosted) {
            reviewPosted = true;
            // Other grants of this pass may still be on their way, and the ask must not count those again.
            retries.reviewLater();
        }
    }

    private void beginTry(JobTask task, RMContainer container) {
        NodeId node = container.node().id();
        task.beginTry(container);
        retries.suspects.countRunning(node, 1);
        AvoidedGpus own = Avoidance.gpusOn(node, task.history().sites());
        if (own != null && (spec().gang() || spec().service())) {
            // The other members would have to wait too, or the service be down.
            own = new AvoidedGpus(own.ids(), 0);
        }
        AvoidedGpus common = retries.suspects.avoidedGpus(node);
        container.avoid(common != null ? common : own);
    }

    /** Returns the task's state after this try. Call {@link #review} next. */
    Task containerEnded(RMContainer container) {
        JobTask task = tasks.triedTask(container.task().index());
        ContainerExit exit = retries.exitOf(container);
        task.endTry(exit);
        retries.gang.ended(container);
        retries.suspects.countRunning(container.node().id(), -1);
        if (spec().service()) {
            service.tryEnded(task, container, exit);
            return task.view();
        }
        if (exit.succeeded()) {
            tasks.move(task, SUCCEEDED, task.view().failures());
            retries.suspects.succeeded(task, container.site());
            releaseTwinsOf(task.view().index());
        } else if (killed.wasStopped(task.view().index())) {
            tasks.move(task, KILLED, task.view().failures());
        } else {
            retries.tryFailed(task, container, exit);
        }
        countUnmatchedOutputs(task.view(), exit);
        retries.settle(task);
        if (retries.gang.isBroken()) {
            retries.gang.settle();
        }
        return task.view();
    }

    /** Judges the nodes and updates the ask. Returns whether a task that had failed for good is to run again. */
    boolean review(boolean containerEnded) {
        reviewPosted = false;
        boolean revived = retries.review();
        ask(containerEnded);
        return revived;
    }

    private void countUnmatchedOutputs(Task task, ContainerExit exit) {
        if (task.state() != PENDING) {
            String key = spec().gang()
                    ? spec().name()
                    : task.state() == FAILED ? JobTask.describe(task) : UnmatchedOutputCounter.SETTLED;
            app.unmatchedOutputs().count(key, exit, () -> JobTask.describe(task));
        }
    }

    Stream<Reason> whyAvoiding() {
        Stream<Reason> forGpus = spec().size().amount(Resources.GPU) == 0
                ? Stream.empty()
                : tasks.tried.values().stream()
                        .map(JobTask::container)
                        .filter(Objects::nonNull)
                        .flatMap(container -> Avoidance.reason(container.task().toString(), container))
                        .limit(1);
        Stream<Reason> forNodes =
                tasks.counter.of(PENDING) == 0 ? Stream.empty() : tasks.ask.why(retries.suspects.nextEndMs());
        Stream<Reason> forVerdict =
                Stream.concat(retries.gang.why(), retries.suspects.doubts().why(spec().name()));
        return Stream.concat(Stream.concat(forVerdict, forNodes).limit(1), forGpus);
    }

    Stream<Reason> whyLimited() {
        Integer limit = spec().maxParallel();
        int ready = dependencies.unblocked() - tasks.restarts.waiting();
        if (limit == null || ready <= 0 || tasks.counter.of(RUNNING) < limit) {
            return Stream.empty();
        }
        return Stream.of(new Reason(
                "MAX_PARALLEL",
                spec().name() + " is at its maxParallel of " + limit + ", with " + ready + " more to run",
                "wait, or run `heddle change " + app.id() + " --max-parallel N`"));
    }

    /** Marks every unfinished task as killed or skipped. Their containers must have ended. */
    void abandon() {
        tasks.endUnfinished();
        retries.suspects.close();
    }

    TaskSpec spec() {
        return tasks.spec();
    }

    int place() {
        return tasks.place;
    }

    Twins twins() {
        return dependencies.twins;
    }

    boolean isOver() {
        return tasks.counter.unfinished() == 0;
    }

    boolean hasSucceeded() {
        return tasks.counter.of(SUCCEEDED) == tasks.counter.total();
    }

    boolean hasFailed() {
        return tasks.counter.of(FAILED) > 0;
    }

    boolean cannotSucceed() {
        return tasks.counter.of(FAILED) + tasks.counter.of(KILLED) > 0;
    }

    TaskCounts taskCounts() {
        return tasks.counter.view();
    }
}
