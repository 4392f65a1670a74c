package dev.heddle.manager;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Cluster;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.Problem;
import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.UserStanding;
import dev.heddle.api.Waiting;
import dev.heddle.dispatch.StateMachine;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.app.UnreadableApps;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.job.JobDriver;
import dev.heddle.manager.journal.Journal;
import dev.heddle.manager.node.NodeFilter;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.node.NodeSummaries;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.NodeSecrets;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.scheduler.QueueDetail;
import dev.heddle.scheduler.ReservedRoom;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.token.ServerToken;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Read-only views of the live state. History comes from the store; the {@code freshen} methods update it. */
public final class ClusterViews {
    private static final long AGENT_ACCESS_MS = Duration.ofMinutes(10).toMillis();

    final RMContext context;
    private final Journal journal;
    final NodeRegistry nodes;
    final AppRegistry apps;
    private final WaitingAppsScan waitingScan;
    private final UnreadableApps unreadable;
    private final LoadHistory loadHistory;
    private final long clusterId;
    private final Instant startedAt;

    ClusterViews(RMContext context, NodeRegistry nodes, AppRegistry apps, UnreadableApps unreadable, long clusterId) {
        this.unreadable = unreadable;
        this.context = context;
        this.journal = context.journal();
        this.nodes = nodes;
        this.apps = apps;
        this.waitingScan = new WaitingAppsScan(context, apps);
        this.loadHistory = new LoadHistory(context.storedSettings());
        this.clusterId = clusterId;
        this.startedAt = context.now();
    }

    public CompletableFuture<Cluster> cluster() {
        return journal.whenDurable(totals());
    }

    /** Ordered by id. */
    public CompletableFuture<Page<Node>> nodes(@Nullable NodeId after, int limit) {
        List<Node> found = new ArrayList<>();
        // A stream would first count all the nodes that follow.
        Iterator<RMNode> following = nodes.after(after).iterator();
        while (found.size() <= limit && following.hasNext()) {
            found.add(following.next().view());
        }
        return journal.whenDurable(Page.of(found, limit, node -> node.id().toString()));
    }

    /** The nodes that {@link NodeSummaries#find} has found, without any that no longer match. */
    public CompletableFuture<Page<Node>> nodes(Page<NodeId> found, NodeFilter filter) {
        List<Node> matching = found.items().stream()
                .map(nodes::find)
                .filter(node -> node != null && filter.matches(node.listing().summary()))
                .map(RMNode::view)
                .toList();
        return journal.whenDurable(new Page<>(matching, found.next()));
    }

    public CompletableFuture<NodeSummaries> nodeSummaries() {
        return journal.whenDurable(nodes.summaries());
    }

    /** See {@link NodeRegistry#separateUrls}. */
    public CompletableFuture<Map<NodeId, String>> separateUrls() {
        return CompletableFuture.completedFuture(nodes.separateUrls());
    }

    public CompletableFuture<Node> node(NodeId id) {
        return journal.whenDurable(nodes.require(id).view());
    }

    /** The node's live containers, ordered by id. */
    public CompletableFuture<Page<Container>> containersOn(NodeId id, @Nullable ContainerId after, int limit) {
        List<Container> found = nodes.require(id).containers().stream()
                .filter(container -> after == null || container.id().compareTo(after) > 0)
                .sorted(Comparator.comparing(RMContainer::id))
                .limit(limit + 1L)
                .map(RMContainer::view)
                .toList();
        return journal.whenDurable(
                Page.of(found, limit, container -> container.id().toString()));
    }

    public CompletableFuture<UploadAccess> useOf(UploadAccess.Query query) {
        return CompletableFuture.completedFuture(UploadAccess.find(query, nodes, apps));
    }

    public CompletableFuture<NodeSecrets> secretsOf(NodeId id) {
        RMNode node = nodes.find(id);
        return CompletableFuture.completedFuture(node == null ? NodeSecrets.NONE : node.secrets());
    }

    public LoadHistory loadHistory() {
        return loadHistory;
    }

    public WaitingAppsScan waitingScan() {
        return waitingScan;
    }

    /** The result of the last complete {@link WaitingAppsScan}. */
    public CompletableFuture<Waiting> waiting() {
        Waiting latest = waitingScan.latest();
        if (latest == null) {
            throw ProblemException.unavailable(
                    "the server has just started, and is still counting the waiting applications");
        }
        return journal.whenDurable(latest);
    }

    /** See {@link Scheduler#queues}. */
    public CompletableFuture<Supplier<List<QueueInfo>>> queues() {
        return journal.whenDurable(context.scheduler().queues());
    }

    /** Any thread may get the list, which sorts it by {@link UserStanding#cursor}. */
    public CompletableFuture<Supplier<List<UserStanding>>> standings() {
        List<UserStanding> all = context.scheduler().standings();
        return journal.whenDurable(() ->
                all.stream().sorted(Comparator.comparing(UserStanding::cursor)).toList());
    }

    /** Handles pending events. Call it before {@link #image}, because an event makes the request to retry a task. */
    public void catchUp() {
        context.dispatcher().drain();
    }

    /** Costs a pass over the nodes, the asks and the containers. */
    public CompletableFuture<ClusterImage> image() {
        return journal.whenDurable(new ClusterImage(context, nodes, apps));
    }

    public Scheduler.Timers schedulerTimers() {
        return context.scheduler().timers();
    }

    /** See {@link Scheduler#whyStranded}. */
    public Function<AppId, Optional<Reason>> whyStranded() {
        return context.scheduler().whyStranded();
    }

    public CompletableFuture<Supplier<List<QueueDetail>>> queueDetails() {
        return journal.whenDurable(context.scheduler().queueDetails());
    }

    public CompletableFuture<List<ReservedRoom>> reservations() {
        return journal.whenDurable(context.scheduler().reservations());
    }

    /** The largest amount of each resource on any available node. */
    public CompletableFuture<Resources> largestNode() {
        return journal.whenDurable(context.scheduler().largestNode());
    }

    /** The most that one container in the queue can get; {@code otherwise} holds where the queue file sets no limit. */
    public CompletableFuture<Resources> largestContainer(String queue, Resources otherwise) {
        return journal.whenDurable(context.scheduler().placement().largestContainer(queue, otherwise));
    }

    /** The containers among {@code ids} that have not ended. */
    public CompletableFuture<List<Container>> liveContainers(List<ContainerId> ids) {
        return journal.whenDurable(ids.stream()
                .map(apps::findContainer)
                .filter(Objects::nonNull)
                .map(RMContainer::view)
                .toList());
    }

    /** How many containers each has asked for and not been granted. */
    public CompletableFuture<Map<AppId, Long>> pendingContainers(List<AppId> ids) {
        return journal.whenDurable(
                ids.stream().collect(Collectors.toMap(id -> id, context.scheduler()::pendingContainers)));
    }

    public CompletableFuture<List<Application>> freshenApps(List<Application> stored) {
        return journal.whenDurable(
                stored.stream().map(this::freshen).map(unreadable::shown).toList());
    }

    public CompletableFuture<List<Container>> freshenContainers(List<Container> stored) {
        return journal.whenDurable(stored.stream().map(this::freshen).toList());
    }

    /** Those that are {@linkplain RMNode#isStopping still stopping}, even if they already count as completed. */
    public CompletableFuture<List<Container>> stoppingContainers(List<Container> stored) {
        return journal.whenDurable(stored.stream()
                .map(this::freshen)
                .filter(container -> {
                    RMNode node = nodes.find(container.nodeId());
                    return node != null && node.isStopping(container);
                })
                .toList());
    }

    /** The groups of a live job that will never run; empty if it is not live. */
    public CompletableFuture<Optional<Set<String>>> skippedGroups(AppId id) {
        return journal.whenDurable(Optional.ofNullable(apps.findLive(id))
                .map(app -> app.driver() instanceof JobDriver job ? job.skippedGroups() : Set.of()));
    }

    /** How many tasks of each of a live job's groups are in each state; empty if it is not live. */
    public CompletableFuture<Optional<Map<String, TaskCounts>>> taskCountsByGroup(AppId id) {
        return journal.whenDurable(Optional.ofNullable(apps.findLive(id))
                .map(app -> app.driver() instanceof JobDriver job ? job.taskCountsByGroup() : null));
    }

    /** Empty unless the application is live. */
    public CompletableFuture<Optional<SubmissionRecord>> submission(AppId id) {
        return CompletableFuture.completedFuture(
                Optional.ofNullable(apps.findLive(id)).map(RMApp::submission));
    }

    public CompletableFuture<Optional<AgentAccess>> agentAccess(Container container) {
        NodeId id = container.nodeId();
        RMNode node = nodes.find(id);
        String url = node == null ? null : node.url();
        if (node == null || url == null) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        if (node.isNodeManager() && container.startedAt() == null) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        if (node.isNodeManager()) {
            throw new ProblemException(
                    410,
                    Problem.LOGS_ELSEWHERE,
                    "the logs of " + container.id() + " are kept by the NodeManager of " + id
                            + ". Read them with `yarn logs -applicationId "
                            + container.id().app() + " -containerId " + container.id()
                            + "`, or until they are aggregated at " + url + "/ws/v1/node/containers/" + container.id()
                            + "/logs");
        }
        NodeSecrets secrets = node.secrets();
        if (container.startedAt() != null && !secrets.acceptsAt(container.grantedAt(), secrets.latest())) {
            throw new ProblemException(
                    410,
                    Problem.LOGS_LOST,
                    "the logs of " + container.id() + " were not collected before another agent took the place of node "
                            + id + "; they can be read again if the first returns with its disk");
        }
        ServerToken token = new ServerToken(context.epoch(), context.now().toEpochMilli() + AGENT_ACCESS_MS, id);
        return CompletableFuture.completedFuture(Optional.of(new AgentAccess(url, token.sign(node.signer()))));
    }

    public ClusterSnapshot snapshot() {
        long illegalEvents = ResourceManager.lifeCycles().stream()
                .mapToLong(StateMachine::illegalEvents)
                .sum();
        return new ClusterSnapshot(
                totals(),
                context.scheduler().queues(),
                illegalEvents,
                context.suspended().list());
    }

    private Application freshen(Application stored) {
        RMApp app = apps.findLive(stored.id());
        return app == null ? stored : app.view();
    }

    private Container freshen(Container stored) {
        RMContainer container = apps.findContainer(stored.id());
        return container == null ? stored : container.view();
    }

    private Cluster totals() {
        Map<String, Integer> nodesByState = new TreeMap<>();
        context.nodeStates().all().forEach((state, count) -> nodesByState.put(state.name(), count));
        Scheduler scheduler = context.scheduler();
        return new Cluster(
                clusterId,
                context.epoch(),
                startedAt,
                scheduler.capacity(),
                scheduler.used(),
                scheduler.usedOutOfService(),
                scheduler.pending(),
                nodesByState,
                context.liveAppStates().of(Application.State.ACCEPTED),
                context.liveAppStates().of(Application.State.RUNNING),
                scheduler.containers(),
                null);
    }
}
