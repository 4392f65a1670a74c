package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.master.AppOwner;
import dev.heddle.server.auth.BoundedWaits;
import dev.heddle.server.rpc.RpcBackend;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** The sessions' calls to the manager. Each waits for its reply, and throws a {@link ProblemException} if refused. */
final class ManagerCalls implements LaunchCalls {
    private final RpcBackend server;

    /** The threads that call are bounded in number already. */
    private final BoundedWaits waits = new BoundedWaits("the server", Integer.MAX_VALUE);

    ManagerCalls(RpcBackend server) {
        this.server = server;
    }

    NodeReply register(NodeRegistration registration, Runnable nudge, boolean mayReplace) {
        NodeRegistration located = waits.join(() -> server.racks().located(registration));
        return call(manager -> manager.nodes().registerNodeManager(located, nudge, mayReplace));
    }

    NodeReply heartbeat(NodeId node, Heartbeat heartbeat) {
        return waits.join(() -> server.heartbeats()
                .time(() -> server.engine()
                        .callHere(Lane.CLUSTER, manager -> manager.nodes().heartbeat(node, heartbeat))));
    }

    void unregister(NodeId node, UnregisterRequest request) {
        call(manager -> manager.nodes().unregister(node, request));
    }

    @Override
    public void launchFailed(ContainerId master, NodeId node, String why) {
        call(manager -> manager.nodes().launchFailed(master, node, why));
    }

    void keepTokens(List<AppId> apps) {
        call(manager -> {
            manager.renewal().keepAlive(apps);
            return CompletableFuture.completedFuture(true);
        });
    }

    @Override
    public Optional<AppOwner> ownerOf(AppId app) {
        return call(
                manager -> CompletableFuture.completedFuture(manager.masters().ownerOf(app)));
    }

    ToIntFunction<AttemptId> idEpochs() {
        return call(
                manager -> CompletableFuture.completedFuture(manager.masters().idEpochs()));
    }

    /** Null for a node that answers HTTP at the port in its id. */
    @Nullable
    String separateUrl(NodeId node) {
        return read(manager -> manager.views().separateUrls()).get(node);
    }

    /** False unless the container is on an agent. */
    boolean signalOnAgent(NodeId node, NodeReply.Signalling command) {
        return call(manager -> CompletableFuture.completedFuture(manager.nodes().signalOnAgent(node, command)));
    }

    /** Empty unless the container is live. */
    Optional<NodeId> nodeOf(ContainerId container) {
        return read(manager -> manager.views().liveContainers(List.of(container))).stream()
                .findAny()
                .map(Container::nodeId);
    }

    private <T> T read(Function<ResourceManager, CompletableFuture<T>> view) {
        return waits.join(() -> server.engine().read(Lane.USER, view));
    }

    private <T> T call(Function<ResourceManager, CompletableFuture<T>> operation) {
        return waits.join(() -> server.engine().call(Lane.CLUSTER, operation));
    }
}
