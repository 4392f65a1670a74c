package dev.heddle.manager.job;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Indexes;
import dev.heddle.api.Input;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Reason;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.dispatch.Event;
import dev.heddle.manager.app.AppDriver;
import dev.heddle.manager.app.AppOutcome;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.RMAppAttempt;
import dev.heddle.manager.container.ContainerExit;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.scheduler.state.Allocation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a job in place of a master: starts each task group once its dependencies succeed, and decides the outcome. */
public final class JobDriver implements AppDriver {
    private static final int MAX_REASONS = 5;

    private final RMContext context;
    private final RMApp app;
    private final TaskCounter counter = new TaskCounter(null);
    private final Map<String, JobTaskGroup> groups = new LinkedHashMap<>();
    private final Map<String, List<JobTaskGroup>> dependents = new HashMap<>();

    /** The groups whose tasks may turn out to wait for twins in vain. */
    private final Deque<JobTaskGroup> mayBeStranded = new ArrayDeque<>();

    private final boolean hasService;
    private boolean countedAsService;
    private RMAppAttempt attempt;

    /** The failed task that comes first in the spec, which gives the job its exit code. */
    private @Nullable TaskFailure firstFailure;

    /** Posted for a look at the job, or at a group's ask, that must wait until the current heartbeat or pass is over. */
    public record Review(Runnable action) implements Event {}

    public JobDriver(RMContext context, RMApp app) {
        this.context = context;
        this.app = app;
        this.hasService = app.spec().tasks().stream().anyMatch(TaskSpec::service);
        this.attempt = new RMAppAttempt(context, this, app.id().attempt(1));
        for (int place = 0; place < app.spec().tasks().size(); place++) {
            JobTaskGroup group = new JobTaskGroup(context, app, place, counter, each -> review(each, false));
            groups.put(group.spec().name(), group);
        }
        groups.values().forEach(this::link);
    }

    /** A gang starts and is retried as a whole, so where either side is one, twins wait for the whole group. */
    private void link(JobTaskGroup group) {
        Set<String> whole = new LinkedHashSet<>(group.spec().after());
        for (Input input : group.spec().inputs()) {
            if (input.app() == null) {
                JobTaskGroup source = group(Objects.requireNonNull(input.group()));
                if (input.sameIndex() && !source.spec().gang() && !group.spec().gang()) {
                    Twins.link(source, group);
                } else {
                    whole.add(source.spec().name());
                }
            }
        }
        group.dependencies.dependOn(List.copyOf(whole), group.killed.cancelled());
        whole.forEach(needed ->
                dependents.computeIfAbsent(needed, name -> new ArrayList<>()).add(group));
    }

    @Override
    public void start() {
        attempt.register(null);
        groups.values().forEach(this::releaseIfReady);
    }

    @Override
    public void recover(RecoveredState.App stored) {
        attempt = RMAppAttempt.recover(context, this, stored.attempts().get(0).attempt());
        for (TaskRecord record : stored.tasks()) {
            Task task = record.task();
            group(task.name()).recoverTask(record);
            if (task.state() == Task.State.FAILED) {
                noteFailure(new TaskFailure(group(task.name()), task));
            }
        }

        for (ContainerRecord record : stored.containers()) {
            group(Objects.requireNonNull(record.container().task())).recoverContainer(record.container());
        }
        if (counter.of(Task.State.RUNNING) != stored.containers().size()) {
            throw new IllegalStateException("a running task has no container");
        }
        countAsService(hasService && stored.tasks().iterator().hasNext());
        groups.values().forEach(JobTaskGroup::recovered);
        groups.values().stream().filter(JobTaskGroup::cannotSucceed).forEach(this::skipDependents);
        groups.values().forEach(this::releaseIfReady);
        skipStranded(JobTaskGroup::recovered);
        if (firstFailure != null) {
            // The doubt that kept it from ending may not have been recovered.
            groups.values().stream()
                    .filter(group -> group.hasFailed() && isOver())
                    .findFirst()
                    .ifPresent(group -> group.retries.reviewLater());
        }
    }

    @Override
    public void readinessChanged() {
        groups.values().forEach(group -> group.ask(true));
    }

    @Override
    public Runnable prepareChange(AppChange change) {
        if (change.taskTimeout() == null && change.maxParallel() == null && change.count() == null) {
            return () -> {};
        }
        TaskRequests requests = new TaskRequests(app);
        Controls changed = requests.limits(change);
        JobTaskGroup resized = change.count() == null
                ? null
                : group(requests.serviceToResize(change).name());
        if (resized != null && resized.dependencies.isSkipped()) {
            throw ProblemException.conflict(
                    resized.spec().name() + " was skipped, since a group that it needs has failed");
        }
        return () -> {
            app.control(changed);
            groups.values().forEach(JobTaskGroup::applyLimits);
            if (resized != null) {
                review(resized, false);
            }
        };
    }

    @Override
    public String killTasks(KillTasksRequest request, String why) {
        TaskRequests requests = new TaskRequests(app);
        JobTaskGroup group = group(requests.groupToKillIn(request).name());
        BitSet indexes = TaskRequests.indexes(request, group.spec());
        if (group.spec().service()) {
            group.service.restartNow(indexes, why);
        } else {
            app.control(TaskRequests.bounded(group.killed.controlsAfterKilling(indexes)));
            group.killed.kill(indexes, why);
        }
        String tasks = group.spec().name() + "[" + Indexes.format(indexes) + "]";
        app.timeline().noteDetail("TASKS_KILLED", tasks + " " + why, null);
        if (group.cannotSucceed()) {
            skipDependents(group);
        }
        review(group, false);
        return tasks;
    }

    @Override
    public Iterable<TaskRecord> taskRecords() {
        List<Supplier<Stream<TaskRecord>>> byGroup =
                groups.values().stream().map(JobTaskGroup::records).toList();
        return () -> byGroup.stream().flatMap(Supplier::get).iterator();
    }

    @Override
    public void granted(List<Allocation> allocations) {
        app.run();
        countAsService(true);
        JobTaskGroup group = group(allocations.get(0).request().askId());
        if (group.spec().gang()) {
            app.unmatchedOutputs().forget(group.spec().name());
        }
        group.granted(allocations, attempt);
    }

    @Override
    public void containerEnded(RMContainer container) {
        if (!app.isOpen()) {
            return;
        }
        JobTaskGroup group = group(container.task().group());
        Task task = group.containerEnded(container);
        ContainerExit exit = group.retries.exitOf(container);

        if (task.state() == Task.State.FAILED) {
            app.timeline().noteDetail("TASK_FAILED", JobTask.describe(task) + " " + exit.phrase(), container.id());
            noteFailure(new TaskFailure(group, task, exit));
            skipDependents(group);
        } else if (task.state() == Task.State.KILLED) {
            skipDependents(group);
        } else if (group.spec().service()) {
            if (ServiceRestarts.isWorthNoting(task) && app.controls().ending() == null) {
                String pause = Durations.format(Duration.ofMillis(ServiceRestarts.pauseMs(task)));
                app.timeline()
                        .note(
                                "TASK_RESTARTING",
                                describeTry(task, exit, container) + ", and starts again in " + pause,
                                container.id());
            }
        } else if (task.state() == Task.State.PENDING) {
            app.timeline().noteDetail("TASK_INTERRUPTED", describeTry(task, exit, container), container.id());
        } else if (group.hasSucceeded()) {
            app.timeline().noteDetail("GROUP_SUCCEEDED", "every task of " + task.name() + " has succeeded", null);
            dependentsOf(group).forEach(this::releaseIfReady);
        }
        review(group, true);
    }

    private static String describeTry(Task task, ContainerExit exit, RMContainer container) {
        return JobTask.describe(task) + " " + exit.phrase() + " in try " + task.tries() + " on " + container.site();
    }

    private void review(JobTaskGroup group, boolean containerEnded) {
        if (!app.isOpen()) {
            return;
        }
        if (group.review(containerEnded)) {
            recountFailures();
        }
        noteProgressOf(group);
        skipStranded(each -> {
            if (each.review(false)) {
                recountFailures();
            }
        });
        if (isOver()) {
            context.dispatcher().post(new Review(this::finish));
        }
    }

    private void noteProgressOf(JobTaskGroup group) {
        if (group.dependencies.awaitsTwins()) {
            mayBeStranded.add(group);
        } else if (group.isOver()) {
            mayBeStranded.addAll(group.twins().takers);
        }
    }

    /** @param settle is given each group that has just been left with nothing to run */
    private void skipStranded(Consumer<JobTaskGroup> settle) {
        while (!mayBeStranded.isEmpty()) {
            JobTaskGroup group = mayBeStranded.remove();
            if (group.dependencies.skipStranded()) {
                skipDependents(group);
                settle.accept(group);
                noteProgressOf(group);
            }
        }
    }

    private boolean isOver() {
        if (counter.unfinished() == 0) {
            return firstFailure == null || groups.values().stream().noneMatch(group -> group.retries.awaitsVerdict());
        }
        return firstFailure != null
                && app.spec().onFailure() == AppSpec.OnFailure.ABORT
                && groups.values().stream().anyMatch(group -> group.retries.hasFailedBeyondDoubt());
    }

    /** After failed tasks have been given another try, because their node was at fault. */
    private void recountFailures() {
        TaskFailure before = firstFailure;
        firstFailure = null;
        for (JobTaskGroup group : groups.values()) {
            group.retries
                    .firstFailed()
                    .ifPresent(task -> noteFailure(
                            before != null && before.task().equals(task) ? before : new TaskFailure(group, task)));
            if (group.dependencies.isSkipped()) {
                group.dependencies.unskip(group.killed.cancelled());
            }
            noteProgressOf(group);
        }
        groups.values().stream().filter(JobTaskGroup::cannotSucceed).forEach(this::skipDependents);
    }

    @Override
    public void warned(RMContainer container, Instant deadline) {
        container.expectPreemption(deadline);
        app.timeline()
                .noteDetail(
                        "PREEMPTION_WARNING", container.task() + " will be preempted at " + deadline, container.id());
    }

    @Override
    public void spared(RMContainer container) {
        container.expectPreemption(null);
        app.timeline()
                .noteDetail(
                        "PREEMPTION_WITHDRAWN", container.task() + " will not be preempted after all", container.id());
    }

    /** Waits for the node to confirm the stop, because the retry must not overlap this try. */
    @Override
    public void preempt(RMContainer container, String why) {
        container.stop(ExitReason.PREEMPTED, why);
    }

    /** Ends the job. It runs after all exits of the same heartbeat, so that none of those tasks is recorded as killed. */
    private void finish() {
        if (isOver()) {
            app.end(firstFailure != null ? firstFailure.outcomeOf(app, counter) : outcomeWithoutFailure());
        }
    }

    private AppOutcome outcomeWithoutFailure() {
        int killed = counter.of(Task.State.KILLED);
        return killed == 0
                ? AppOutcome.succeeded("")
                : AppOutcome.unsuccessful(
                        FinalStatus.KILLED,
                        "KILLED",
                        killed + " of " + counter.total() + " tasks were killed, and "
                                + counter.of(Task.State.SUCCEEDED) + " succeeded",
                        "run the rest with `heddle rerun " + app.id() + " --failed`");
    }

    private void noteFailure(TaskFailure failure) {
        if (firstFailure == null || failure.isBefore(firstFailure)) {
            firstFailure = failure;
        }
    }

    private void releaseIfReady(JobTaskGroup group) {
        if (!group.dependencies.isSkipped() && !group.dependencies.awaitsAny(this::hasSucceeded)) {
            group.release();
            noteProgressOf(group);
        }
    }

    private void skipDependents(JobTaskGroup failed) {
        Deque<JobTaskGroup> toSkip = new ArrayDeque<>(dependentsOf(failed));
        while (!toSkip.isEmpty()) {
            JobTaskGroup group = toSkip.remove();
            if (!group.dependencies.isSkipped()) {
                group.abandon();
                noteProgressOf(group);
                toSkip.addAll(dependentsOf(group));
            }
        }
    }

    public Set<String> skippedGroups() {
        return groups.values().stream()
                .filter(group -> group.dependencies.isSkipped())
                .map(group -> group.spec().name())
                .collect(Collectors.toUnmodifiableSet());
    }

    public Map<String, TaskCounts> taskCountsByGroup() {
        return groups.values().stream()
                .collect(Collectors.toUnmodifiableMap(group -> group.spec().name(), JobTaskGroup::taskCounts));
    }

    @Override
    public void appEnded(AppOutcome outcome) {
        groups.values().forEach(JobTaskGroup::abandon);
        countAsService(false);
        attempt.appEnded(outcome);
    }

    @Override
    public List<Reason> why() {
        return Stream.of(
                        reasons(group -> group.service.why(), 2 * MAX_REASONS),
                        reasons(group -> Stream.concat(group.whyAvoiding(), group.whyLimited()), MAX_REASONS),
                        reasons(group -> group.dependencies.whyBlocked(this::hasSucceeded), MAX_REASONS),
                        reasons(group -> group.dependencies.whyTwinsWait(), MAX_REASONS))
                .flatMap(List::stream)
                .toList();
    }

    private List<Reason> reasons(Function<JobTaskGroup, Stream<Reason>> ofGroup, int most) {
        return groups.values().stream().flatMap(ofGroup).limit(most).toList();
    }

    private boolean hasSucceeded(String name) {
        return group(name).hasSucceeded();
    }

    @Override
    public RMAppAttempt attempt() {
        return attempt;
    }

    @Override
    public double progress() {
        return (double) (counter.of(Task.State.SUCCEEDED) + counter.of(Task.State.FAILED)) / counter.total();
    }

    @Override
    public TaskCounts taskCounts() {
        return counter.view();
    }

    @Override
    public boolean hasService() {
        return hasService;
    }

    private void countAsService(boolean running) {
        if (hasService && running != countedAsService) {
            countedAsService = running;
            context.suspended().countService(app.user(), running ? 1 : -1);
        }
    }

    private JobTaskGroup group(String name) {
        return Objects.requireNonNull(groups.get(name), name);
    }

    private List<JobTaskGroup> dependentsOf(JobTaskGroup group) {
        return dependents.getOrDefault(group.spec().name(), List.of());
    }
}
