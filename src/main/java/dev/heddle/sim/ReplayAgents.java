package dev.heddle.sim;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Env;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;

/**
 * The agents of a replay. They use the real node protocol and start and stop tasks instantly. They heartbeat only when
 * nudged, when a task has ended, or when the manager may have deferred their work. A failing one fails each task after
 * a second.
 */
final class ReplayAgents {
    private static final int PORT = 8042;
    private static final int EXIT_ON_SIGTERM = 143;
    private static final long FAILS_AFTER_MS = 1000;
    private static final int LAUNCHES_OF_A_FULL_REPLY = 256;

    private final SimulatedManager manager;
    private final SimulatedUsers users;
    private final Random random;
    private final Map<NodeId, Agent> agents = new HashMap<>();
    private final Map<ContainerId, Task> running = new HashMap<>();
    private final NavigableSet<Task> byEnd =
            new TreeSet<>(Comparator.comparingLong(Task::endMs).thenComparingLong(Task::number));
    private final Set<Agent> withUpdates = new LinkedHashSet<>();

    /** Under load the manager defers work to a periodic heartbeat. A replay has none, so these must call again. */
    private final Set<Agent> maybeDeferred = new LinkedHashSet<>();

    private long started;

    private static final class Agent {
        final NodeId id;
        final Map<ContainerId, ContainerStatus> completed = new LinkedHashMap<>();
        final boolean failing;
        long responseId;

        Agent(NodeId id, boolean failing, long responseId) {
            this.failing = failing;
            this.id = id;
            this.responseId = responseId;
        }
    }

    private record Task(long number, ContainerId id, Agent agent, LiveJob job, int stage, long startMs, long endMs) {}

    ReplayAgents(SimulatedCluster cluster, SimulatedManager manager, SimulatedUsers users, Random random) {
        this.manager = manager;
        this.users = users;
        this.random = random;
        cluster.nodes().forEach(size -> register(size, agents.size() < cluster.failing()));
    }

    private void register(Resources size, boolean failing) {
        NodeId id = new NodeId(String.format(Locale.ROOT, "node%05d", agents.size() + 1), PORT);
        // Nothing calls the URL, but a node without one is not nudged.
        NodeRegistration registration = new NodeRegistration(
                id, "http://" + id, NodeRegistration.DEFAULT_RACK, size, Map.of(), null, null, List.of(), List.of());
        NodeReply reply = manager.call(rm -> rm.nodes().register(registration));
        agents.put(id, new Agent(id, failing, reply.responseId()));
    }

    boolean areBusy() {
        return !running.isEmpty();
    }

    long nextEndMs() {
        return byEnd.isEmpty() ? Long.MAX_VALUE : byEnd.first().endMs;
    }

    void endDueTasks() {
        while (nextEndMs() <= manager.nowMs()) {
            Task task = byEnd.first();
            end(task, ContainerStatus.exited(task.id, task.agent.failing ? 1 : 0));
            if (task.agent.failing) {
                users.taskFailed(task.job, task.stage, task.startMs);
            } else {
                users.taskSucceeded(task.job, task.stage, task.startMs);
            }
        }
    }

    /** Heartbeats until neither side has anything more to say. */
    void report() {
        reportTogether();
        while (!maybeDeferred.isEmpty()) {
            Agent alone = maybeDeferred.iterator().next();
            apply(alone, manager.await(heartbeat(alone)));
            reportTogether();
        }
    }

    private void reportTogether() {
        while (!withUpdates.isEmpty() || !manager.nudged.isEmpty()) {
            manager.nudged.forEach(id -> withUpdates.add(Objects.requireNonNull(agents.get(id))));
            manager.nudged.clear();
            List<Agent> round = new ArrayList<>(withUpdates);
            withUpdates.clear();
            Collections.shuffle(round, random);
            List<CompletableFuture<NodeReply>> replies = new ArrayList<>();
            round.forEach(agent -> replies.add(heartbeat(agent)));
            for (int i = 0; i < round.size(); i++) {
                NodeReply reply = manager.await(replies.get(i));
                apply(round.get(i), reply);
                if (round.size() > 1
                        && reply.launch().isEmpty()
                        && reply.forget().isEmpty()) {
                    maybeDeferred.add(round.get(i));
                }
            }
        }
    }

    private CompletableFuture<NodeReply> heartbeat(Agent agent) {
        Heartbeat heartbeat = Heartbeat.of(agent.responseId, List.copyOf(agent.completed.values()));
        maybeDeferred.remove(agent);
        return manager.send(rm -> rm.nodes().heartbeat(agent.id, heartbeat));
    }

    private void apply(Agent agent, NodeReply reply) {
        agent.responseId = reply.responseId();
        reply.forget().forEach(agent.completed::remove);
        if (!agent.completed.isEmpty() || reply.launch().size() >= LAUNCHES_OF_A_FULL_REPLY) {
            maybeDeferred.add(agent);
        }
        reply.launch().forEach(start -> start(agent, start));
        reply.stop().forEach(this::stop);
        if (reply.nextHeartbeatMs() == 0) {
            withUpdates.add(agent);
        }
    }

    private void start(Agent agent, NodeReply.Start start) {
        LiveJob job = users.job(start.containerId().app());
        Map<String, String> env = start.launch().env();
        int stage = LiveJob.stageOf(Objects.requireNonNull(env.get(Env.TASK_NAME)));
        long runMs = agent.failing
                ? FAILS_AFTER_MS
                : job.stage(stage).runMs(Integer.parseInt(Objects.requireNonNull(env.get(Env.TASK_INDEX))));
        long nowMs = manager.nowMs();
        Task task = new Task(started++, start.containerId(), agent, job, stage, nowMs, nowMs + runMs);
        running.put(task.id, task);
        byEnd.add(task);
    }

    private void stop(NodeReply.Stop stop) {
        Task task = running.get(stop.containerId());
        if (task != null) {
            end(
                    task,
                    new ContainerStatus(
                            task.id, ContainerStatus.State.COMPLETED, EXIT_ON_SIGTERM, stop.reason(), null, null));
            users.taskStopped(task.job, task.stage, task.startMs, stop.reason());
        }
    }

    private void end(Task task, ContainerStatus status) {
        running.remove(task.id);
        byEnd.remove(task);
        task.agent.completed.put(task.id, status);
        withUpdates.add(task.agent);
    }
}
