package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.NodeId;
import dev.heddle.hadoop.clients.NodeManagerCalls;
import dev.heddle.hadoop.records.YarnIds;
import dev.heddle.hadoop.rm.renewal.NodeCredentials;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.hadoop.tokens.ContainerClaims;
import dev.heddle.server.auth.RouteRules;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcCaller;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.jspecify.annotations.Nullable;

/**
 * Serves {@link ResourceTracker}, by passing each call to its node's session. Sessions are kept only in memory. A
 * NodeManager that has none after a restart is told to register again, and keeps its containers meanwhile.
 */
public final class ConnectedNodes implements ResourceTracker {
    private static final HttpTwin REGISTER = HttpTwin.of(RouteRules.REGISTER_NODE);
    private static final HttpTwin HEARTBEAT = HttpTwin.of(RouteRules.HEARTBEAT);
    private static final HttpTwin UNREGISTER = HttpTwin.of("POST /api/v1/nodes/{nodeId}/unregister");
    private static final Duration KEEP_SILENT = Duration.ofHours(1);

    private final RpcBackend server;
    private final Function<String, RpcCaller> callers;

    private final SessionServices services;
    private final Map<NodeId, NodeManagerSession> sessions = new ConcurrentHashMap<>();

    /** {@code callers} gives the caller of the current thread, as the NodeManager of a host. */
    public ConnectedNodes(
            RpcBackend server,
            ClusterKeys keys,
            NodeCredentials credentials,
            Configuration conf,
            Function<String, RpcCaller> callers) {
        this.server = server;
        this.callers = callers;

        this.services = SessionServices.start(server, keys, credentials, conf);
        server.aggregation().keepIn(services.logs());
    }

    @Override
    public RegisterNodeManagerResponse registerNodeManager(RegisterNodeManagerRequest request) {
        NodeId id = idOf(request.getNodeId());
        return guarded(REGISTER, id, () -> register(id, request));
    }

    @Override
    public NodeHeartbeatResponse nodeHeartbeat(NodeHeartbeatRequest request) {
        NodeId id = idOf(
                request.getNodeStatus() == null ? null : request.getNodeStatus().getNodeId());
        return guarded(HEARTBEAT, id, () -> {
            NodeManagerSession session = ownSession(id);
            return session == null
                    ? NodeManagerSession.refusal(
                            NodeAction.RESYNC,
                            "node " + id + " is not registered from " + NodeOrigin.current() + "; register again")
                    : session.heartbeat(request);
        });
    }

    /** A NodeManager that stops before it has registered with this server is lost in the usual time. */
    @Override
    public UnRegisterNodeManagerResponse unRegisterNodeManager(UnRegisterNodeManagerRequest request) {
        NodeId id = idOf(request.getNodeId());
        return guarded(UNREGISTER, id, () -> {
            NodeManagerSession session = ownSession(id);
            if (session != null) {
                session.unregister();
            }
            return UnRegisterNodeManagerResponse.newInstance();
        });
    }

    public NodeManagerCalls callsOf(RpcCaller client) {
        return new LocalNodeManagerCalls(server, client, services.manager(), sessions::get, services.logs());
    }

    /** The token with which a master may repeat a resize on the node. Empty unless a NodeManager runs the container. */
    public Optional<Token> tokenAfterResize(ContainerClaims claims) {
        return Optional.ofNullable(sessions.get(claims.node())).flatMap(session -> session.tokenAfterResize(claims));
    }

    /** Forgets the sessions of nodes that have long been silent. */
    public void sweep() {
        sessions.values().removeIf(session -> session.isSilentFor(KEEP_SILENT));
    }

    /** For a server that no longer leads. */
    public void forgetAll() {
        sessions.values().forEach(NodeManagerSession::close);
        sessions.clear();
    }

    public void stop() {
        forgetAll();
        services.stop();
    }

    private RegisterNodeManagerResponse register(NodeId id, RegisterNodeManagerRequest request) {
        NodeManagerSession before = sessions.get(id);
        NodeOrigin origin = NodeOrigin.current();
        boolean mayReplace = before == null || before.origin().equals(origin) || origin.isHost(id.host());
        NodeManagerSession session = new NodeManagerSession(services, id, origin, before);
        RegisterNodeManagerResponse response = session.register(request, mayReplace);
        NodeManagerSession replaced = response.getNodeAction() == NodeAction.NORMAL ? sessions.put(id, session) : null;
        if (replaced != null) {
            replaced.close();
        }
        return response;
    }

    private @Nullable NodeManagerSession ownSession(NodeId id) {
        NodeManagerSession session = sessions.get(id);
        return session != null && session.origin().equals(NodeOrigin.current()) ? session : null;
    }

    private <T> T guarded(HttpTwin twin, NodeId id, Supplier<T> call) {
        return server.guard().call(callers.apply(id.host()), twin, null, caller -> {
            caller.checkSpeaksFor(id);
            return CompletableFuture.completedFuture(call.get());
        });
    }

    private static NodeId idOf(org.apache.hadoop.yarn.api.records.@Nullable NodeId id) {
        if (id == null) {
            throw new IllegalArgumentException("the request names no node");
        }
        return YarnIds.fromYarn(id);
    }
}
