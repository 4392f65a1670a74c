package dev.heddle.client;

import dev.heddle.api.Capabilities;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ProblemException;
import dev.heddle.api.StartReply;
import dev.heddle.api.StartRequest;
import java.util.Map;
import java.util.function.Consumer;

/** A master's calls to the agent of one node. */
public final class AgentClient {
    private final Connection connection;
    private final Consumer<StartRequest> beforeStart;

    /** The connection leads to a grant's {@code nodeUrl}; the token is that node's, from an allocate reply. */
    public AgentClient(Connection connection, String nodeToken) {
        this(connection, nodeToken, request -> {});
    }

    AgentClient(Connection connection, String nodeToken, Consumer<StartRequest> beforeStart) {
        this.connection = connection.withToken(nodeToken);
        this.beforeStart = beforeStart;
    }

    /** Some containers may start while others fail; the reply says which. */
    public StartReply start(StartRequest request) {
        if (request.containers().stream()
                .anyMatch(item -> !Capabilities.neededBy(item.launch()).isEmpty())) {
            refuseOldAgent("run an image", Capabilities.IMAGES);
        } else if (request.containers().stream().anyMatch(item -> Capabilities.needsLaterAgent(item.launch()))) {
            refuseOldAgent("enforce limits, pass input on or choose ports", Capabilities.AGENT_V2);
        }
        beforeStart.accept(request);
        return connection.call(ApiRequest.post(request, "containers"), StartReply.class);
    }

    /** An agent that has this route refuses by itself what it cannot run. An older one would ignore the fields. */
    private void refuseOldAgent(String need, String label) {
        if (ProblemException.unless(404, () -> connection.send(ApiRequest.get("capabilities")))
                .isEmpty()) {
            throw ProblemException.invalid("this node's agent is too old to " + need
                    + "; upgrade it, or ask for nodes labelled " + label + "=true");
        }
    }

    public ContainerStatus status(ContainerId container) {
        return connection.call(ApiRequest.get("containers", container), ContainerStatus.class);
    }

    /** Returns once the stop has begun. The container's end comes in an allocate reply. */
    public void stop(ContainerId container) {
        connection.send(ApiRequest.post(Map.of(), "containers", container, "stop"));
    }
}
