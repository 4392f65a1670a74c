package dev.heddle.bench.growth;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.dispatch.ManualTime;
import dev.heddle.manager.ManagerInvariants;
import dev.heddle.manager.ResourceManager;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.runtime.TestSettings;
import dev.heddle.manager.state.ChangeSet;
import dev.heddle.manager.state.Commit;
import dev.heddle.manager.state.RMStateStore;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.queuefile.QueueFile;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The real manager and scheduler, with played nodes. Each call takes a millisecond of its clock. */
public final class Model implements ManagerListener {
    /** Rows are made as for any store, and go nowhere. */
    public static final RMStateStore NO_STORE = new RMStateStore() {
        @Override
        public RecoveredState recover() {
            return new RecoveredState(1, null, List.of(), List.of(), List.of(), List.of());
        }

        @Override
        public void commit(int epoch, ChangeSet changes) {}
    };

    private static final Caller ADMIN = new Caller("admin", List.of(), true);
    private static final Duration A_CALL = Duration.ofMillis(1);
    private static final Duration NEVER = Duration.ofDays(30);
    private static final Resources SLOT = Resources.of(1024, 1);

    private final ManualClock clock = new ManualClock(1_700_000_000_000L);
    private final Dispatcher dispatcher = new Dispatcher(clock);
    private final RMStateStore store;
    private final int epoch;
    private final ResourceManager manager;
    private int nodes;
    private long granted;

    public Model(RMStateStore store) {
        RecoveredState state = store.recover();
        this.store = store;
        this.epoch = state.epoch();
        this.manager = new ResourceManager(settings(), dispatcher, new Random(1), state, this);
    }

    /** Nodes do not expire, as only some are played at a time. The jobs have more tasks than the default allows. */
    private static ManagerSettings settings() {
        ManagerSettings usual = TestSettings.DEFAULTS;
        return new ManagerSettings(
                usual.heartbeatInterval(),
                NEVER,
                usual.masterExpiry(),
                NEVER,
                usual.finishGrace(),
                NEVER,
                usual.maxLiveApps(),
                usual.maxLiveAppsOfUser(),
                Integer.MAX_VALUE,
                usual.maxParkedCalls(),
                usual.appMemoryBytes(),
                usual.maxSuspendedPercent());
    }

    public static TaskSpec.Builder tasks(String name, int count) {
        return TaskSpec.builder(name, Launch.of(Command.shell("true")))
                .count(count)
                .resources(SLOT);
    }

    /** Gives the reply, having made the commits that it waits for. */
    public <T> T call(Function<ResourceManager, CompletableFuture<T>> operation) {
        CompletableFuture<T> reply = manager.serve(operation);
        ManualTime.advance(dispatcher, A_CALL);
        for (Optional<Commit> next = manager.nextCommit(); next.isPresent(); next = manager.nextCommit()) {
            store.commit(epoch, next.get().changes());
            next.get().releaseReplies();
            manager.committed();
        }
        if (!reply.isDone()) {
            throw new IllegalStateException("a call is still open with nothing left to commit");
        }
        return reply.join();
    }

    public void applyQueues(String yaml) {
        QueueFile file = QueueFile.parse(yaml.getBytes(StandardCharsets.UTF_8));
        call(rm -> rm.admin().applyQueueFile(ADMIN, file, false));
    }

    public AppId submit(String user, AppSpec spec) {
        return submit(user, List.of(spec)).get(0);
    }

    /** All in one commit. */
    public List<AppId> submit(String user, List<AppSpec> specs) {
        Caller caller = new Caller(user, List.of(), false);
        List<CompletableFuture<Application>> replies = specs.stream()
                .map(spec -> manager.submissions().submit(Submission.of(caller, spec, "", clock.millis())))
                .toList();
        call(rm -> rm.views().cluster());
        return replies.stream().map(reply -> reply.join().id()).toList();
    }

    public void kill(AppId app) {
        call(rm -> rm.clients().kill(ADMIN, app, null));
    }

    /** How many containers have been granted so far. */
    public long granted() {
        return granted;
    }

    public void checkBooks() {
        List<String> faults = ManagerInvariants.of(manager);
        if (!faults.isEmpty()) {
            throw new IllegalStateException(faults.toString());
        }
    }

    /** One that has registered and runs what it was given. */
    public PlayedNode addNode(int slots) {
        PlayedNode node = new PlayedNode(new NodeId("node-" + nodes++, 8042), slots);
        node.register();
        return node;
    }

    public final class PlayedNode {
        private final NodeId id;
        private final int slots;
        private final Queue<ContainerId> running = new ArrayDeque<>();
        private long responseId;

        private PlayedNode(NodeId id, int slots) {
            this.id = id;
            this.slots = slots;
        }

        public NodeId id() {
            return id;
        }

        public void register() {
            NodeRegistration registration = NodeRegistration.of(id, Resources.of(slots * SLOT.memoryMb(), slots));
            obey(call(rm -> rm.nodes().register(registration)));
            heartbeat(0);
        }

        /** Its containers succeed first. */
        public void leave() {
            UnregisterRequest farewell = new UnregisterRequest(responseId, end(running.size()));
            call(rm -> rm.nodes().unregister(id, farewell));
        }

        /** Reports that so many containers have succeeded, and then that those which it is given are running. */
        public void heartbeat(int ends) {
            List<ContainerStatus> news = end(ends);
            do {
                Heartbeat heartbeat = Heartbeat.of(responseId, news);
                news = obey(call(rm -> rm.nodes().heartbeat(id, heartbeat)));
            } while (!news.isEmpty());
        }

        private List<ContainerStatus> end(int count) {
            List<ContainerStatus> ends = new ArrayList<>();
            while (ends.size() < count && !running.isEmpty()) {
                ends.add(ContainerStatus.exited(running.remove(), 0));
            }
            return ends;
        }

        private List<ContainerStatus> obey(NodeReply reply) {
            if (reply.action() != NodeAction.NORMAL) {
                throw new IllegalStateException(id + " was told " + reply);
            }
            responseId = reply.responseId();
            List<ContainerStatus> news = new ArrayList<>();
            for (NodeReply.Start start : reply.launch()) {
                running.add(start.containerId());
                news.add(ContainerStatus.of(start.containerId(), ContainerStatus.State.RUNNING));
            }
            return news;
        }
    }

    @Override
    public void nudge(NodeId node, String url) {}

    @Override
    public void granted(long waitedMs) {
        granted++;
    }

    @Override
    public void containerEnded(ExitReason reason, boolean succeeded) {}

    @Override
    public void appEnded(Application app) {}
}
