package dev.heddle.hadoop.rm;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.KillRequest;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.QueueActivity;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.hadoop.clients.ClientCalls;
import dev.heddle.hadoop.clients.DelegationCalls;
import dev.heddle.hadoop.clients.NodeManagerCalls;
import dev.heddle.hadoop.records.AllocationRules;
import dev.heddle.hadoop.tokens.ClusterKeys;
import dev.heddle.manager.access.Caller;
import dev.heddle.server.engine.Pages;
import dev.heddle.server.rpc.HttpTwin;
import dev.heddle.server.rpc.RpcBackend;
import dev.heddle.server.rpc.RpcCaller;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.jspecify.annotations.Nullable;

/** Clients' calls, in the server's process. Each is made as the caller that its thread is serving. */
record LocalClientCalls(
        RpcBackend server,
        RpcCaller from,
        ClusterKeys keys,
        URI webUrl,
        NodeManagerCalls nodeManagers,
        DelegationCalls delegations)
        implements ClientCalls {
    private static final HttpTwin WHOAMI = HttpTwin.of("GET /api/v1/whoami");
    private static final HttpTwin NEW_ID = HttpTwin.of("POST /api/v1/apps/ids");
    private static final HttpTwin SUBMIT = HttpTwin.of("POST /api/v1/apps");
    private static final HttpTwin SHOW = HttpTwin.of("GET /api/v1/apps/{appId}");
    private static final HttpTwin INSIDE = HttpTwin.of("GET /proxy/{appId}/**");
    private static final HttpTwin LIST = HttpTwin.of("GET /api/v1/apps");
    private static final HttpTwin KILL = HttpTwin.of("POST /api/v1/apps/{appId}/kill");
    private static final HttpTwin CHANGE = HttpTwin.of("PATCH /api/v1/apps/{appId}");
    private static final HttpTwin ATTEMPTS = HttpTwin.of("GET /api/v1/apps/{appId}/attempts");
    private static final HttpTwin CONTAINERS = HttpTwin.of("GET /api/v1/apps/{appId}/containers");
    private static final HttpTwin CONTAINER = HttpTwin.of("GET /api/v1/containers/{containerId}");
    private static final HttpTwin NODES = HttpTwin.of("GET /api/v1/nodes");
    private static final HttpTwin LABELS = HttpTwin.of("GET /ws/v1/cluster/get-node-labels");
    private static final HttpTwin QUEUES = HttpTwin.of("GET /api/v1/queues");
    private static final HttpTwin ACTIVITY = HttpTwin.of("GET /api/v1/queues/activity");

    @Override
    public String user() {
        return call(WHOAMI, null, caller -> completedFuture(caller.user()));
    }

    @Override
    public AppId newId() {
        return call(NEW_ID, null, server.apps()::newAppId).id();
    }

    @Override
    public Application submit(AppSpec spec) {
        return call(SUBMIT, null, caller -> server.submissions().submit(caller, spec, null, null));
    }

    @Override
    public Application app(AppId id) {
        return call(SHOW, id, caller -> server.apps().showApp(id, null));
    }

    @Override
    public @Nullable String attemptToken(Application app) {
        if (app.kind() != Application.Kind.UNMANAGED || app.state().ended() || app.attemptId() == null) {
            return null;
        }
        return from.authenticate().user().equals(app.user()) ? keys.attemptToken(app.attemptId()) : null;
    }

    @Override
    public byte[] clientKey(AttemptId attempt) {
        return call(INSIDE, attempt.app(), caller -> completedFuture(keys.clientKey(attempt)));
    }

    @Override
    public Stream<Application> apps(AppFilter filter) {
        return pages(
                LIST,
                null,
                after -> server.history()
                        .listApps(
                                filter.states(),
                                null,
                                filter.user(),
                                filter.queue(),
                                filter.tag(),
                                filter.name(),
                                filter.from(),
                                filter.to(),
                                after,
                                Page.MAX_LIMIT));
    }

    @Override
    public Application kill(AppId id, @Nullable String reason) {
        return call(KILL, id, caller -> server.apps().killApp(caller, id, new KillRequest(reason)));
    }

    @Override
    public Application change(AppId id, AppChange change) {
        return call(CHANGE, id, caller -> server.apps().changeApp(caller, id, null, change));
    }

    @Override
    public Stream<Attempt> attempts(AppId id) {
        return pages(ATTEMPTS, id, after -> server.history().listAttempts(id, after, Page.MAX_LIMIT));
    }

    @Override
    public Stream<Container> containers(AppId id) {
        return pages(
                CONTAINERS, id, after -> server.history().listContainers(id, null, null, false, after, Page.MAX_LIMIT));
    }

    @Override
    public Container container(ContainerId id) {
        return call(CONTAINER, id.app(), caller -> server.history().showContainer(id));
    }

    @Override
    public List<Node> nodes() {
        return pages(NODES, null, after -> {
                    NodeId last = after == null ? null : NodeId.parse(after);
                    return server.cluster().listNodes(null, null, null, last, Page.MAX_LIMIT);
                })
                .toList();
    }

    @Override
    public Resources largestContainer() {
        return largestIn("root");
    }

    @Override
    public AllocationRules allocations() {
        return new SiteAllocations(server.sizes(), this::largestIn);
    }

    @Override
    public Optional<List<NodeLabel>> labels() {
        var partitions = call(
                LABELS,
                null,
                caller -> server.engine()
                        .read(Lane.USER, manager -> manager.partitions().list()));
        return Optional.of(partitions.get().stream()
                .map(partition -> NodeLabel.newInstance(partition.name(), partition.exclusive()))
                .toList());
    }

    @Override
    public List<QueueInfo> queues() {
        return pages(QUEUES, null, after -> server.cluster().listQueues(after, Page.MAX_LIMIT))
                .toList();
    }

    @Override
    public List<QueueActivity> queueActivity() {
        return call(ACTIVITY, null, caller -> completedFuture(server.activity().listQueueActivity()))
                .items();
    }

    private <T> T call(HttpTwin twin, @Nullable AppId app, Function<Caller, CompletableFuture<T>> call) {
        return server.guard().call(from, twin, app, call);
    }

    /** Each page is a call of its own. */
    private <T> Stream<T> pages(
            HttpTwin twin, @Nullable AppId app, Function<@Nullable String, CompletableFuture<Page<T>>> pageAfter) {
        return Pages.items(after -> call(twin, app, caller -> pageAfter.apply(after)));
    }

    private Resources largestIn(String queue) {
        return call(NODES, null, caller -> SiteAllocations.largest(server, queue));
    }
}
