package dev.heddle.manager.simulation;

import dev.heddle.api.AppDependency;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Drain;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.MemoryStore;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.TaskRecord;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Judges each commit from the stored rows alone, without asking the manager: ids, limits, and what may never change. */
final class Ledger {
    private final World world;
    private final MemoryStore store;
    private final Function<NodeId, ModelAgent> agents;
    private final Runs runs;
    private final Map<ContainerId, Container> live = new LinkedHashMap<>();
    private final Map<ContainerId, Container> latest = new HashMap<>();
    private final Set<ContainerId> over = new HashSet<>();
    private final Map<AttemptId, Integer> totals = new HashMap<>();
    private final Map<AttemptId, Integer> grants = new HashMap<>();
    private final Map<AppId, FinalStatus> verdicts = new HashMap<>();
    private final Set<String> keys = new HashSet<>();
    /** As of the commit before the one that is being judged. */
    private final Map<AppId, Controls> controlsBefore = new HashMap<>();

    private final Set<List<Object>> killedTasks = new HashSet<>();
    private final Set<List<Object>> groupsJustGranted = new HashSet<>();

    Ledger(World world, MemoryStore store, Function<NodeId, ModelAgent> agents, Runs runs) {
        this.world = world;
        this.store = store;
        this.agents = agents;
        this.runs = runs;
    }

    void asked(AttemptId attempt, int total) {
        totals.put(attempt, total);
    }

    boolean knows(ContainerId id) {
        return live.containsKey(id) || isOver(id);
    }

    /** A grant that ended with its attempt, within one commit of being made, was never written. */
    boolean isOver(ContainerId id) {
        return over.contains(id) || (!live.containsKey(id) && hasEnded(id.attempt()));
    }

    private boolean hasEnded(AttemptId attempt) {
        return store.attempts.containsKey(attempt)
                && (store.attempts.get(attempt).attempt().finishedAt() != null
                        || store.apps.get(attempt.app()).app().state().ended());
    }

    void committed(ChangeSet changes) {
        changes.submissions().forEach(this::submission);
        groupsJustGranted.clear();
        changes.containers().forEach(row -> container(row.container()));
        changes.droppedContainers().forEach(this::end);
        List.copyOf(live.keySet()).stream()
                .filter(id -> !store.containers.containsKey(id))
                .forEach(this::end);
        changes.tasks().forEach(this::task);
        changes.apps().forEach(row -> app(row.app()));
        changes.attempts().forEach(row -> world.meetIf(row.attempt().id().number() > 1, Occurrence.NEW_ATTEMPT));
        if (!changes.containers().isEmpty()) {
            checkNodes();
            checkQueues();
            checkGroups();
        }
        changes.apps().forEach(row -> controlsBefore.put(row.app().id(), row.controls()));
    }

    private void submission(SubmissionRecord row) {
        if (row.idempotencyKey() != null) {
            world.check(keys.add(row.idempotencyKey()), "a repeated submission makes one application", row.id());
            return;
        }
        Application app = store.apps.get(row.id()).app();
        long minute = app.submittedAt().toEpochMilli() / 60_000;
        world.check(keys.add(app.name() + " " + minute), "a tick makes one application", app);
        long live = store.apps.values().stream()
                .filter(each -> each.live() && each.app().name().equals(app.name()))
                .count();
        world.check(live <= 1 || app.name().startsWith("overlap"), "no tick submits while the last is live", app);
        world.met.add(Occurrence.TICK_SUBMITTED);
    }

    /** The kill has been acknowledged. Only a task that had failed before it may be given another try. */
    void killed(AppId app, String group, int index) {
        boolean failed = store.tasks.values().stream()
                .anyMatch(row -> row.app().equals(app)
                        && row.task().name().equals(group)
                        && row.task().index() == index
                        && row.task().state() == Task.State.FAILED);
        if (!failed) {
            killedTasks.add(List.of(app, group, index));
        }
    }

    private void checkMayStart(Container container) {
        AppId app = container.id().app();
        for (AppDependency needed : spec(app).afterApps()) {
            AppRecord other = store.apps.get(needed.id());
            world.check(
                    !other.live() && needed.isMetBy(other.app().finalStatus()),
                    "nothing starts before its afterApps are met",
                    container);
            world.met.add(Occurrence.AFTER_APP_MET);
        }
        Controls before = controlsBefore.getOrDefault(app, Controls.NONE);
        Controls now = store.apps.get(app).controls();
        world.check(
                before.heldBy() == null || !Objects.equals(before.readyAt(), now.readyAt()),
                "a held job starts nothing",
                container);
        if (container.task() != null) {
            world.check(
                    !killedTasks.contains(List.of(app, container.task(), container.index())),
                    "a killed task never runs again",
                    container);
            groupsJustGranted.add(List.of(app, container.task()));
        }
    }

    /** The group's limits before this commit and after it. A grant in the commit was made under one of them. */
    private Stream<TaskSpec> limitsOf(Container container) {
        AppId app = container.id().app();
        return Stream.of(
                        controlsBefore.getOrDefault(app, Controls.NONE),
                        store.apps.get(app).controls())
                .map(controls -> controls.applyTo(Runs.group(spec(app), container.task())));
    }

    private void container(Container now) {
        ContainerId id = now.id();
        world.log("stored", id, now.state(), now.nodeId(), Objects.toString(now.exitReason(), ""));
        Container before = latest.put(id, now);
        if (before == null) {
            countGrant(now);
            checkMayStart(now);
            checkEndsBeforeDrain(now);
            checkPoolAndLifetime(now);
        } else {
            world.check(
                    before.nodeId().equals(now.nodeId()) && before.grantedAt().equals(now.grantedAt()),
                    "no id is issued twice",
                    before,
                    now);
        }
        if (over.contains(id)) {
            world.check(now.equals(before), "a container's end is final", before, now);
        } else if (now.state() == Container.State.COMPLETED) {
            end(id);
            checkEnd(now);
        } else {
            live.put(id, now);
        }
    }

    /** Only grants that are later than the order count, since both may be in one commit. */
    private void checkEndsBeforeDrain(Container container) {
        NodeRecord node = store.nodes.get(container.nodeId());
        Drain drain = node == null ? null : node.node().drain();
        if (drain != null && drain.startsAt() != null && container.grantedAt().isAfter(drain.since())) {
            world.check(
                    container.task() != null
                            && limitsOf(container)
                                    .map(TaskSpec::timeout)
                                    .anyMatch(timeout -> timeout != null
                                            && !container
                                                    .grantedAt()
                                                    .plus(timeout)
                                                    .isAfter(drain.startsAt())),
                    "only work that ends in time starts before a drain",
                    container,
                    drain);
        }
    }

    private void checkPoolAndLifetime(Container container) {
        AppSpec spec = spec(container.id().app());
        boolean asksForPool = container.task() != null
                && Runs.group(spec, container.task()).placement().labels().containsKey("pool");
        world.check(
                asksForPool == ModelAgent.isInPool(container.nodeId()),
                "work runs on a node with an exclusive label if, and only if, it asks for it",
                container);
        Application app = store.apps.get(container.id().app()).app();
        if (Workload.BRIEF.equals(spec.queue()) && app.startedAt() != null) {
            world.check(
                    !container.grantedAt().isAfter(app.startedAt().plus(Workload.BRIEF_LIFETIME)),
                    "nothing starts after its queue's lifetime",
                    container,
                    app);
        }
    }

    private void countGrant(Container container) {
        AttemptId attempt = container.id().attempt();
        if (!container.master() && container.task() == null) {
            world.check(
                    grants.merge(attempt, 1, Integer::sum) <= totals.getOrDefault(attempt, 0),
                    "an ask gets no more than its total",
                    container.id());
        }
    }

    private void end(ContainerId id) {
        live.remove(id);
        over.add(id);
    }

    private void checkEnd(Container container) {
        switch (container.exitReason()) {
            case EXITED ->
                world.check(
                        runs.exitedWith(container.id(), container.exitCode()),
                        "a stored result is the real one",
                        container);
            case NODE_LOST -> {
                world.met.add(Occurrence.LOST_WITH_NODE);
                world.check(
                        agents.apply(container.nodeId())
                                .mayHaveBeenLostSince(container.grantedAt().toEpochMilli()),
                        "a container is lost only with its node",
                        container);
            }
            case TIMEOUT -> world.met.add(Occurrence.TIMED_OUT);
            case PREEMPTED ->
                world.met.add(
                        ModelAgent.isInPool(container.nodeId())
                                ? Occurrence.PREEMPTED_IN_PARTITION
                                : Occurrence.PREEMPTED);
            case DRAINED -> world.met.add(Occurrence.DRAINED);
            case RELEASED -> world.met.add(Occurrence.RELEASED);
            case EXPIRED -> world.met.add(Occurrence.GRANT_EXPIRED);
            default -> {}
        }
    }

    private void task(TaskRecord row) {
        Task task = row.task();
        TaskSpec group = spec(row.app()).tasks().get(row.group());
        int retries = group.retries();
        world.check(
                task.failures() >= 0 && (group.retryOnLoss() || row.history().excused() == 0),
                "only a failure that may be repeated is excused",
                row);
        world.check(
                task.state() != Task.State.RUNNING || row.history().losses() < group.maxNodeLosses(),
                "a task keeps to its maxNodeLosses",
                row);
        world.check(row.history().excused() <= 5, "a task is excused five times at most", row);
        world.meetIf(row.history().excused() > 0, Occurrence.FAILURE_EXCUSED);
        world.meetIf(
                row.history().excused() > 0 && (group.gang() || group.count() == 1), Occurrence.LONE_FAILURE_EXCUSED);
        world.meetIf(
                group.retryOnLoss() && task.state() == Task.State.FAILED && task.exitReason() == ExitReason.NODE_LOST,
                Occurrence.LOST_TOO_OFTEN);
        world.check(
                group.service() || task.failures() <= retries + (task.state() == Task.State.FAILED ? 1 : 0),
                "a task keeps to its retries",
                row);
        world.check(
                task.state() != Task.State.SUCCEEDED || runs.exitedWith(task.containerId(), 0),
                "a stored result is the real one",
                row);
    }

    private void app(Application app) {
        FinalStatus status = app.finalStatus();
        FinalStatus before = verdicts.put(app.id(), status);
        if (before != status) {
            world.log("stored", app.id(), app.queue(), status, app.diagnostics());
            world.check(
                    before == null || before == FinalStatus.UNDEFINED, "an application's end is final", before, app);
            if (status != FinalStatus.UNDEFINED) {
                runs.checkCheckpointsHaveArrived(app.id());
            }
        }
        world.meetIf(store.apps.get(app.id()).controls().ending() != null, Occurrence.END_AWAITED_CHECKPOINT);
        boolean job = app.kind() == Application.Kind.JOB;
        boolean succeeded = status == FinalStatus.SUCCEEDED;
        world.check(
                status != FinalStatus.FAILED
                        || world.hasFaultyNode
                        || store.apps.get(app.id()).controls().of("g0").timeout() != null
                        || !Workload.cannotFail(spec(app.id())),
                "faults alone fail no job",
                app);
        world.check(
                !job || !succeeded || app.tasks().succeeded() == app.tasks().total(),
                "a job succeeds only with all its tasks",
                app);
        if (job
                && before != status
                && status == FinalStatus.FAILED
                && app.diagnostics().contains(" tasks failed;")) {
            checkTwinsRan(app);
        }
        world.meetIf(job && succeeded, Occurrence.JOB_SUCCEEDED);
        world.meetIf(job && status == FinalStatus.FAILED, Occurrence.JOB_FAILED);
        world.meetIf(succeeded && app.kind() == Application.Kind.MASTER, Occurrence.MASTER_SUCCEEDED);
        world.meetIf(succeeded && app.kind() == Application.Kind.UNMANAGED, Occurrence.UNMANAGED_SUCCEEDED);
        Reason failure = store.apps.get(app.id()).failure();
        world.meetIf(failure != null && failure.code().equals("AFTER_APP_FAILED"), Occurrence.AFTER_APP_FAILED);
        world.meetIf(
                failure != null
                        && failure.code().equals("TIMEOUT")
                        && spec(app.id()).timeout() == null,
                Occurrence.LIFETIME_OVER);
        world.meetIf(status == FinalStatus.KILLED, Occurrence.APP_KILLED);
    }

    /** For a job that ran until nothing was left: a task is skipped only if something that it needs did not succeed. */
    private void checkTwinsRan(Application app) {
        Map<List<Object>, Task.State> states = new HashMap<>();
        store.tasks.values().stream()
                .filter(row -> row.app().equals(app.id()))
                .forEach(row -> states.put(
                        List.of(row.task().name(), row.task().index()),
                        row.task().state()));
        for (TaskSpec group : spec(app.id()).tasks()) {
            boolean onlyTwins = !group.inputs().isEmpty()
                    && group.after().isEmpty()
                    && !group.gang()
                    && group.inputs().stream()
                            .noneMatch(input ->
                                    Runs.group(spec(app.id()), input.group()).gang());
            BitSet cancelled =
                    store.apps.get(app.id()).controls().of(group.name()).cancelledSet();
            for (int index = 0; onlyTwins && index < group.count(); index++) {
                int twin = index;
                boolean ready = group.inputs().stream()
                        .allMatch(input -> states.get(List.of(input.group(), twin)) == Task.State.SUCCEEDED);
                world.check(
                        (ready && !cancelled.get(index)) == states.containsKey(List.of(group.name(), index)),
                        "a task runs if, and only if, its twins have succeeded",
                        app.id(),
                        group.name(),
                        index);
                world.meetIf(!ready, Occurrence.TWIN_SKIPPED);
            }
        }
    }

    void checkSize(ContainerId id) {
        Container stored = live.get(id);
        if (stored != null && stored.askId().equals(ModelMaster.ASK) && stored.task() == null) {
            Resources inForce = agents.apply(stored.nodeId()).sizes.of(id);
            world.check(
                    inForce.fitsIn(stored.resources()),
                    "a container holds all that its node lets it use",
                    stored,
                    inForce);
        }
    }

    private void checkNodes() {
        live.keySet().forEach(this::checkSize);
        Map<NodeId, Resources> used = new TreeMap<>();
        live.values().forEach(each -> used.merge(each.nodeId(), each.resources(), Resources::plus));
        used.forEach((node, held) -> {
            Resources size = agents.apply(node).size;
            world.check(held.fitsIn(size), "a node holds no more than its size", node, held);
            world.meetIf(held.equals(size), Occurrence.NODE_FULL);
        });
    }

    private void checkQueues() {
        Resources capped = Resources.NONE;
        Resources cappedInPool = Resources.NONE;
        Set<AppId> narrow = new LinkedHashSet<>();
        for (Container container : live.values()) {
            Application app = store.apps.get(container.id().app()).app();
            if (app.queue().equals(Workload.CAPPED) && ModelAgent.isInPool(container.nodeId())) {
                cappedInPool = cappedInPool.plus(container.resources().with(Resources.GPU, 0));
            } else if (app.queue().equals(Workload.CAPPED)) {
                capped = capped.plus(container.resources());
            } else if (app.queue().equals(Workload.NARROW)) {
                narrow.add(app.id());
            }
        }
        world.check(
                capped.with(Resources.GPU, 0).fitsIn(Workload.CAPPED_MAX),
                "a queue holds no more than its max",
                capped);
        world.check(narrow.size() <= Workload.NARROW_MAX_APPS, "a queue runs no more than its maxRunningApps", narrow);
        world.check(cappedInPool.fitsIn(Workload.CAPPED_MAX_IN_POOL), "a partition has its own max", cappedInPool);
        world.meetIf(cappedInPool.equals(Workload.CAPPED_MAX_IN_POOL), Occurrence.PARTITION_AT_MAX);
        world.meetIf(capped.equals(Workload.CAPPED_MAX), Occurrence.QUEUE_AT_MAX);
        world.meetIf(narrow.size() == Workload.NARROW_MAX_APPS, Occurrence.QUEUE_AT_MAX_APPS);
    }

    private void checkGroups() {
        Map<List<Object>, Set<Integer>> indexes = new HashMap<>();
        for (Container container : live.values()) {
            if (container.task() != null) {
                AppId app = container.id().app();
                Set<Integer> running =
                        indexes.computeIfAbsent(List.of(app, container.task()), group -> new HashSet<>());
                world.check(running.add(container.index()), "a task holds one container at a time", container);
                int limit = limitsOf(container)
                        .mapToInt(group -> Objects.requireNonNullElse(group.maxParallel(), Integer.MAX_VALUE))
                        .max()
                        .orElseThrow();
                // A lower limit stops nothing that runs.
                if (groupsJustGranted.contains(List.of(app, container.task()))) {
                    world.check(running.size() <= limit, "a group keeps to its maxParallel", container);
                    world.meetIf(running.size() == limit, Occurrence.GROUP_AT_MAX_PARALLEL);
                }
            }
        }
    }

    private AppSpec spec(AppId app) {
        return store.submissions.get(app).spec();
    }
}
