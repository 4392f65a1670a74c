package dev.heddle.manager.simulation;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Capabilities;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Env;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Staging;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.manager.ResourceManager;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** A node and its agent. Its processes and its records outlive a crash of the agent, unless the disk is wiped. */
final class ModelAgent {
    /** A launch's variable: out of ten runs, how many exit with 1. */
    static final String FAILURES_IN_TEN = "FAILURES_IN_TEN";

    final NodeId id;
    final Resources size;
    final ModelSizes sizes;
    final ModelGpus gpus = new ModelGpus();

    private final Simulation simulation;
    private final World world;
    private final Map<ContainerId, ContainerStatus> containers = new LinkedHashMap<>();
    private final Map<ContainerId, ModelMaster> masters = new HashMap<>();
    private final Set<ContainerId> seen = new HashSet<>();
    private final Set<ContainerId> checkpointing = new HashSet<>();

    /** The ends that are reported once their checkpoints have been handed over. */
    private final Map<ContainerId, ContainerStatus> saving = new HashMap<>();

    private final Set<AppId> apps = new LinkedHashSet<>();
    /** It fails every task at once, until the faults stop. */
    boolean faulty;

    private int disk;
    private int life;
    private int heardInLife = -1;
    private boolean up;
    private long responseId;
    private boolean resting;
    private long rests;

    /** When it first sent the last call that was answered: the server has heard from it since. */
    private long heardAtMs;

    private boolean leftOrWiped;
    private long mayBeLostUntilMs;

    ModelAgent(Simulation simulation, String host, int slots) {
        this.simulation = simulation;
        this.world = simulation.world;
        this.id = new NodeId(host, 8042);
        this.size = Workload.SLOT.times(slots).with(Resources.GPU, ModelGpus.IDS.size());
        this.sizes = new ModelSizes(simulation, this);
        this.heardAtMs = world.nowMs();
    }

    static boolean isInPool(NodeId node) {
        return node.host().equals(Workload.POOL_HOST);
    }

    void boot() {
        up = true;
        register();
    }

    void crash(boolean wipe) {
        if (up) {
            world.meet(wipe ? Occurrence.AGENT_WIPED : Occurrence.AGENT_CRASH, id);
            goDown();
            if (wipe) {
                List.copyOf(containers.keySet()).forEach(container -> endAtOnce(container, 137, ExitReason.KILLED));
                containers.clear();
                seen.clear();
                apps.clear();
                disk++;
                leftOrWiped = true;
            }
        }
    }

    void shutDown() {
        if (up) {
            world.meet(Occurrence.AGENT_SHUTDOWN, id);
            goDown();
            leftOrWiped = true;
            List.copyOf(containers.keySet()).forEach(container -> endAtOnce(container, 143, ExitReason.DRAINED));
            UnregisterRequest farewell = new UnregisterRequest(responseId, statuses());
            simulation.network.send(new Network.Call<>(
                    id.host(),
                    "unregister",
                    () -> !up,
                    manager -> manager.nodes().unregister(id, farewell),
                    reply -> {},
                    this::refused));
        }
    }

    private void goDown() {
        up = false;
        resting = false;
        life++;
        sizes.crash();
        gpus.withdrawn = List.of();
        world.after(world.oneIn(4) ? world.between(15_000, 60_000) : world.between(100, 5000), this::boot);
    }

    /** Whether, at some time since then, the server had a right to give up on this node's containers. */
    boolean mayHaveBeenLostSince(long sinceMs) {
        return isOutOfTouch() || mayBeLostUntilMs >= sinceMs;
    }

    /** Whether it has heard from the server since it last started. */
    boolean isInTouch() {
        return up && heardInLife == life;
    }

    private boolean isOutOfTouch() {
        return leftOrWiped
                || world.nowMs() - heardAtMs >= world.settings.nodeExpiry().toMillis();
    }

    private void register() {
        NodeRegistration registration = new NodeRegistration(
                id,
                "http://" + id,
                "/r1",
                size,
                Capabilities.withAgentV2(isInPool(id) ? Workload.POOL : Map.of()),
                "disk" + disk,
                Health.HEALTHY,
                statuses(),
                List.copyOf(apps),
                ModelGpus.IDS);
        call(
                List.of("register", registration.instanceId(), List.copyOf(containers.keySet())),
                manager -> manager.nodes().register(registration),
                false);
    }

    private void heartbeat() {
        Heartbeat heartbeat = new Heartbeat(responseId, null, statuses(), null, null, null, sizes.takeReports());
        call("heartbeat", manager -> manager.nodes().heartbeat(id, heartbeat), true);
    }

    private void call(
            Object label, Function<ResourceManager, CompletableFuture<NodeReply>> operation, boolean isHeartbeat) {
        int caller = life;
        long sentAtMs = world.nowMs();
        simulation.network.send(new Network.Call<>(
                id.host(),
                label,
                () -> life == caller,
                manager -> operation.apply(manager).thenApply(simulation.promises::toNode),
                reply -> {
                    if (reply.action() == NodeAction.RESYNC) {
                        world.meet(Occurrence.AGENT_RESYNC, id);
                        register();
                        return;
                    }
                    mayBeLostUntilMs = isOutOfTouch() ? world.nowMs() : mayBeLostUntilMs;
                    // A reply with no commands is not held for a commit, so only a later one shows that the return is
                    // durable.
                    leftOrWiped &= !(isHeartbeat && simulation.isStoredAs(id, "disk" + disk));
                    heardAtMs = sentAtMs;
                    heardInLife = life;
                    obey(reply);
                },
                this::refused));
    }

    private void refused(ProblemException refusal) {
        world.check(false, "an agent that keeps the protocol is not refused", id, refusal);
    }

    private void obey(NodeReply reply) {
        responseId = reply.responseId();
        reply.forget().forEach(containers::remove);
        reply.stop().forEach(stop -> stop(stop.containerId(), stop.reason()));
        gpus.hear(reply);
        reply.launch().forEach(this::start);
        world.meetIf(!reply.signal().isEmpty(), Occurrence.WARNED);
        reply.resize().forEach(sizes::obey);
        reply.finishedApps().forEach(apps::remove);
        resting = true;
        long rest = ++rests;
        world.after(reply.nextHeartbeatMs(), () -> {
            if (rests == rest) {
                wake();
            }
        });
    }

    void wake() {
        if (resting) {
            resting = false;
            heartbeat();
        }
    }

    /** A master's call. Returns false if it did not get through. */
    boolean startForMaster(ContainerId container, Launch launch) {
        boolean reached = up && simulation.network.reaches(id.host());
        if (reached) {
            start(new NodeReply.Start(container, "", Workload.SLOT, launch));
        }
        return reached;
    }

    private void start(NodeReply.Start start) {
        ContainerId container = start.containerId();
        Staging staging = start.staging();
        if (!seen.add(container)) {
            return;
        }
        world.log(id, "starts", container);
        simulation.runs.started(container, start.launch(), staging, this);
        simulation.failures.checkAvoidsGpu(container, id, start.avoidGpus());
        if (staging != null && !staging.checkpoint().isEmpty()) {
            checkpointing.add(container);
        }
        apps.add(container.app());
        containers.put(container, ContainerStatus.of(container, ContainerStatus.State.LOCALIZING));
        world.after(world.between(0, 1000), () -> runOnceItHasAGpu(start, 0));
    }

    private void runOnceItHasAGpu(NodeReply.Start start, long waitedMs) {
        ContainerId container = start.containerId();
        if (!isRunning(container) || saving.containsKey(container)) {
            return;
        }
        if (start.resources().amount(Resources.GPU) == 0 || gpus.take(container, start.avoidGpus(), waitedMs)) {
            run(container, start.launch());
        } else {
            world.after(1000, () -> runOnceItHasAGpu(start, waitedMs + 1000));
        }
    }

    private void run(ContainerId container, Launch launch) {
        containers.put(container, ContainerStatus.of(container, ContainerStatus.State.RUNNING));
        String attempt = launch.env().get(Env.ATTEMPT_ID);
        if (attempt != null) {
            masters.put(
                    container,
                    simulation.startMaster(
                            id.host(),
                            AttemptId.parse(attempt),
                            launch.secrets().get(Env.ATTEMPT_TOKEN),
                            code -> end(container, code, ExitReason.EXITED)));
        } else {
            int code = world.random.nextInt(10) < Integer.parseInt(launch.env().getOrDefault(FAILURES_IN_TEN, "0"))
                    ? 1
                    : 0;
            if ((faulty || gpus.fails(container)) && world.stormy) {
                end(container, 1, ExitReason.EXITED);
            }
            int runMs = world.stormy && world.oneIn(4) ? world.between(20_000, 90_000) : world.between(50, 5000);
            world.after(runMs, () -> end(container, code, ExitReason.EXITED));
        }
        wake();
    }

    private void stop(ContainerId container, ExitReason reason) {
        if (seen.add(container)) {
            if (reason != ExitReason.RELEASED && reason != ExitReason.EXPIRED) {
                containers.put(container, completed(container, null, reason));
            }
        } else {
            world.after(world.between(0, 1500), () -> end(container, 143, reason));
        }
    }

    private void end(ContainerId container, int code, ExitReason reason) {
        if (isRunning(container) && !saving.containsKey(container)) {
            world.log(id, "ends", container, reason, code);
            List<String> itsGpus = gpus.release(container);
            saving.put(container, completed(container, code, reason).withGpus(itsGpus));
            simulation.runs.ended(container, code, itsGpus);
            Optional.ofNullable(masters.remove(container)).ifPresent(ModelMaster::die);
            if (checkpointing.contains(container)) {
                boolean slow = world.stormy && world.oneIn(8);
                world.meetIf(slow && reason != ExitReason.EXITED, Occurrence.SAVED_AFTER_GRACE);
                world.after(slow ? world.between(45_000, 60_000) : world.between(0, 1000), () -> report(container));
            } else {
                report(container);
            }
        }
    }

    private void endAtOnce(ContainerId container, int code, ExitReason reason) {
        end(container, code, reason);
        report(container);
    }

    private void report(ContainerId container) {
        ContainerStatus end = saving.remove(container);
        if (end != null) {
            if (checkpointing.remove(container)) {
                simulation.runs.savedCheckpoint(container);
            }
            containers.put(container, end);
            wake();
        }
    }

    private static ContainerStatus completed(ContainerId container, Integer code, ExitReason reason) {
        return new ContainerStatus(container, ContainerStatus.State.COMPLETED, code, reason, null, null);
    }

    boolean isRunning(ContainerId container) {
        ContainerStatus status = containers.get(container);
        return status != null && status.state() != ContainerStatus.State.COMPLETED;
    }

    /** The containers that it still reports, and the applications whose files it keeps. */
    List<Object> leftovers() {
        List<Object> leftovers = new ArrayList<>(containers.keySet());
        leftovers.addAll(apps);
        return leftovers;
    }

    private List<ContainerStatus> statuses() {
        return List.copyOf(containers.values());
    }
}
