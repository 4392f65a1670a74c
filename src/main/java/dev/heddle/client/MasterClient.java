package dev.heddle.client;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AttemptId;
import dev.heddle.api.FinishRequest;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.NodeId;
import dev.heddle.api.RegisterReply;
import java.time.Duration;
import java.util.Map;

/** The calls of a master to the server, as they are on the wire. Most masters want {@link ApplicationMaster}. */
public final class MasterClient implements MasterCalls {
    private final Connection connection;
    private final String attempt;

    public MasterClient(Connection connection, AttemptId attempt, String attemptToken) {
        this.connection = connection.withToken(attemptToken);
        this.attempt = attempt.toString();
    }

    @Override
    public RegisterReply register(MasterAddress address) {
        return connection.call(ApiRequest.post(address, "attempts", attempt, "register"), RegisterReply.class);
    }

    @Override
    public AllocateReply allocate(AllocateRequest request) {
        ApiRequest call = ApiRequest.post(request, "attempts", attempt, "allocate");
        return connection.call(call.heldFor(Duration.ofMillis(request.waitMs())), AllocateReply.class);
    }

    /** Lets the node fetch an upload for the containers that this master starts there. */
    public void declareUpload(NodeId node, String sha256) {
        connection.send(ApiRequest.post(Map.of(), "attempts", attempt, "nodes", node.toString(), "uploads", sha256));
    }

    @Override
    public void finish(FinishRequest request) {
        connection.send(ApiRequest.post(request, "attempts", attempt, "finish"));
    }
}
