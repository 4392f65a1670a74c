package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.hadoop.clients.NodeManagerCalls;
import dev.heddle.hadoop.records.YarnRecords;
import dev.heddle.server.auth.AccessRule;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcCaller;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.hadoop.yarn.api.records.LogAggregationStatus;
import org.apache.hadoop.yarn.api.records.SignalContainerCommand;
import org.jspecify.annotations.Nullable;

/** Clients' calls about NodeManagers. Each is made as the caller that its thread is serving. */
record LocalNodeManagerCalls(
        RpcBackend server,
        RpcCaller from,
        ManagerCalls manager,
        Function<NodeId, @Nullable NodeManagerSession> sessions,
        LogAggregationStatuses logs)
        implements NodeManagerCalls {

    /** HTTP has no such route. */
    private static final HttpTwin SIGNAL = new HttpTwin("signalToContainer", AccessRule.OWNER, AuditEntry.SIGNAL);

    @Override
    public void signal(ContainerId id, SignalContainerCommand command) {
        server.guard().call(from, SIGNAL, id.app(), caller -> {
            NodeId node =
                    manager.nodeOf(id).orElseThrow(() -> ProblemException.notFound("there is no live container " + id));
            NodeManagerSession session = sessions.apply(node);
            if (!manager.signalOnAgent(node, YarnRecords.signal(id, command))
                    && (session == null || !session.signal(id, command))) {
                throw ProblemException.conflict("only a container that its node has reported can be signalled, and "
                        + id + " on " + node + " is not one");
            }
            return server.engine().call(Lane.USER, state -> {
                state.audit().changed(caller, AuditEntry.SIGNAL, id.app(), command + " to " + id);
                return CompletableFuture.completedFuture(true);
            });
        });
    }

    @Override
    public LogAggregationStatus logAggregation(Application app) {
        return logs.of(app.id(), app.finishedAt(), Instant.now());
    }

    @Override
    public @Nullable String webUrl(NodeId node) {
        return manager.separateUrl(node);
    }
}
