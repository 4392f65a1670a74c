package dev.heddle.client;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.FileLimits;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Internal;
import dev.heddle.api.LogBatch;
import dev.heddle.api.LogPart;
import dev.heddle.api.LogReceipt;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.UnregisterRequest;
import java.io.InputStream;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * An agent's calls to the server. Each tries every URL once and does not pause: an agent keeps its own pace, and must
 * send the identical heartbeat again after a failure.
 */
public final class NodeClient {
    private final Connection connection;

    public NodeClient(Connection connection) {
        this.connection = connection.withRetryFor(Duration.ZERO);
    }

    public NodeReply register(NodeRegistration registration) {
        return connection.call(ApiRequest.post(registration, "nodes", "register"), NodeReply.class);
    }

    public NodeReply heartbeat(NodeId node, Heartbeat heartbeat) {
        return connection.call(ApiRequest.post(heartbeat, "nodes", node, "heartbeat"), NodeReply.class);
    }

    /** Connects as the node's end of a stream that the server has ordered. */
    @Internal
    public ContainerStream joinStream(NodeId node, String id) {
        return connection
                .send(ApiRequest.get("nodes", node, "streams", id).upgrading())
                .asContainerStream();
    }

    public LogReceipt sendLogs(NodeId node, LogBatch batch) {
        return connection.call(ApiRequest.post(batch, "nodes", node, "logs"), LogReceipt.class);
    }

    public LogReceipt sendLogPart(NodeId node, LogPart part) {
        return connection.call(ApiRequest.post(part, "nodes", node, "logs", "parts"), LogReceipt.class);
    }

    public void unregister(NodeId node, UnregisterRequest request) {
        connection.send(ApiRequest.post(request, "nodes", node, "unregister"));
    }

    /**
     * Opens an upload for a container of {@code user}. Unlike the other calls, it and its stream keep trying through an
     * outage of {@code retryFor}.
     */
    public Download openUpload(String sha256, String user, Duration retryFor) {
        return openUpload(sha256, user, null, retryFor);
    }

    /** Naming the container spares the server a search among those of the node. */
    @Internal
    public Download openUpload(String sha256, String user, @Nullable ContainerId container, Duration retryFor) {
        return new Download(
                connection.withRetryFor(retryFor),
                ApiRequest.get("files", sha256).query("user", user).query("container", container));
    }

    /** Says that a container uses the node's cached copy of an upload. It too keeps trying for {@code retryFor}. */
    @Internal
    public void useUpload(String sha256, String user, ContainerId container, Duration retryFor) {
        connection
                .withRetryFor(retryFor)
                .send(ApiRequest.withoutBody("HEAD", "files", sha256)
                        .query("user", user)
                        .query("container", container));
    }

    /**
     * Throws unless a server that believes names lets this user, or else a caller without a name, see an application's
     * private data. Its events are the cheapest of those to ask for.
     */
    @Internal
    public void checkSeesInside(@Nullable String user, AppId app) {
        connection.withUser(user).send(ApiRequest.get("apps", app, "events").query("limit", 1));
    }

    /** Throws unless a user who has shown this node a ticket may see an application's private data. */
    @Internal
    public void checkSeesInside(NodeId node, String principal, String user, AppId app) {
        connection.send(ApiRequest.get("nodes", node, "viewers", app)
                .query("principal", principal)
                .query("user", user));
    }

    public FileLimits fileLimits() {
        return connection.call(ApiRequest.get("files", "limits"), FileLimits.class);
    }

    /**
     * Hands over all of a container's outputs, as one tar archive of plain files.
     *
     * @throws java.io.UncheckedIOException if the content cannot be read
     */
    public void putOutputs(ContainerId container, Content tar) {
        putOutputs(container, false, tar);
    }

    /** @param failed whether the container did not succeed, so that no later task takes these as inputs */
    @Internal
    public void putOutputs(ContainerId container, boolean failed, Content tar) {
        connection.send(ApiRequest.sending("PUT", tar, "application/x-tar", "containers", container, "outputs")
                .query("failed", failed ? true : null));
    }

    /** As {@link #putOutputs}, for a task's checkpoint. */
    @Internal
    public void putCheckpoint(ContainerId container, Content tar) {
        connection.send(ApiRequest.sending("PUT", tar, "application/x-tar", "containers", container, "checkpoint"));
    }

    /** A tar archive of a task's checkpoint and inputs. If it breaks off, it must be opened again from its start. */
    @Internal
    public InputStream openInputs(ContainerId container) {
        return connection.send(ApiRequest.get("containers", container, "inputs").streamed()).stream();
    }
}
