package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.KILLED;
import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.RUNNING;
import static dev.heddle.api.Task.State.SKIPPED;
import static dev.heddle.api.Task.State.SUCCEEDED;

import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.RMAppAttempt;
import dev.heddle.manager.app.UnmatchedOutputCounter;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.ContainerWork;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.FailureHistory;
import dev.heddle.manager.state.FailureSite;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.ResourceRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one group in a job's spec: requests their containers and retries them. An
 * untried task takes one bit of memory and a finished one none, except in a gang, which is retried as a whole, and in a
 * service, which may grow again. A task beyond the count of a service is counted only while it is being stopped.
 */
final class JobTaskGroup implements SuspectNodes.Group {
    /** Bounds the tries that a task gets beyond its retries. */
    private static final int MAX_EXCUSES = 5;

    /** A task that has run for this long did not take down the nodes that it lost before. */
    private static final Duration FORGET_LOSSES_AFTER = Duration.ofDays(1);

    private final RMContext context;
    private final RMApp app;
    private final int place;
    /** With the limits that are in force. */
    private TaskSpec spec;
    /** The tasks that were killed before their first try, and those that were killed while they ran. */
    private BitSet cancelled;

    private BitSet stopped;
    private final GroupAsk ask;
    private final TaskLaunches launches;
    private final SuspectNodes suspects;
    private final TaskCounter counter;
    private final ServiceRestarts restarts;
    private final Twins twins = new Twins();
    private final Consumer<JobTaskGroup> onRecheck;
    private final Set<NodeId> succeededBeforeRestart = new HashSet<>();

    /** By index in a gang. A hash map is faster, and other groups need no order. */
    private final Map<Integer, JobTask> tried;

    /** The lowest task that has failed, and that nothing can excuse any more. */
    private @Nullable Task firstSettled;

    /** That of the member which broke the gang. */
    private FailureHistory gangHistory = FailureHistory.NONE;

    private boolean revived;
    private boolean reviewPosted;

    /** The groups that must have succeeded as a whole before any of its tasks starts. */
    private List<String> dependencies = List.of();

    /** How many leading entries of {@link #dependencies} are known to have succeeded. */
    private int dependenciesMet;

    private boolean released;

    /** Whether the tasks that wait for twins have been skipped, since none of those can succeed any more. */
    private boolean stranded;

    private long askedAtMs;

    JobTaskGroup(RMContext context, RMApp app, int place, TaskCounter jobCounter, Consumer<JobTaskGroup> onRecheck) {
        this.onRecheck = onRecheck;
        this.context = context;
        this.app = app;
        this.place = place;
        this.spec = app.controls().applyTo(app.spec().tasks().get(place));
        this.cancelled = app.controls().of(spec.name()).cancelledSet();
        this.stopped = app.controls().of(spec.name()).stoppedSet();
        ResourceRequest request = new ResourceRequest(
                        spec.name(), spec.size(), 0, Capabilities.narrow(spec), false, runLimitMs(spec))
                .needingAgent(true);
        this.tried = spec.gang() ? new TreeMap<>() : new HashMap<>();
        boolean resumes = !app.submission().buildsOn().resumes().isEmpty();
        this.launches = new TaskLaunches(app.id(), place, spec, tried.values(), resumes);
        this.ask = new GroupAsk(context, app.id(), spec, request, () -> onRecheck.accept(this));
        this.suspects = new SuspectNodes(context, app, spec.size().amount(Resources.GPU), this);
        this.restarts = new ServiceRestarts(context, this::restart);
        this.counter = new TaskCounter(jobCounter);
        counter.add(PENDING, spec.indexSet().cardinality());
        counter.move(PENDING, KILLED, cancelled.cardinality());
        ask.removeAll(cancelled);
    }

    private static long runLimitMs(TaskSpec spec) {
        Duration grace = Objects.requireNonNullElse(spec.killGrace(), Launch.DEFAULT_KILL_GRACE);
        return spec.timeout() == null
                ? ResourceRequest.UNLIMITED
                : spec.timeout().plus(grace).toMillis();
    }

    /** Puts the limits in the application's controls in force, for running tasks too. */
    void applyLimits() {
        Duration before = spec.timeout();
        int countBefore = spec.count();
        spec = app.controls().applyTo(app.spec().tasks().get(place));
        if (spec.count() != countBefore) {
            resize(countBefore);
        }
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
        ask(false);
    }

    private void resize(int before) {
        boolean grows = spec.count() > before;
        BitSet changed = new BitSet();
        changed.set(Math.min(before, spec.count()), Math.max(before, spec.count()));
        ask.removeAll(changed);
        launches.setCount(spec.count());
        changed.stream().forEach(grows ? this::addTask : this::removeTask);
        ask(true);
    }

    private void addTask(int index) {
        JobTask task = tried.get(index);
        if (task == null) {
            counter.add(PENDING, 1);
            ask.add(index, Avoidance.NONE);
        } else if (task.container() == null) {
            counter.add(KILLED, 1);
            task.remember(FailureHistory.NONE);
            move(task, PENDING, 0);
        }
    }

    private void removeTask(int index) {
        JobTask task = tried.get(index);
        RMContainer container = task == null ? null : task.container();
        if (task == null) {
            counter.add(PENDING, -1);
        } else if (container != null) {
            container.stop(ExitReason.KILLED, "its service was reduced to a count of " + spec.count());
        } else {
            restarts.cancel(index);
            retire(task);
        }
    }

    private void retire(JobTask task) {
        move(task, KILLED, 0);
        counter.add(KILLED, -1);
    }

    /** For a service: stops those of these tasks that run, and ends the pause of those that wait. */
    void restartNow(BitSet indexes, String why) {
        for (JobTask task :
                indexes.stream().mapToObj(tried::get).filter(Objects::nonNull).toList()) {
            RMContainer container = task.container();
            if (container != null) {
                container.stop(ExitReason.KILLED, why);
            } else if (restarts.cancel(task.view().index())) {
                restart(task);
            }
        }
    }

    private void restart(JobTask task) {
        ask.add(task.view().index(), avoidanceOf(task, false));
        ask(true);
    }

    private Avoidance avoidanceOf(JobTask task, boolean recovering) {
        Avoidance avoidance = ask.after(task.history().sites(), recovering);
        return spec.service() ? ServiceRestarts.shortened(avoidance) : avoidance;
    }

    /** The application's controls as they will be once these tasks are killed. Changes nothing. */
    Controls controlsAfterKilling(BitSet indexes) {
        BitSet untried = (BitSet) indexes.clone();
        if (counter.of(SKIPPED) > 0 && !stranded) {
            // They would be pending again if the failure that they were skipped for were excused.
            untried.and(spec.indexSet());
        } else {
            BitSet notPending = (BitSet) indexes.clone();
            ask.removeFrom(notPending);
            notPending.andNot(twins.waiting);
            untried.andNot(notPending);
        }
        BitSet running = (BitSet) stopped.clone();
        tried.forEach((index, task) -> {
            untried.clear(index);
            if (indexes.get(index) && task.container() != null) {
                running.set(index);
            }
        });
        untried.or(cancelled);
        return app.controls().withKilled(spec.name(), untried, running);
    }

    /** The controls must be those from {@link #controlsAfterKilling}. A running task ends when its node confirms. */
    void kill(BitSet indexes, String why) {
        int cancelledBefore = cancelled.cardinality();
        cancelled = app.controls().of(spec.name()).cancelledSet();
        stopped = app.controls().of(spec.name()).stoppedSet();
        counter.move(counter.of(SKIPPED) > 0 ? SKIPPED : PENDING, KILLED, cancelled.cardinality() - cancelledBefore);
        ask.removeAll(indexes);
        indexes.stream().forEach(twins::stopWaiting);
        for (JobTask task : List.copyOf(tried.values())) {
            RMContainer container = task.container();
            if (indexes.get(task.view().index()) && container != null) {
                container.stop(ExitReason.KILLED, why);
            } else if (indexes.get(task.view().index())) {
                move(task, KILLED, task.view().failures());
            }
        }
    }

    /** Called once, after its twins have been linked. */
    void dependOn(List<String> groups) {
        dependencies = groups;
        cancelled.stream().forEach(twins::stopWaiting);
        ask.removeAll(twins.waiting);
    }

    void recoverTask(TaskRecord record) {
        Task stored = record.task();
        twins.stopWaiting(stored.index());
        if (stored.state() == SUCCEEDED) {
            releaseTwinsOf(stored.index());
        }
        List<FailureSite> sites = record.history().sites();
        if (stored.index() < spec.count()) {
            counter.move(PENDING, stored.state(), 1);
        } else if (stored.state() == RUNNING) {
            counter.add(RUNNING, 1);
        }
        JobTask task = new JobTask(app.id(), place, stored);
        task.remember(record.history());
        if (stored.state() == PENDING && !(spec.service() && restarts.pause(task))) {
            ask.add(stored.index(), avoidanceOf(task, true));
        } else {
            ask.remove(stored.index());
        }
        if (spec.service()) {
            tried.put(stored.index(), task);
            settle(task);
            return;
        }
        if (spec.gang() && stored.state() == PENDING && !ExitReason.KILLED.equals(stored.exitReason())) {
            gangHistory = record.history();
        }
        if (stored.state() == PENDING || stored.state() == RUNNING || spec.gang()) {
            tried.put(stored.index(), task);
        }
        if (!sites.isEmpty() && (spec.gang() ? stored.state() == FAILED : stored.state() != SUCCEEDED)) {
            suspects.failed(task, sites.get(sites.size() - 1), stored.failures() > 0);
        } else if (stored.state() == SUCCEEDED && stored.nodeId() != null) {
            succeededBeforeRestart.add(stored.nodeId());
        }
        settle(task);
    }

    /** The order of the results is not stored, so any success on a node clears it. */
    void recovered() {
        succeededBeforeRestart.forEach(suspects::recoverSuccess);
        succeededBeforeRestart.clear();
        suspects.recovered();
        closeIfDone();
    }

    private void closeIfDone() {
        if (counter.unfinished() == 0 && !awaitsVerdict()) {
            suspects.close();
        }
    }

    /** Whether a task that has failed may yet be excused, so that the job must not end. */
    boolean awaitsVerdict() {
        return suspects.doubts().isWaiting();
    }

    boolean hasFailedBeyondDoubt() {
        return hasFailed() && suspects.failuresInDoubt(spec.gang()) < counter.of(FAILED);
    }

    @Override
    public boolean mayRunAgain() {
        return spec.retryOnLoss();
    }

    @Override
    public boolean hasMoreToRun() {
        return counter.of(PENDING) > 0 && !spec.gang();
    }

    @Override
    public void reviewLater() {
        context.dispatcher().post(new JobDriver.Review(() -> onRecheck.accept(this)));
    }

    /**
     * A snapshot of the task records. Finished tasks are only counted, so their records are synthesized when read: the
     * number of failures is right, but which indexes failed only where twins depend on that.
     */
    Supplier<Stream<TaskRecord>> records() {
        List<TaskRecord> tasks = new ArrayList<>(tried.size());
        tried.forEach((index, task) -> tasks.add(task.record()));
        if (!spec.gang()) {
            suspects.failedTasks().forEach(task -> tasks.add(task.record()));
        }
        Supplier<Stream<TaskRecord>> kept = tasks::stream;
        int failed = counter.of(FAILED) - (tasks.size() - tried.size());
        int killed = counter.of(KILLED) - cancelled.cardinality();
        if (spec.gang() || spec.service() || failed + killed + counter.of(SUCCEEDED) == 0) {
            return kept;
        }
        BitSet over = spec.indexSet();
        ask.removeFrom(over);
        over.andNot(cancelled);
        over.andNot(twins.waiting);
        tasks.forEach(record -> over.clear(record.task().index()));
        BitSet unsuccessful = new BitSet();
        if (twins.takers.isEmpty()) {
            over.stream().limit(failed + killed).forEach(unsuccessful::set);
        } else {
            unsuccessful.or(twins.outstanding);
            unsuccessful.and(over);
        }
        over.andNot(unsuccessful);
        return () -> Stream.concat(
                kept.get(),
                Stream.concat(
                        unsuccessful.stream().mapToObj(endedAs(unsuccessful, failed)),
                        over.stream().mapToObj(index -> endedRecord(index, SUCCEEDED))));
    }

    /** The lowest so many have failed, and the others were killed. */
    private IntFunction<TaskRecord> endedAs(BitSet over, int failed) {
        int firstKilled = over.stream().skip(failed).findFirst().orElse(Integer.MAX_VALUE);
        return index -> endedRecord(index, index < firstKilled ? FAILED : KILLED);
    }

    private TaskRecord endedRecord(int index, Task.State state) {
        return new TaskRecord(
                app.id(), place, new Task(spec.name(), index, state, 1, 0, null, null, null, ExitReason.EXITED));
    }

    void recoverContainer(Container stored) {
        JobTask task = triedTask(Objects.requireNonNull(stored.index()));
        if (task.view().state() != RUNNING || !stored.id().equals(task.view().containerId())) {
            throw new IllegalStateException(stored.id() + " is live, but its task does not run in it");
        }
        ContainerWork work = launches.work(task.view().index(), task.view().tries(), spec.timeout());
        beginTry(task, app.containers().recover(stored, ask.request(), work));
    }

    /** Whether a dependency has yet to succeed. Success is final, so one that has succeeded is not checked again. */
    boolean awaitsAny(Predicate<String> hasSucceeded) {
        while (dependenciesMet < dependencies.size() && hasSucceeded.test(dependencies.get(dependenciesMet))) {
            dependenciesMet++;
        }
        return dependenciesMet < dependencies.size();
    }

    /** Requests containers, now that all its dependencies have succeeded. */
    void release() {
        released = true;
        suspects.begin();
        ask(true);
    }

    private void releaseTwinsOf(int index) {
        twins.outstanding.clear(index);
        for (JobTaskGroup taker : twins.takers) {
            if (taker.twins.release(index) && !taker.isSkipped()) {
                taker.ask.add(index, Avoidance.NONE);
                taker.ask(true);
            }
        }
    }

    /** Whether some of its tasks could start but for their twins. */
    boolean awaitsTwins() {
        return released && !stranded && twins.waitingCount() > 0;
    }

    /**
     * Skips the tasks that wait for twins, and returns true, once nothing else is left to run here or in the groups of
     * those twins. Until then a twin that has failed may still be excused.
     */
    boolean skipStranded() {
        boolean hopeless = awaitsTwins()
                && counter.unfinished() == twins.waitingCount()
                && twins.sources.stream().allMatch(JobTaskGroup::isOver);
        if (hopeless) {
            stranded = true;
            counter.move(PENDING, SKIPPED, twins.waitingCount());
        }
        return hopeless;
    }

    /** Starts the lowest indexes first. History queries rely on tried tasks coming before all untried ones, twins aside. */
    void granted(List<Allocation> allocations, RMAppAttempt attempt) {
        launches.forgetPeers();
        boolean avoided = ask.avoidsNodes();
        for (Allocation allocation : allocations) {
            int index = ask.take(allocation.node());
            if (index < 0) {
                context.scheduler().release(allocation);
                continue;
            }
            JobTask task = tried.computeIfAbsent(
                    index, unused -> new JobTask(app.id(), place, JobTask.untried(spec.name(), index)));
            ContainerWork work = launches.work(index, task.view().tries() + 1, spec.timeout());
            beginTry(task, app.containers().create(attempt.nextContainerId(), allocation, work, askedAtMs));
            move(task, RUNNING, task.view().failures());
        }
        if (avoided && !reviewPosted) {
            reviewPosted = true;
            // Other grants of this pass may still be on their way, and the ask must not count those again.
            reviewLater();
        }
    }

    private void beginTry(JobTask task, RMContainer container) {
        NodeId node = container.node().id();
        task.beginTry(container);
        suspects.countRunning(node, 1);
        AvoidedGpus own = Avoidance.gpusOn(node, task.history().sites());
        if (own != null && (spec.gang() || spec.service())) {
            // The other members would have to wait too, or the service be down.
            own = new AvoidedGpus(own.ids(), 0);
        }
        AvoidedGpus common = suspects.avoidedGpus(node);
        container.avoid(common != null ? common : own);
    }

    /** Returns the task's state after this try. Call {@link #review} next. */
    Task containerEnded(RMContainer container) {
        JobTask task = triedTask(container.task().index());
        ContainerExit exit = exitOf(container);
        task.endTry(exit);
        suspects.countRunning(container.node().id(), -1);
        int failures = task.view().failures();
        boolean mayOverlap = exit.reason() == ExitReason.NODE_LOST && !spec.retryOnLoss() && !container.lostUnsent();
        if (spec.service()) {
            serviceTryEnded(task, container, exit, mayOverlap);
            return task.view();
        }
        if (exit.succeeded()) {
            move(task, SUCCEEDED, failures);
            suspects.succeeded(task, container.site());
            releaseTwinsOf(task.view().index());
        } else if (stopped.get(task.view().index())) {
            move(task, KILLED, failures);
        } else if (isBrokenGang()) {
            // Only a gang's first failure uses up a retry; the other members fail because of it.
            move(task, mayOverlap ? FAILED : PENDING, failures);
        } else {
            failures += rememberFailure(task, container, exit) ? 1 : 0;
            boolean over = failures > spec.retries() || mayOverlap || hasLostTooManyNodes(task);
            move(task, over ? FAILED : PENDING, failures);
            if (spec.gang()) {
                gangHistory = task.history();
                stopGang("task " + task.view().index() + " of its gang " + exit.phrase(), exit.reason());
            }
        }
        countUnmatchedOutputs(task.view(), exit);
        settle(task);
        if (isBrokenGang() && counter.of(RUNNING) == 0) {
            settleBrokenGang();
        }
        return task.view();
    }

    private void serviceTryEnded(JobTask task, RMContainer container, ContainerExit exit, boolean mayOverlap) {
        int failures = restarts.judge(task, container, exit);
        if (task.view().index() >= spec.count()) {
            retire(task);
        } else if (mayOverlap || hasLostTooManyNodes(task)) {
            move(task, FAILED, failures);
            settle(task);
        } else {
            move(task, PENDING, failures);
            restarts.explain(task.view().index(), exit);
        }
    }

    private void countUnmatchedOutputs(Task task, ContainerExit exit) {
        if (task.state() != PENDING) {
            String key = spec.gang()
                    ? spec.name()
                    : task.state() == FAILED ? JobDriver.describe(task) : UnmatchedOutputCounter.SETTLED;
            app.countUnmatchedOutputs(key, exit, () -> JobDriver.describe(task));
        }
    }

    /** Returns whether the failure uses up a retry. */
    private boolean rememberFailure(JobTask task, RMContainer container, ContainerExit exit) {
        if (container.wasLostWithNode()) {
            boolean ranLong = container.grantedAt().plus(FORGET_LOSSES_AFTER).isBefore(context.now());
            task.remember(task.history().withLosses(ranLong ? 1 : task.history().losses() + 1));
        }
        if (!exit.reason().usesRetry()) {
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
        if (!spec.retryOnLoss() || task.history().excused() >= MAX_EXCUSES || hasLostTooManyNodes(task)) {
            return false;
        }
        task.remember(task.history().withExcuse());
        String what = JobDriver.describe(task.view()) + " uses no retry for its failure on " + site;
        app.timeline().noteDetail("TASK_EXCUSED", what + ", where other tasks fail too", null);
        return true;
    }

    @Override
    public boolean excuse(JobTask task, FailureSite site) {
        if ((spec.gang() && task.view().state() != FAILED) || !takeExcuse(task, site)) {
            return false;
        }
        int failures = task.view().failures() - 1;
        if (task.view().state() == FAILED && failures <= spec.retries()) {
            tried.put(task.view().index(), task);
            move(task, PENDING, failures);
            app.forgetUnmatchedOutputs(JobDriver.describe(task.view()));
            revived = true;
            if (spec.gang()) {
                gangHistory = task.history();
                if (counter.of(RUNNING) == 0) {
                    settleBrokenGang();
                }
            }
        } else {
            task.set(task.view().state(), failures);
            task.changed(context.journal());
        }
        return true;
    }

    @Override
    public void settle(JobTask task) {
        Task view = task.view();
        if (view.state() == FAILED && task.streaks == 0) {
            app.settleUnmatchedOutputs(JobDriver.describe(view));
            firstSettled = firstSettled == null || view.index() < firstSettled.index() ? view : firstSettled;
        }
    }

    @Override
    public boolean hasNodesBesides(Set<NodeId> nodes) {
        return ask.hasNodesBesides(nodes);
    }

    /** Judges the nodes and updates the ask. Returns whether a task that had failed for good is to run again. */
    boolean review(boolean containerEnded) {
        revived = false;
        reviewPosted = false;
        suspects.review(counter.unfinished() == 0);
        closeIfDone();
        ask(containerEnded);
        return revived;
    }

    /** The failed task with the lowest index. */
    Optional<Task> firstFailed() {
        return Stream.concat(
                        Stream.ofNullable(firstSettled), suspects.failedTasks().map(JobTask::view))
                .min(Comparator.comparingInt(Task::index));
    }

    private boolean hasLostTooManyNodes(JobTask task) {
        return task.history().losses() >= maxNodeLosses();
    }

    int maxNodeLosses() {
        return Objects.requireNonNullElse(spec.maxNodeLosses(), TaskSpec.DEFAULT_MAX_NODE_LOSSES);
    }

    Stream<Reason> whyAvoiding() {
        Stream<Reason> forGpus = spec.size().amount(Resources.GPU) == 0
                ? Stream.empty()
                : tried.values().stream()
                        .map(JobTask::container)
                        .filter(Objects::nonNull)
                        .flatMap(container -> Avoidance.reason(container.task().toString(), container))
                        .limit(1);
        Stream<Reason> forNodes = counter.of(PENDING) == 0 ? Stream.empty() : ask.why(suspects.nextEndMs());
        return Stream.concat(
                Stream.concat(suspects.doubts().why(spec.name()), forNodes).limit(1), forGpus);
    }

    Stream<Reason> whyServing() {
        return spec.service() ? restarts.why(spec, tried.values()) : Stream.empty();
    }

    /** A try whose stop was never confirmed may still be running, which matters to a task that must not overlap. */
    ContainerExit exitOf(RMContainer container) {
        ContainerExit exit = container.exit();
        return container.stopUnconfirmed() && !spec.retryOnLoss()
                ? ContainerExit.because(
                        ExitReason.NODE_LOST, "it " + exit.phrase() + ", and its node never confirmed the stop")
                : exit;
    }

    /** Marks every unfinished task as killed or skipped. Their containers must have ended. */
    void abandon() {
        endUnfinished();
        suspects.close();
    }

    private void endUnfinished() {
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

    /** Undoes {@link #skipStranded}, or {@link #abandon} for a group that never ran. */
    void unskip() {
        counter.move(SKIPPED, PENDING, counter.of(SKIPPED));
        if (!stranded) {
            BitSet ready = spec.indexSet();
            ready.andNot(twins.waiting);
            ask.refill(ready);
            ask.removeAll(cancelled);
        }
        stranded = false;
    }

    private boolean isBrokenGang() {
        return spec.gang() && counter.of(PENDING) + counter.of(FAILED) > 0;
    }

    private void stopGang(String why, ExitReason cause) {
        for (JobTask member : List.copyOf(tried.values())) {
            RMContainer container = member.container();
            if (container != null) {
                container.stop(cause == ExitReason.PREEMPTED ? cause : ExitReason.KILLED, why);
            }
        }
    }

    private void settleBrokenGang() {
        if (counter.of(FAILED) > 0) {
            endUnfinished();
            return;
        }
        int failures = tried.values().stream()
                .mapToInt(member -> member.view().failures())
                .max()
                .orElseThrow();
        ask.clear();
        Avoidance avoidance = ask.after(gangHistory.sites(), false);
        for (JobTask member : tried.values()) {
            member.remember(gangHistory);
            move(member, PENDING, failures);
            ask.add(member.view().index(), avoidance);
        }
    }

    private void move(JobTask task, Task.State to, int failures) {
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

    void ask(boolean changed) {
        int running = counter.of(RUNNING);
        int slots = spec.gang()
                ? (running == 0 ? spec.count() : 0)
                : Objects.requireNonNullElse(spec.maxParallel(), Integer.MAX_VALUE) - running;
        int ready = counter.of(PENDING) - restarts.waiting() - (stranded ? 0 : twins.waitingCount());
        int wanted = released && app.controls().ready() ? Math.max(0, Math.min(ready, slots)) : 0;
        // Waiting time counts from the first request, except for a retry or a newly freed slot.
        if (changed && (wanted == 1 || running == 0)) {
            askedAtMs = context.nowMs();
        }
        ask.set(wanted, suspects.avoided());
    }

    private JobTask triedTask(int index) {
        return Objects.requireNonNull(tried.get(index));
    }

    TaskSpec spec() {
        return spec;
    }

    int place() {
        return place;
    }

    Twins twins() {
        return twins;
    }

    List<String> dependencies() {
        return dependencies;
    }

    boolean isOver() {
        return counter.unfinished() == 0;
    }

    boolean hasSucceeded() {
        return counter.of(SUCCEEDED) == counter.total();
    }

    boolean hasFailed() {
        return counter.of(FAILED) > 0;
    }

    boolean cannotSucceed() {
        return counter.of(FAILED) + counter.of(KILLED) > 0;
    }

    boolean isSkipped() {
        return stranded || (!released && counter.of(SKIPPED) > 0);
    }

    /** Whether it still waits for its dependencies. */
    boolean isBlocked() {
        return !released && counter.of(PENDING) > 0;
    }
}
