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
import dev.heddle.api.DeletedSchedule;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Durations;
import dev.heddle.api.ExecRequest;
import dev.heddle.api.Experimental;
import dev.heddle.api.FileLimits;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.HadoopToken;
import dev.heddle.api.Headers;
import dev.heddle.api.HostLists;
import dev.heddle.api.Identity;
import dev.heddle.api.IssuedId;
import dev.heddle.api.IssuedStream;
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
import dev.heddle.api.Schedule;
import dev.heddle.api.ScheduleSpec;
import dev.heddle.api.ShownSpec;
import dev.heddle.api.Task;
import dev.heddle.api.TaskGroup;
import dev.heddle.api.TerminalSize;
import dev.heddle.api.Token;
import dev.heddle.api.TokenRequest;
import dev.heddle.api.Upload;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.api.UserStanding;
import dev.heddle.api.Why;
import dev.heddle.json.Json;
import java.io.IOException;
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
        return submit(spec, newKey());
    }

    /** Submitting the same spec under the same key, even from another process, gives the first application again. */
    public Application submit(AppSpec spec, String idempotencyKey) {
        ApiRequest request = ApiRequest.post(spec, "apps").header(Headers.IDEMPOTENCY_KEY, idempotencyKey);
        return call(request, Application.class);
    }

    public Identity whoami() {
        return call(ApiRequest.get("whoami"), Identity.class);
    }

    /** Only this answer has the token's secret. For admins, as are the next two. */
    public Token createToken(TokenRequest request) {
        return call(ApiRequest.post(request, "tokens"), Token.class);
    }

    public Listing<Token> tokens() {
        return list(ApiRequest.get("tokens"), Token.class);
    }

    public Token revokeToken(String id) {
        return call(ApiRequest.post(Map.of(), "tokens", id, "revoke"), Token.class);
    }

    /** The caller's own delegation token, for the RPC ports of a server with {@code --yarn-conf}. */
    public HadoopToken createHadoopToken() {
        return call(ApiRequest.post(Map.of(), "tokens", "hadoop"), HadoopToken.class);
    }

    /** An id for a spec that has to know its own. */
    public AppId newId() {
        return call(ApiRequest.post(Map.of(), "apps", "ids"), IssuedId.class).id();
    }

    public Application app(AppId id) {
        return app(id.toString());
    }

    /** Finds an application by its full id, or by its number alone, such as {@code 17}. */
    public Application app(String id) {
        return call(ApiRequest.get("apps", id), Application.class);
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
        return list(request, Application.class);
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
        return list(request, AuditEntry.class);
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
        return call(request, UsageReport.class);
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
            Application app = call(request.heldFor(wait), Application.class);
            left = atMost.minusNanos(System.nanoTime() - beganNanos);
            if (app.state().ended() || left.compareTo(Duration.ofMillis(1)) < 0) {
                return app;
            }
        }
    }

    /** Does nothing to an application that has ended. The reason goes into the diagnostics. A job with checkpoints ends once they have arrived. */
    public Application kill(AppId id, @Nullable String reason) {
        return call(ApiRequest.post(new KillRequest(reason), "apps", id, "kill"), Application.class);
    }

    /** Kills some of a job's tasks. The others carry on, and the groups that come after these are skipped. */
    public Application killTasks(AppId id, KillTasksRequest which) {
        return call(ApiRequest.post(which, "apps", id, "tasks", "kill"), Application.class);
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
        return sendOnce(request).as(Application.class);
    }

    public Application change(AppId id, AppChange change) {
        return sendOnce(ApiRequest.patch(change, "apps", id)).as(Application.class);
    }

    /** For its owner and admins. */
    public ShownSpec spec(AppId id) {
        return call(ApiRequest.get("apps", id, "spec"), ShownSpec.class);
    }

    /** For the application's owner, its master and admins. */
    @Experimental
    public ClientKey clientKey(AttemptId attempt) {
        return call(
                ApiRequest.get("apps", attempt.app(), "client-key").query("attempt", attempt.number()),
                ClientKey.class);
    }

    /** Why the application waits, or why it failed. */
    public Why why(AppId id) {
        return call(ApiRequest.get("apps", id, "why"), Why.class);
    }

    /** The spec is submitted in the caller's name at each tick. Its uploads are kept while the schedule exists. */
    public Schedule createSchedule(ScheduleSpec schedule) {
        return sendOnce(ApiRequest.post(schedule, "schedules")).as(Schedule.class);
    }

    /** Only an admin may name another user. Null means the caller, or everyone if the caller is an admin. */
    public Listing<Schedule> schedules(@Nullable String user) {
        return list(ApiRequest.get("schedules").query("user", user), Schedule.class);
    }

    /** The user is null for the caller's own, here and in the next two. */
    public Schedule pauseSchedule(@Nullable String user, String name) {
        return sendOnce(ApiRequest.withoutBody("POST", "schedules", name, "pause")
                        .query("user", user))
                .as(Schedule.class);
    }

    public Schedule resumeSchedule(@Nullable String user, String name) {
        return sendOnce(ApiRequest.withoutBody("POST", "schedules", name, "resume")
                        .query("user", user))
                .as(Schedule.class);
    }

    public DeletedSchedule deleteSchedule(@Nullable String user, String name) {
        return sendOnce(ApiRequest.withoutBody("DELETE", "schedules", name).query("user", user))
                .as(DeletedSchedule.class);
    }

    public Listing<Attempt> attempts(AppId id) {
        return list(ApiRequest.get("apps", id, "attempts"), Attempt.class);
    }

    /** In the order of granting. A container's id serves as a cursor, to get the ones that are newer. */
    public Listing<Container> containers(AppId id) {
        return containers(id, null, null);
    }

    /** The containers of one task group, or of one index, or both; null means any. */
    public Listing<Container> containers(AppId id, @Nullable String task, @Nullable Integer index) {
        ApiRequest request = ApiRequest.get("apps", id, "containers");
        return list(request.query("task", task).query("index", index), Container.class);
    }

    public Container container(ContainerId id) {
        return call(ApiRequest.get("containers", id), Container.class);
    }

    /**
     * Runs a command beside a running container's own: as its user, in its folder, variables, limits and image. Closing
     * the stream kills the command. This and the next three give 409 for a container that is not running.
     */
    public ContainerStream exec(ContainerId id, ExecRequest request) {
        return openStream(id, ApiRequest.post(request, "containers", id, "exec"));
    }

    /** For a launch with {@link Stdin#PIPE}. It takes the place of any earlier stream, and says where that left off. */
    public ContainerStream openStdin(ContainerId id) {
        return openStream(id, ApiRequest.post(Map.of(), "containers", id, "stdin"));
    }

    /** For a launch with {@link Stdin#TERMINAL}, once. Closing the stream hangs the terminal up. */
    public ContainerStream openTerminal(ContainerId id, TerminalSize size) {
        return openStream(id, ApiRequest.post(size, "containers", id, "terminal"));
    }

    /** One TCP connection to a port that the launch names. */
    public ContainerStream openPort(ContainerId id, String port) {
        return openStream(id, ApiRequest.post(Map.of(), "containers", id, "ports", port));
    }

    private ContainerStream openStream(ContainerId id, ApiRequest request) {
        IssuedStream issued = call(request, IssuedStream.class);
        ContainerStream stream = connection
                .send(ApiRequest.get("containers", id, "streams", issued.id()).upgrading())
                .asContainerStream();
        try {
            return stream.start();
        } catch (IOException e) {
            stream.close();
            throw new UnreachableException("the stream to " + id + " was lost as it opened", e);
        }
    }

    /** A job's groups of tasks, with the limits that are in force. */
    public Listing<TaskGroup> groups(AppId id) {
        return list(ApiRequest.get("apps", id, "groups"), TaskGroup.class);
    }

    public Listing<Task> tasks(AppId id) {
        return tasks(id, null, null);
    }

    /** The tasks of one group, or in one state, or both; null means any. */
    public Listing<Task> tasks(AppId id, @Nullable String name, Task.@Nullable State state) {
        return list(ApiRequest.get("apps", id, "tasks").query("name", name).query("state", state), Task.class);
    }

    /** The application's timeline, oldest first. */
    public Listing<AppEvent> events(AppId id) {
        return list(ApiRequest.get("apps", id, "events"), AppEvent.class);
    }

    /** The names of a container's logs, such as {@code stdout} and {@code stderr}. */
    public Listing<String> logNames(ContainerId id) {
        return list(ApiRequest.get("containers", id, "logs"), String.class);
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
    public void checkRoomFor(long size) {
        connection.send(ApiRequest.get("files", "limits").query("uploadSize", size));
    }

    public FileLimits fileLimits() {
        return call(ApiRequest.get("files", "limits"), FileLimits.class);
    }

    /**
     * Streams a file to the server, for launches to name by the answer's source.
     *
     * @throws java.io.UncheckedIOException if the content cannot be read
     */
    public Upload upload(Content content) {
        return call(ApiRequest.sending("POST", content, "application/octet-stream", "files"), Upload.class);
    }

    /** The upload with this digest, if the server has it. */
    public Optional<Upload> findUpload(String sha256) {
        try {
            return Optional.of(Upload.of(
                    sha256, connection.send(ApiRequest.head("files", sha256)).number("Content-Length", 0)));
        } catch (ProblemException e) {
            if (e.status() == 404) {
                return Optional.empty();
            }
            throw e;
        }
    }

    public Download openUpload(String sha256) {
        return new Download(connection, ApiRequest.get("files", sha256));
    }

    /** What was kept of each task's latest try that had outputs, or of one group's or index's; null means any. */
    public Listing<Output> outputs(AppId id, @Nullable String task, @Nullable Integer index) {
        return list(ApiRequest.get("apps", id, "outputs").query("task", task).query("index", index), Output.class);
    }

    /** The containers whose outputs were kept, and have since expired or been evicted; chosen as for {@link #outputs}. */
    public Listing<ContainerId> expiredOutputs(AppId id, @Nullable String task, @Nullable Integer index) {
        return list(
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
        return call(ApiRequest.get("cluster"), Cluster.class);
    }

    public Listing<Node> nodes() {
        return list(ApiRequest.get("nodes"), Node.class);
    }

    /** Gives a node no new work until it is resumed. */
    public Node drain(NodeId id, DrainRequest request) {
        return sendOnce(ApiRequest.post(request, "nodes", id, "drain")).as(Node.class);
    }

    public Node resume(NodeId id) {
        return sendOnce(ApiRequest.post(Map.of(), "nodes", id, "resume")).as(Node.class);
    }

    public Node change(NodeId id, NodeChange change) {
        return sendOnce(ApiRequest.patch(change, "nodes", id)).as(Node.class);
    }

    public KeyStatus keys() {
        return call(ApiRequest.get("keys"), KeyStatus.class);
    }

    /** Makes a new key for the nodes. Tokens under older keys stay good until they expire. */
    public KeyStatus rollKeys() {
        return call(ApiRequest.post(Map.of(), "keys", "roll"), KeyStatus.class);
    }

    public HostLists hostLists() {
        return call(ApiRequest.get("hosts"), HostLists.class);
    }

    /** Nodes that the lists shut out are shut down, with their containers. */
    public HostLists setHostLists(HostLists lists) {
        return sendOnce(ApiRequest.put(Json.text(lists), "application/json", "hosts"))
                .as(HostLists.class);
    }

    public Node node(NodeId id) {
        return call(ApiRequest.get("nodes", id), Node.class);
    }

    /** The node's live containers, ordered by id. */
    public Listing<Container> containersOn(NodeId id) {
        return list(ApiRequest.get("nodes", id, "containers"), Container.class);
    }

    public Listing<QueueInfo> queues() {
        return list(ApiRequest.get("queues"), QueueInfo.class);
    }

    /** Each user's standing in the leaves where users take turns. */
    public Listing<UserStanding> standings() {
        return list(ApiRequest.get("queues", "users"), UserStanding.class);
    }

    @Experimental
    public Listing<QueueActivity> queueActivity() {
        return list(ApiRequest.get("queues", "activity"), QueueActivity.class);
    }

    /** The queue file that is in force. */
    public QueueFileInfo queueFile() {
        return call(ApiRequest.get("queues", "config"), QueueFileInfo.class);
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
        return sendOnce(request.query("dryRun", dryRun)).as(QueueFileReply.class);
    }

    /** The server applies only the first of the request's copies that arrives. */
    private HttpReply sendOnce(ApiRequest request) {
        return connection.send(request.header(Headers.IDEMPOTENCY_KEY, newKey()));
    }

    private <T> T call(ApiRequest request, Class<T> type) {
        return connection.send(request).as(type);
    }

    private <T> Listing<T> list(ApiRequest request, Class<T> type) {
        return new Listing<>(connection, request, type, null);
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

    private static String newKey() {
        return UUID.randomUUID().toString();
    }
}
