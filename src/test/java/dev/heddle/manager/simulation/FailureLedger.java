package dev.heddle.manager.simulation;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.api.Suspension;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.MemoryStore;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.NodeRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Judges, from the stored rows, what the manager makes of failures: where work runs again, and what it gives up on. */
final class FailureLedger {
    private static final long AVOIDS_FOR_MS = 60_000;

    private final World world;
    private final MemoryStore store;
    private final Runs runs;
    private final Set<ContainerId> granted = new HashSet<>();
    private final Set<ContainerId> ended = new HashSet<>();

    /** For each task and each application's master, its latest try if that has failed. */
    private final Map<List<Object>, Container> lastFailed = new HashMap<>();

    /** Applications, each with a node on which it has failed, and which it may therefore avoid as a whole. */
    private final Set<List<Object>> failedOn = new HashSet<>();

    private final Map<ContainerId, Container> failedBefore = new HashMap<>();
    private final Map<NodeId, Integer> failuresSinceSuccess = new HashMap<>();
    private final Map<NodeId, Suspension> suspensions = new HashMap<>();
    private final Map<NodeId, Long> openSinceMs = new HashMap<>();
    private final Map<NodeId, Integer> gpusBefore = new HashMap<>();
    private int epoch;

    FailureLedger(World world, MemoryStore store, Runs runs) {
        this.world = world;
        this.store = store;
        this.runs = runs;
    }

    void committed(ChangeSet changes) {
        if (epoch != store.epoch) {
            epoch = store.epoch;
            openSinceMs.clear();
        }
        changes.nodes().forEach(row -> noteWhetherOpen(row.node()));
        List<Container> rows = changes.containers().stream()
                .map(ContainerRecord::container)
                .sorted(Comparator.comparing(Container::id))
                .toList();
        List<Container> ends = rows.stream()
                .filter(row -> row.state() == Container.State.COMPLETED && !ended.contains(row.id()))
                .toList();
        ends.stream()
                .filter(FailureLedger::hasFailed)
                .forEach(row -> failedOn.add(List.of(row.id().app(), row.nodeId())));
        for (Container row : rows) {
            if (granted.add(row.id())) {
                checkAvoidsNode(row);
                checkGpuCount(row);
            }
            if (row.state() == Container.State.COMPLETED && ended.add(row.id()) && hasFailed(row)) {
                lastFailed.put(workOf(row), row);
                failuresSinceSuccess.merge(row.nodeId(), 1, Integer::sum);
            }
        }
        changes.nodes().forEach(row -> checkSuspension(row.node(), ends));
        // Within one commit the order is unknown, so its failures still count.
        ends.stream()
                .filter(FailureLedger::hasSucceeded)
                .forEach(success -> failuresSinceSuccess.put(success.nodeId(), (int) ends.stream()
                        .filter(row -> row.nodeId().equals(success.nodeId()) && hasFailed(row))
                        .count()));
        changes.nodes().forEach(row -> gpusBefore.put(row.node().id(), gpusOf(row)));
        changes.attempts().forEach(row -> checkMayFollow(row.attempt()));
        changes.apps().forEach(row -> checkGivenUp(row.app()));
    }

    private static List<Object> workOf(Container container) {
        AppId app = container.id().app();
        return container.task() != null
                ? List.of(app, container.task(), container.index())
                : List.of(container.master() ? app : container.id());
    }

    private static boolean hasFailed(Container container) {
        return container.exitReason().usesRetry() && !hasSucceeded(container);
    }

    private static boolean hasSucceeded(Container container) {
        return container.exitReason() == ExitReason.EXITED && Objects.equals(container.exitCode(), 0);
    }

    private void noteWhetherOpen(Node node) {
        if (node.state() == Node.State.RUNNING && node.drain() == null) {
            openSinceMs.putIfAbsent(node.id(), world.nowMs());
        } else {
            openSinceMs.remove(node.id());
        }
    }

    private void checkAvoidsNode(Container next) {
        Container failed = lastFailed.remove(workOf(next));
        if (failed == null || failed.exitReason() != ExitReason.EXITED) {
            return;
        }
        TaskSpec group = next.task() == null ? null : Runs.group(spec(next.id().app()), next.task());
        if (group != null && (group.gang() || group.service())) {
            return;
        }
        failedBefore.put(next.id(), failed);
        long failedAtMs = failed.finishedAt().toEpochMilli();
        boolean couldAvoid = next.grantedAt().toEpochMilli() < failedAtMs + AVOIDS_FOR_MS
                && openSinceMs.entrySet().stream()
                        .anyMatch(node -> node.getValue() < failedAtMs
                                && ModelAgent.isInPool(node.getKey()) == ModelAgent.isInPool(failed.nodeId())
                                && !failedOn.contains(List.of(next.id().app(), node.getKey())));
        if (couldAvoid) {
            world.check(
                    !next.nodeId().equals(failed.nodeId()), "a retry avoids the node where it failed", failed, next);
            world.met.add(next.master() ? Occurrence.MASTER_AVOIDED_NODE : Occurrence.TASK_AVOIDED_NODE);
        }
    }

    /** An agent has been told to start the container. */
    void checkAvoidsGpu(ContainerId id, NodeId node, AvoidedGpus avoided) {
        Container failed = failedBefore.get(id);
        if (failed != null
                && failed.nodeId().equals(node)
                && !runs.gpusOf(failed.id()).isEmpty()) {
            world.check(
                    avoided != null && avoided.ids().containsAll(runs.gpusOf(failed.id())),
                    "a retry on the same node avoids the GPU where it failed",
                    failed,
                    id);
            world.met.add(Occurrence.AVOIDED_GPU);
        }
    }

    /** The grant was made either before a withdrawal in the same commit, or after it. */
    private void checkGpuCount(Container grant) {
        if (grant.resources().amount(Resources.GPU) == 0) {
            return;
        }
        long usable = Math.max(gpusOf(store.nodes.get(grant.nodeId())), gpusBefore.getOrDefault(grant.nodeId(), 0));
        long held = store.containers.values().stream()
                .map(ContainerRecord::container)
                .filter(each -> each.nodeId().equals(grant.nodeId()) && each.state() != Container.State.COMPLETED)
                .mapToLong(each -> each.resources().amount(Resources.GPU))
                .sum();
        world.check(held <= usable, "a withdrawn GPU is not granted", grant);
        world.meetIf(held == usable && usable < ModelGpus.IDS.size(), Occurrence.GPU_WITHDRAWN_FROM_FULL_NODE);
    }

    private static int gpusOf(NodeRecord row) {
        return ModelGpus.IDS.size() - withdrawnGpus(row).size();
    }

    static List<String> withdrawnGpus(NodeRecord row) {
        return row.node().overrides() == null
                ? List.of()
                : row.node().overrides().withdrawnGpus();
    }

    private void checkSuspension(Node node, List<Container> ends) {
        Suspension suspension = node.suspension();
        if (suspension == null || suspension.equals(suspensions.put(node.id(), suspension))) {
            return;
        }
        world.met.add(Occurrence.NODE_SUSPENDED);
        world.check(
                failuresSinceSuccess.getOrDefault(node.id(), 0) >= 3,
                "a node is suspended only after three failures with no success between them",
                node);
        world.meetIf(ends.stream().allMatch(end -> end.task() == null), Occurrence.NODE_SUSPENDED_FOR_A_MASTER);
        long out = store.nodes.values().stream()
                .map(row -> row.node().suspension())
                .filter(each -> each != null && each.until().toEpochMilli() > world.nowMs())
                .count();
        world.check(out <= 1, "a small cluster has one node suspended at most", node);
    }

    private void checkMayFollow(Attempt attempt) {
        AppId app = attempt.id().app();
        int earlier = attempt.id().number() - 1;
        if (earlier > 0) {
            int maxAttempts = spec(app).maxAttempts();
            world.check(rememberedFailures(app, earlier) < maxAttempts, "a master keeps to its maxAttempts", attempt);
            world.meetIf(failuresSince(app, earlier, Instant.MIN) >= maxAttempts, Occurrence.FAILURE_FORGOTTEN);
        }
    }

    private void checkGivenUp(Application app) {
        if (app.kind() == Application.Kind.MASTER && app.diagnostics().matches("(?s)attempt \\d+ of \\d+ failed.*")) {
            world.check(
                    rememberedFailures(app.id(), app.attemptId().number())
                            == spec(app.id()).maxAttempts(),
                    "only failures within forgetFailuresAfter end an application",
                    app);
            world.met.add(Occurrence.OUT_OF_ATTEMPTS);
        }
    }

    /** As of the end of that attempt. */
    private long rememberedFailures(AppId app, int number) {
        Duration memory = Objects.requireNonNullElse(spec(app).forgetFailuresAfter(), Duration.ofDays(1));
        Instant endedAt = store.attempts.get(app.attempt(number)).attempt().finishedAt();
        return failuresSince(app, number, endedAt.minus(memory));
    }

    private long failuresSince(AppId app, int lastNumber, Instant since) {
        return store.attempts.values().stream()
                .filter(AttemptRecord::counted)
                .map(AttemptRecord::attempt)
                .filter(each -> each.id().app().equals(app) && each.id().number() <= lastNumber)
                .filter(each -> each.finishedAt().isAfter(since))
                .count();
    }

    private AppSpec spec(AppId app) {
        return store.submissions.get(app).spec();
    }
}
