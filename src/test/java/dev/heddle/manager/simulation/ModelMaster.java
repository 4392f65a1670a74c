package dev.heddle.manager.simulation;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.Ask;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.Grant;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeId;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ResizeRequest;
import dev.heddle.api.ResizeResult;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.master.UnsignedReply;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A master that needs a few containers to succeed, and replaces each that does not. It hangs if a grant, a completion or the result of a resize
 * never reaches it, which is how the simulation notices one that is lost.
 */
final class ModelMaster {
    static final String ASK = "work";

    private static final Launch WORK =
            Launch.of(Command.shell("work")).withEnv(Map.of(ModelAgent.FAILURES_IN_TEN, "1"));

    private final Simulation simulation;
    private final World world;
    private final String host;
    private final AttemptId attempt;
    private final String token;
    private final Consumer<Integer> onExit;
    private final int needed;
    private final boolean startsItsOwn;
    private final Set<ContainerId> known = new HashSet<>();
    private final Set<ContainerId> succeeded = new HashSet<>();
    private final Set<ContainerId> failed = new HashSet<>();
    private final Set<ContainerId> toRelease = new LinkedHashSet<>();
    private final Map<ContainerId, ResizeRequest> unanswered = new LinkedHashMap<>();
    private final Map<ContainerId, NodeId> nodes = new HashMap<>();
    private final Set<ContainerId> resizesSent = new HashSet<>();
    private boolean alive = true;
    private long responseId;
    private int totalSent;

    ModelMaster(Simulation simulation, String host, AttemptId attempt, String token, Consumer<Integer> onExit) {
        this.simulation = simulation;
        this.world = simulation.world;
        this.host = host;
        this.attempt = attempt;
        this.token = token;
        this.onExit = onExit;
        this.needed = world.between(1, world.oneIn(4) ? 9 : 5);
        this.startsItsOwn = world.oneIn(2);
    }

    void register() {
        call(
                "register",
                manager -> manager.masters()
                        .register(attempt, token, MasterAddress.NONE)
                        .thenApply(simulation.promises::toNewMaster),
                registration -> {
                    responseId = registration.responseId();
                    totalSent = 0;
                    world.meetIf(!resizesSent.isEmpty(), Occurrence.RESIZE_SENT_AGAIN);
                    resizesSent.clear();
                    registration.containers().forEach(this::take);
                    allocate();
                });
    }

    /** An omitted ask stays in force, so it is sent only when it has changed, and after each registration. */
    private void allocate() {
        int total = needed + failed.size();
        Ask ask = Ask.of(ASK, total, Workload.SLOT);
        List<Ask> asks = total == totalSent ? List.of() : List.of(startsItsOwn ? ask : ask.withLaunch(WORK));
        AllocateRequest request = new AllocateRequest(
                responseId,
                null,
                Network.TIMEOUT_MS - 1000,
                asks,
                List.copyOf(toRelease),
                null,
                unanswered.values().stream()
                        .filter(resize -> !resizesSent.contains(resize.containerId()))
                        .toList());
        simulation.ledger.asked(attempt, total);
        call(
                "allocate",
                manager -> manager.masters()
                        .allocate(attempt, token, request)
                        .thenApply(UnsignedReply::sign)
                        .thenApply(simulation.promises::toMaster),
                reply -> {
                    responseId = reply.responseId();
                    totalSent = total;
                    request.release().forEach(toRelease::remove);
                    request.resize().forEach(resize -> resizesSent.add(resize.containerId()));
                    reply.resized().forEach(this::hear);
                    hear(reply);
                });
    }

    private void hear(AllocateReply reply) {
        for (Grant grant : reply.allocated()) {
            world.check(!known.contains(grant.containerId()), "a grant is new to its master", grant);
            take(grant);
        }
        for (ContainerStatus status : reply.completed()) {
            if (status.containerId().attempt().equals(attempt)) {
                (status.succeeded() ? succeeded : failed).add(status.containerId());
            }
        }
        if (succeeded.size() < needed || !unanswered.isEmpty()) {
            world.after(world.between(0, 300), this::allocate);
        } else {
            FinishRequest finish = new FinishRequest(FinalStatus.SUCCEEDED, "");
            call(
                    "finish",
                    manager -> manager.masters()
                            .finish(attempt, token, finish)
                            .thenApply(done -> simulation.promises.ended(attempt.app())),
                    done -> exit(0));
        }
    }

    private void hear(ResizeResult result) {
        ContainerId container = result.containerId();
        ResizeRequest request = unanswered.remove(container);
        resizesSent.remove(container);
        if (request != null && result.succeeded()) {
            Resources inForce = simulation.agent(nodes.get(container)).sizes.of(container);
            world.check(
                    ResourceSpec.of(inForce).equals(request.resources()),
                    "a size is in force when its master hears so",
                    result,
                    inForce);
            world.meet(Occurrence.RESIZED, container);
        }
        world.meetIf(result.refusal() == ResizeResult.Refusal.NODE_REFUSED, Occurrence.RESIZE_REFUSED);
        if (request != null && result.resources() != null) {
            maybeResize(container);
        }
    }

    /** To half a slot, one or one and a half, of each resource separately. */
    private void maybeResize(ContainerId container) {
        if (world.oneIn(2)) {
            unanswered.put(
                    container,
                    ResizeRequest.of(
                            container,
                            new Resources(
                                    Workload.SLOT.memoryMb() * world.between(1, 3) / 2,
                                    Workload.SLOT.milliVcores() * world.between(1, 3) / 2,
                                    Map.of())));
        }
    }

    private void take(Grant grant) {
        ContainerId container = grant.containerId();
        if (!known.add(container)) {
            return;
        }
        nodes.put(container, grant.nodeId());
        maybeResize(container);
        if (!container.attempt().equals(attempt)) {
            world.meet(Occurrence.CONTAINER_TAKEN_OVER, container);
        } else if (world.oneIn(10)) {
            toRelease.add(container);
        } else if (startsItsOwn) {
            start(grant, 3);
        }
    }

    /** A grant that cannot be started is left to expire. */
    private void start(Grant grant, int triesLeft) {
        world.after(world.between(1, 2000), () -> {
            boolean started = alive
                    && simulation.network.reaches(host)
                    && simulation.agent(grant.nodeId()).startForMaster(grant.containerId(), WORK);
            if (!started && triesLeft > 1) {
                start(grant, triesLeft - 1);
            }
        });
    }

    private <T> void call(String name, Function<ResourceManager, CompletableFuture<T>> operation, Consumer<T> onReply) {
        simulation.network.send(new Network.Call<>(
                host,
                List.of(name, attempt),
                () -> alive,
                manager -> manager.serve(operation)
                        .whenComplete((reply, failure) -> simulation.promises.refusedMaster(attempt, failure)),
                onReply,
                this::refused));
    }

    private void refused(ProblemException refusal) {
        switch (refusal.code()) {
            case Problem.RESYNC -> {
                world.meet(Occurrence.MASTER_RESYNC, attempt);
                register();
            }
            case Problem.ENDED, Problem.SUPERSEDED -> {
                world.meet(Occurrence.MASTER_DISMISSED, attempt);
                exit(1);
            }
            default -> world.check(false, "a master that keeps the protocol is not refused", attempt, refusal);
        }
    }

    void crash() {
        if (world.oneIn(3)) {
            world.meet(Occurrence.MASTER_HANG, attempt);
            die();
        } else {
            world.meet(Occurrence.MASTER_CRASH, attempt);
            exit(1);
        }
    }

    private void exit(int code) {
        die();
        onExit.accept(code);
    }

    void die() {
        alive = false;
    }

    boolean isAlive() {
        return alive;
    }
}
