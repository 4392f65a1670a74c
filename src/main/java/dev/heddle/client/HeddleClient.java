package dev.heddle.client;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppEvent;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.AuditFilter;
import dev.heddle.api.ClientKey;
import dev.heddle.api.Cluster;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Durations;
import dev.heddle.api.Experimental;
import dev.heddle.api.FileLimits;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.HadoopToken;
import dev.heddle.api.Headers;
import dev.heddle.api.HostLists;
import dev.heddle.api.Identity;
import dev.heddle.api.Internal;
import dev.heddle.api.IssuedId;
import dev.heddle.api.KeyStatus;
import dev.heddle.api.KillRequest;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.Node;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.api.Output;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueActivity;
import dev.heddle.api.QueueFileInfo;
import dev.heddle.api.QueueFileReply;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.RerunRequest;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.Task;
import dev.heddle.api.TaskGroup;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.api.Upload;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.api.UserStanding;
import dev.heddle.api.Why;
import dev.heddle.json.Json;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What users do with a cluster: submit, watch and stop applications. Safe to share between threads.
 *
 * <pre>{@code
 * HeddleClient heddle = new HeddleClient(Connection.fromEnvironment());
 * TaskSpec greet = TaskSpec.builder("greet", Launch.of(Command.shell("echo hello"))).count(10).build();
 * AppId id = heddle.submit(AppSpec.builder().tasks(greet).build()).id();
 * System.out.println(heddle.awaitEnd(id).finalStatus());
 * }</pre>
 */
public final class HeddleClient {
    private static final Duration LONGEST_POLL = Duration.ofSeconds(30);
    private static final Duration BACKUP_WAIT = Duration.ofHours(1);
    private static final int MAX_LOG_CHUNK_BYTES = 1 << 20;

    private final Connection connection;

    public HeddleClient(Connection connection) {
        this.connection = connection;
    }

    /** Submits one application, however often the request has to be sent. */
    public Application submit(AppSpec spec) {
        return submit(spec, UUID.randomUUID().toString());
    }

    /** Submitting the same spec under the same key, even from another process, gives the first application again. */
    public Application submit(AppSpec spec, String idempotencyKey) {
        ApiRequest request = ApiRequest.post(spec, "apps").header(Headers.IDEMPOTENCY_KEY, idempotencyKey);
        return connection.call(request, Application.class);
    }

    public Identity whoami() {
        return connection.call(ApiRequest.get("whoami"), Identity.class);
    }

    /** Only this answer has the token's secret. For admins, as are the next two. */
    public Token createToken(TokenRequest request) {
        return connection.call(ApiRequest.post(request, "tokens"), Token.class);
    }

    public Listing<Token> tokens() {
        return connection.list(ApiRequest.get("tokens"), Token.class);
    }

    public Token revokeToken(String id) {
        return connection.call(ApiRequest.post(Map.of(), "tokens", id, "revoke"), Token.class);
    }

    /** The caller's own delegation token, for the RPC ports of a server with {@code --yarn-conf}. */
    public HadoopToken createHadoopToken() {
        return connection.call(ApiRequest.post(Map.of(), "tokens", "hadoop"), HadoopToken.class);
    }

    /** An id for a spec that has to know its own. */
    public AppId newId() {
        return connection
                .call(ApiRequest.post(Map.of(), "apps", "ids"), IssuedId.class)
                .id();
    }

    public Application app(AppId id) {
        return app(id.toString());
    }

    /** Finds an application by its full id, or by its number alone, such as {@code 17}. */
    public Application app(String id) {
        return connection.call(ApiRequest.get("apps", id), Application.class);
    }

    /** Newest first. */
    public Listing<Application> apps(AppFilter filter) {
        return apps(filter, null);
    }

    /** Only those that have ended with this status, also if a master reported it and is therefore {@code FINISHED}. */
    public Listing<Application> apps(AppFilter filter, @Nullable FinalStatus finalStatus) {
        String states = filter.states().stream().sorted().map(Enum::name).collect(Collectors.joining(","));
        ApiRequest request = ApiRequest.get("apps")
                .query("state", states.isEmpty() ? null : states)
                .query("finalStatus", finalStatus)
                .query("user", filter.user())
                .query("queue", filter.queue())
                .query("tag", filter.tag())
                .query("name", filter.name())
                .query("from", filter.from())
                .query("to", filter.to());
        return connection.list(request, Application.class);
    }

    /** Who changed what, newest first. For administrators. */
    public Listing<AuditEntry> audit(AuditFilter filter) {
        ApiRequest request = ApiRequest.get("audit")
                .query("user", filter.user())
                .query("action", filter.action())
                .query("target", filter.target())
                .query("refused", filter.refused())
                .query("from", filter.from())
                .query("to", filter.to());
        return connection.list(request, AuditEntry.class);
    }

    /** Resource-seconds by queue, user or tag. */
    public UsageReport usage(UsageQuery query) {
        String groups = query.groupBy().stream().map(UsageQuery.Group::word).collect(Collectors.joining(","));
        ApiRequest request = ApiRequest.get("usage")
                .query("from", query.from())
                .query("to", query.to())
                .query("groupBy", groups)
                .query("queue", query.queue())
                .query("user", query.user());
        return connection.call(request, UsageReport.class);
    }

    /** Returns when the application has ended, well or badly. */
    public Application awaitEnd(AppId id) {
        Application app;
        do {
            app = awaitEnd(id, LONGEST_POLL);
        } while (!app.state().ended());
        return app;
    }

    /** Returns the application when it has ended, or as it is when the time is up. */
    public Application awaitEnd(AppId id, Duration atMost) {
        long beganNanos = System.nanoTime();
        Duration left = atMost.isNegative() ? Duration.ZERO : atMost;
        while (true) {
            if (Thread.currentThread().isInterrupted()) {
                throw new UnreachableException("interrupted while waiting for " + id, null);
            }
            Duration wait = left.compareTo(LONGEST_POLL) < 0 ? left : LONGEST_POLL;
            ApiRequest request = ApiRequest.get("apps", id).query("wait", Durations.format(wait));
            Application app = connection.call(request.heldFor(wait), Application.class);
            left = atMost.minusNanos(System.nanoTime() - beganNanos);
            if (app.state().ended() || left.compareTo(Duration.ofMillis(1)) < 0) {
                return app;
            }
        }
    }

    /** Does nothing to an application that has ended. The reason goes into the diagnostics. A job with checkpoints ends once they have arrived. */
    public Application kill(AppId id, @Nullable String reason) {
        return connection.call(ApiRequest.post(new KillRequest(reason), "apps", id, "kill"), Application.class);
    }

    /** Kills some of a job's tasks. The others carry on, and the groups that come after these are skipped. */
    public Application killTasks(AppId id, KillTasksRequest which) {
        return connection.call(
                ApiRequest.post(which, "apps", id, "tasks", "kill").once(), Application.class);
    }

    /** Keeps a job from starting any more tasks. Those that run carry on. */
    public Application hold(AppId id) {
        return change(id, AppChange.ofHold(true));
    }

    public Application release(AppId id) {
        return change(id, AppChange.ofHold(false));
    }

    /** Submits an ended job again, whole or only the tasks that did not succeed, and returns the new one. */
    public Application rerun(AppId id, boolean onlyFailed) {
        return rerun(id, new RerunRequest(onlyFailed, List.of()));
    }

    /** The same, with some of its files replaced or its {@link #spec} edited. */
    public Application rerun(AppId id, RerunRequest how) {
        ApiRequest request = ApiRequest.post(how, "apps", id, "rerun");
        return connection.call(request.once(), Application.class);
    }

    public Application change(AppId id, AppChange change) {
        return connection.call(ApiRequest.patch(change, "apps", id).once(), Application.class);
    }

    /** For its owner and admins. */
    public ShownSpec spec(AppId id) {
        return connection.call(ApiRequest.get("apps", id, "spec"), ShownSpec.class);
    }

    /** For the application's owner, its master and admins. */
    @Experimental
    public ClientKey clientKey(AttemptId attempt) {
        return connection.call(
                ApiRequest.get("apps", attempt.app(), "client-key").query("attempt", attempt.number()),
                ClientKey.class);
    }

    /** Why the application waits, or why it failed. */
    public Why why(AppId id) {
        return connection.call(ApiRequest.get("apps", id, "why"), Why.class);
    }

    public ScheduleClient schedules() {
        return new ScheduleClient(connection);
    }

    public Listing<Attempt> attempts(AppId id) {
        return connection.list(ApiRequest.get("apps", id, "attempts"), Attempt.class);
    }

    /** In the order of granting. A container's id serves as a cursor, to get the ones that are newer. */
    public Listing<Container> containers(AppId id) {
        return containers(id, null, null);
    }

    /** The containers of one task group, or of one index, or both; null means any. */
    public Listing<Container> containers(AppId id, @Nullable String task, @Nullable Integer index) {
        ApiRequest request = ApiRequest.get("apps", id, "containers");
        return connection.list(request.query("task", task).query("index", index), Container.class);
    }

    /** Those of {@link #containers} that were stopped, and whose agents may still hand over outputs. */
    public Listing<Container> stoppingContainers(AppId id, @Nullable String task, @Nullable Integer index) {
        ApiRequest request = ApiRequest.get("apps", id, "containers").query("stopping", true);
        return connection.list(request.query("task", task).query("index", index), Container.class);
    }

    public Container container(ContainerId id) {
        return connection.call(ApiRequest.get("containers", id), Container.class);
    }

    public StreamClient streams() {
        return new StreamClient(connection);
    }

    /** A job's groups of tasks, with the limits that are in force. */
    public Listing<TaskGroup> groups(AppId id) {
        return connection.list(ApiRequest.get("apps", id, "groups"), TaskGroup.class);
    }

    public Listing<Task> tasks(AppId id) {
        return tasks(id, null, null);
    }

    /** The tasks of one group, or in one state, or both; null means any. */
    public Listing<Task> tasks(AppId id, @Nullable String name, Task.@Nullable State state) {
        return connection.list(
                ApiRequest.get("apps", id, "tasks").query("name", name).query("state", state), Task.class);
    }

    /** The application's timeline, oldest first. */
    public Listing<AppEvent> events(AppId id) {
        return connection.list(ApiRequest.get("apps", id, "events"), AppEvent.class);
    }

    /** The names of a container's logs, such as {@code stdout} and {@code stderr}. */
    public Listing<String> logNames(ContainerId id) {
        return connection.list(ApiRequest.get("containers", id, "logs"), String.class);
    }

    /**
     * Up to 1 MiB of a log, from a position on. If there is nothing yet, waits up to {@code wait} for bytes or for the
     * container's end. To follow a log, call again with {@link LogChunk#nextOffset} until a chunk is complete.
     */
    public LogChunk log(ContainerId id, String name, long offset, Duration wait) {
        return log(id, name, offset, wait, MAX_LOG_CHUNK_BYTES);
    }

    /** The same with another limit, of 1,024 bytes or more. Larger chunks are faster. */
    public LogChunk log(ContainerId id, String name, long offset, Duration wait, int maxBytes) {
        ApiRequest request = ApiRequest.get("containers", id, "logs", name)
                .query("offset", offset)
                .query("maxBytes", maxBytes)
                .query("waitMs", wait.isZero() ? null : wait.toMillis());
        return chunk(request.heldFor(wait), offset, maxBytes);
    }

    /** Like {@link #log}, but from the start of the log's last {@code lines} lines, and without waiting. */
    public LogChunk logTail(ContainerId id, String name, int lines) {
        return chunk(ApiRequest.get("containers", id, "logs", name).query("tail", lines), 0, MAX_LOG_CHUNK_BYTES);
    }

    /**
     * Begins or renews the lease of a {@linkplain Connection#withLogReader reader}; call it every five seconds. With
     * {@code allLogs}, the reader must read every container's {@code stdout} and {@code stderr}.
     */
    public void attachLogReader(AppId id, String reader, boolean allLogs) {
        connection.send(
                ApiRequest.withoutBody("PUT", "apps", id, "log-readers", reader).query("allLogs", allLogs));
    }

    /** Ends that lease for good. */
    public void detachLogReader(AppId id, String reader) {
        connection.send(ApiRequest.withoutBody("DELETE", "apps", id, "log-readers", reader));
    }

    /** Throws what an upload of this many bytes would get now: 413 if it is too large, or 507 if there is no room. */
    @Internal
    public void checkRoomFor(long size) {
        connection.send(ApiRequest.get("files", "limits").query("uploadSize", size));
    }

    public FileLimits fileLimits() {
        return connection.call(ApiRequest.get("files", "limits"), FileLimits.class);
    }

    /**
     * Streams a file to the server, for launches to name by the answer's source.
     *
     * @throws java.io.UncheckedIOException if the content cannot be read
     */
    public Upload upload(Content content) {
        return connection.call(ApiRequest.sending("POST", content, "application/octet-stream", "files"), Upload.class);
    }

    /** The upload with this digest, if the server has it. */
    public Optional<Upload> findUpload(String sha256) {
        return ProblemException.unless(404, () -> connection.send(ApiRequest.withoutBody("HEAD", "files", sha256)))
                .map(reply -> Upload.of(sha256, reply.number("Content-Length", 0)));
    }

    public Download openUpload(String sha256) {
        return new Download(connection, ApiRequest.get("files", sha256));
    }

    /** What was kept of each task's latest try that had outputs, or of one group's or index's; null means any. */
    public Listing<Output> outputs(AppId id, @Nullable String task, @Nullable Integer index) {
        return connection.list(
                ApiRequest.get("apps", id, "outputs").query("task", task).query("index", index), Output.class);
    }

    /** The containers whose outputs were kept, and have since expired or been evicted; chosen as for {@link #outputs}. */
    public Listing<ContainerId> expiredOutputs(AppId id, @Nullable String task, @Nullable Integer index) {
        return connection.list(
                ApiRequest.get("apps", id, "outputs", "expired")
                        .query("task", task)
                        .query("index", index),
                ContainerId.class);
    }

    public Download openOutput(Output output) {
        return new Download(
                connection,
                ApiRequest.get("containers", output.containerId(), "outputs").query("path", output.path()));
    }

    /** A zip archive of all that the server keeps. Each call makes another, so a broken one cannot be resumed. */
    public InputStream openBackup() {
        return connection.send(ApiRequest.get("backup").heldFor(BACKUP_WAIT).streamed()).stream();
    }

    public Cluster cluster() {
        return connection.call(ApiRequest.get("cluster"), Cluster.class);
    }

    public Listing<Node> nodes() {
        return connection.list(ApiRequest.get("nodes"), Node.class);
    }

    /** Gives a node no new work until it is resumed. */
    public Node drain(NodeId id, DrainRequest request) {
        return connection.call(ApiRequest.post(request, "nodes", id, "drain").once(), Node.class);
    }

    public Node resume(NodeId id) {
        return connection.call(ApiRequest.post(Map.of(), "nodes", id, "resume").once(), Node.class);
    }

    public Node change(NodeId id, NodeChange change) {
        return connection.call(ApiRequest.patch(change, "nodes", id).once(), Node.class);
    }

    public KeyStatus keys() {
        return connection.call(ApiRequest.get("keys"), KeyStatus.class);
    }

    /** Makes a new key for the nodes. Tokens under older keys stay good until they expire. */
    public KeyStatus rollKeys() {
        return connection.call(ApiRequest.post(Map.of(), "keys", "roll"), KeyStatus.class);
    }

    public HostLists hostLists() {
        return connection.call(ApiRequest.get("hosts"), HostLists.class);
    }

    /** Nodes that the lists shut out are shut down, with their containers. */
    public HostLists setHostLists(HostLists lists) {
        return connection.call(
                ApiRequest.put(Json.text(lists), "application/json", "hosts").once(), HostLists.class);
    }

    public Node node(NodeId id) {
        return connection.call(ApiRequest.get("nodes", id), Node.class);
    }

    /** The node's live containers, ordered by id. */
    public Listing<Container> containersOn(NodeId id) {
        return connection.list(ApiRequest.get("nodes", id, "containers"), Container.class);
    }

    public Listing<QueueInfo> queues() {
        return connection.list(ApiRequest.get("queues"), QueueInfo.class);
    }

    /** Each user's standing in the leaves where users take turns. */
    public Listing<UserStanding> standings() {
        return connection.list(ApiRequest.get("queues", "users"), UserStanding.class);
    }

    @Experimental
    public Listing<QueueActivity> queueActivity() {
        return connection.list(ApiRequest.get("queues", "activity"), QueueActivity.class);
    }

    /** The queue file that is in force. */
    public QueueFileInfo queueFile() {
        return connection.call(ApiRequest.get("queues", "config"), QueueFileInfo.class);
    }

    /** Puts a queue file in force: YAML, JSON or Hadoop's XML. One that is refused changes nothing. */
    public QueueFileReply applyQueueFile(String text) {
        return putQueueFile(text, false);
    }

    /** Answers as {@link #applyQueueFile} would, but changes nothing. */
    public QueueFileReply tryQueueFile(String text) {
        return putQueueFile(text, true);
    }

    private QueueFileReply putQueueFile(String text, boolean dryRun) {
        ApiRequest request = ApiRequest.put(text, "text/plain; charset=utf-8", "queues", "config");
        return connection.call(request.query("dryRun", dryRun).once(), QueueFileReply.class);
    }

    private LogChunk chunk(ApiRequest request, long askedOffset, int maxBytes) {
        HttpReply reply = connection.send(request.header("Accept", "*/*").readingAtMost(maxBytes));
        boolean complete = Boolean.parseBoolean(reply.header(Headers.LOG_COMPLETE)) && !reply.cut();
        return new LogChunk(
                reply.body(),
                reply.number(Headers.LOG_OFFSET, askedOffset),
                complete,
                Boolean.parseBoolean(reply.header(Headers.LOG_GAP)));
    }
}
