package dev.heddle.hadoop.nm;

import dev.heddle.agent.masters.ContainerCalls;
import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StartReply;
import dev.heddle.api.YarnOptions;
import dev.heddle.hadoop.containers.NodeCalls;
import dev.heddle.hadoop.records.SubmissionOptions;
import dev.heddle.hadoop.records.YarnIds;
import java.util.List;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.token.SecretManager.InvalidToken;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.security.NMTokenIdentifier;
import org.jspecify.annotations.Nullable;

/** Calls to this agent. Each is made as the master whose NMToken opened the connection that its thread is serving. */
record LocalNodeCalls(ContainerCalls agent, HadoopTokenVerifier secrets) implements NodeCalls {

    @Override
    public ContainerId containerOf(@Nullable Token token) throws InvalidToken {
        return YarnIds.fromYarn(HadoopTokenVerifier.read(token).getContainerID());
    }

    /** A start may be repeated, so the whole call is tried again if the node cannot yet judge one token. */
    @Override
    public StartReply start(List<NodeCalls.Start> starts) {
        StartReply reply = agent.start(
                caller(),
                starts.stream()
                        .map(start -> new ContainerCalls.Start(
                                () -> secrets.verify(start.token()), start.launch(), () -> optionsOf(start)))
                        .toList());
        for (StartReply.Failure failure : reply.failed()) {
            if (failure.code().equals(Problem.UNAVAILABLE)) {
                throw ProblemException.unavailable(failure.detail());
            }
        }
        return reply;
    }

    @Override
    public ContainerStatus status(ContainerId id) {
        return agent.status(caller(), id);
    }

    @Override
    public void stop(ContainerId id) {
        agent.stop(caller(), id);
    }

    @Override
    public void signal(NodeReply.Signalling command) {
        agent.signal(caller(), command);
    }

    /** As on a NodeManager, the token says which logs to aggregate, and the launch who may read them. */
    private static YarnOptions optionsOf(NodeCalls.Start start) {
        try {
            LogAggregationContext logs = HadoopTokenVerifier.read(start.token()).getLogAggregationContext();
            return new YarnOptions(start.acls(), SubmissionOptions.fromYarn(logs), null, false);
        } catch (InvalidToken | IllegalArgumentException e) {
            throw ProblemException.invalid(String.valueOf(e.getMessage()));
        }
    }

    private AttemptId caller() {
        NMTokenIdentifier token = Server.getRemoteUser().getTokenIdentifiers().stream()
                .filter(NMTokenIdentifier.class::isInstance)
                .map(NMTokenIdentifier.class::cast)
                .findFirst()
                .orElseThrow(() -> ProblemException.unauthenticated("this port takes only NMTokens"));
        secrets.checkNotRetired(token);
        return agent.access()
                .admit(NodeId.parse(token.getNodeId().toString()), YarnIds.fromYarn(token.getApplicationAttemptId()));
    }
}
