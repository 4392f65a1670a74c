package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Env;
import dev.heddle.api.Grant;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterKey;
import dev.heddle.api.Node;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.token.ContainerToken;
import dev.heddle.token.Signer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An agent that keeps the protocol, and whose processes run until a test ends them. */
public final class TestNode {
    public final NodeId id;
    public final Map<ContainerId, Launch> running = new LinkedHashMap<>();
    public final List<NodeReply.Start> started = new ArrayList<>();
    public final List<NodeReply.Stop> stopped = new ArrayList<>();
    public final List<NodeReply.Signalling> signalled = new ArrayList<>();
    public final List<AppId> finishedApps = new ArrayList<>();
    /** The commands to resize that a test has yet to answer. */
    final List<NodeReply.Resize> resizes = new ArrayList<>();

    final List<Heartbeat.Resized> resized = new ArrayList<>();
    public final Map<AppId, String> systemCredentials = new HashMap<>();
    public boolean up = true;
    public boolean obeysStops = true;
    public String instanceId = "first";
    public Health health = Health.HEALTHY;
    public Map<String, String> labels = Map.of();
    public List<String> gpus = List.of();
    public List<String> withdrawnGpus = List.of();
    public long responseId;
    MasterKey key;
    public final Map<Integer, Signer> keys = new HashMap<>();

    private final TestCluster cluster;
    private final Resources size;
    private final Set<ContainerId> seen = new HashSet<>();
    private final Map<ContainerId, ContainerStatus> completed = new LinkedHashMap<>();

    TestNode(TestCluster cluster, NodeId id, Resources size) {
        this.cluster = cluster;
        this.id = id;
        this.size = size;
    }

    public void register() {
        NodeReply reply = cluster.call(cluster.rm
                .nodes()
                .register(new NodeRegistration(
                        id, "http://" + id, "/r1", size, labels, instanceId, health, statuses(), List.of(), gpus)));
        responseId = reply.responseId();
        withdrawnGpus = reply.withdrawnGpus();
        takeKey(reply);
    }

    private void takeKey(NodeReply reply) {
        if (reply.masterKey() != null) {
            key = reply.masterKey();
            keys.put(key.keyId(), new Signer(key));
        }
    }

    public CompletableFuture<NodeReply> send(long responseId) {
        return cluster.rm
                .nodes()
                .heartbeat(id, new Heartbeat(responseId, health, statuses(), null, null, key.keyId(), resized));
    }

    public NodeReply heartbeat() {
        NodeReply reply = cluster.call(send(responseId));
        if (reply.action() == NodeAction.RESYNC) {
            register();
            return heartbeat();
        }
        responseId = reply.responseId();
        takeKey(reply);
        withdrawnGpus = reply.resources() == null ? withdrawnGpus : reply.withdrawnGpus();
        reply.systemCredentials().forEach(given -> systemCredentials.put(given.appId(), given.credentials()));
        reply.forget().forEach(completed::remove);
        reply.stop().forEach(this::stop);
        for (NodeReply.Start start : reply.launch()) {
            if (start(start.containerId(), start.launch())) {
                started.add(start);
            }
        }
        resized.clear();
        resizes.addAll(reply.resize());
        finishedApps.addAll(reply.finishedApps());
        signalled.addAll(reply.signal());
        return reply;
    }

    /** As a master would ask it to. */
    public void start(Grant grant) {
        ContainerToken token = ContainerToken.verify(grant.token(), keys::get, cluster.clock.millis());
        start(token.container(), Launch.of(Command.shell("work")));
        heartbeat();
    }

    private boolean start(ContainerId container, Launch launch) {
        boolean fresh = seen.add(container);
        if (fresh) {
            running.put(container, launch);
        }
        return fresh;
    }

    private void stop(NodeReply.Stop stop) {
        stopped.add(stop);
        ContainerId container = stop.containerId();
        if (obeysStops && (running.remove(container) != null || seen.add(container))) {
            completed.put(
                    container,
                    new ContainerStatus(container, ContainerStatus.State.COMPLETED, 143, stop.reason(), null, null));
        }
    }

    /** Ends a process without telling the server yet. */
    public void end(ContainerId container, int exitCode) {
        end(ContainerStatus.exited(container, exitCode));
    }

    public void end(ContainerStatus status) {
        assertThat(running.remove(status.containerId())).isNotNull();
        completed.put(status.containerId(), status);
    }

    public void exit(ContainerId container, int exitCode) {
        end(container, exitCode);
        cluster.heartbeats();
    }

    public void exitAll(int exitCode) {
        List.copyOf(running.keySet()).forEach(container -> end(container, exitCode));
        cluster.heartbeats();
    }

    public void wipe() {
        instanceId += "'";
        running.clear();
        seen.clear();
        completed.clear();
    }

    /** The running container of a task, such as {@code count[3]}. */
    public ContainerId containerOf(String task) {
        return running.keySet().stream()
                .filter(each -> taskOf(running.get(each)).equals(task))
                .findFirst()
                .orElseThrow();
    }

    public List<String> runningTasks() {
        return running.values().stream().map(TestNode::taskOf).toList();
    }

    public List<String> startedTasks() {
        return started.stream().map(start -> taskOf(start.launch())).toList();
    }

    /** The master that was launched here last. */
    public TestMaster master() {
        Launch launch = started.stream()
                .map(NodeReply.Start::launch)
                .filter(each -> each.env().containsKey(Env.ATTEMPT_ID))
                .reduce((first, second) -> second)
                .orElseThrow();
        return masterOf(launch);
    }

    List<TestMaster> runningMasters() {
        return List.copyOf(running.values()).stream()
                .filter(launch -> launch.env().containsKey(Env.ATTEMPT_ID))
                .map(this::masterOf)
                .toList();
    }

    private TestMaster masterOf(Launch launch) {
        return new TestMaster(
                cluster,
                AttemptId.parse(launch.env().get(Env.ATTEMPT_ID)),
                launch.secrets().get(Env.ATTEMPT_TOKEN));
    }

    public ContainerId containerOf(TestMaster master) {
        return running.keySet().stream()
                .filter(each ->
                        master.attempt.toString().equals(running.get(each).env().get(Env.ATTEMPT_ID)))
                .findFirst()
                .orElseThrow();
    }

    public Node view() {
        return cluster.call(cluster.rm.views().node(id));
    }

    private static String taskOf(Launch launch) {
        return launch.env().get(Env.TASK_NAME) + "[" + launch.env().get(Env.TASK_INDEX) + "]";
    }

    private List<ContainerStatus> statuses() {
        return Stream.concat(
                        running.keySet().stream().map(each -> ContainerStatus.of(each, ContainerStatus.State.RUNNING)),
                        completed.values().stream())
                .toList();
    }
}
