package dev.heddle.server;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.UnregisterRequest;
import java.util.List;
import java.util.Map;

/** The protocol's side of an agent. It has a resource of its own name, so only work that asks for that lands on it. */
final class FakeNode implements AutoCloseable {
    final NodeId id;
    private final Api api;
    private long responseId;

    FakeNode(Api api, NodeId id, String url, String resource) {
        this(api, id, url, resource, Map.of());
    }

    FakeNode(Api api, NodeId id, String url, String resource, Map<String, String> labels) {
        this.api = api;
        this.id = id;
        Resources size = Resources.of(65_536, 64).with(resource, 64);
        NodeRegistration registration =
                new NodeRegistration(id, url, null, size, labels, null, null, List.of(), List.of());
        responseId =
                api.post("nodes/register", registration).as(NodeReply.class).responseId();
    }

    NodeReply beat(ContainerStatus... news) {
        NodeReply reply = api.post("nodes/" + id + "/heartbeat", Heartbeat.of(responseId, List.of(news)))
                .as(NodeReply.class);
        responseId = reply.responseId();
        return reply;
    }

    List<ContainerId> launches() {
        return beat().launch().stream().map(NodeReply.Start::containerId).toList();
    }

    @Override
    public void close() {
        api.post("nodes/" + id + "/unregister", new UnregisterRequest(responseId, List.of()))
                .as(NodeReply.class);
    }
}
