package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Cluster;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.NodeId;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.dispatch.ManualTime;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.runtime.TestSettings;
import dev.heddle.manager.state.Commit;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.Provenance;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The real manager on a manual clock and an in-memory store. Each call is committed, and the invariants checked. */
public final class TestCluster implements ManagerListener {
    public static final Caller ALICE = new Caller("alice", List.of(), false);
    public static final Resources SLOT = Resources.of(1024, 1);
    public static final ManagerSettings SETTINGS = TestSettings.DEFAULTS;

    public final ManualClock clock = new ManualClock(1_700_000_000_000L);
    public final MemoryStore store = new MemoryStore();
    public final List<NodeId> nudged = new ArrayList<>();
    public final List<String> nodeFailures = new ArrayList<>();
    final List<TestNode> nodes = new ArrayList<>();
    private final Random random = new Random(1);
    private final long illegalEventsBefore;
    public ResourceManager rm;
    public Dispatcher dispatcher;

    private final ManagerSettings settings;

    public TestCluster() {
        this(SETTINGS.appMemoryBytes());
    }

    TestCluster(long appMemoryBytes) {
        this(appMemoryBytes, SETTINGS.maxLiveTasks());
    }

    TestCluster(long appMemoryBytes, int maxLiveTasks) {
        settings = new ManagerSettings(
                SETTINGS.heartbeatInterval(),
                SETTINGS.nodeExpiry(),
                SETTINGS.masterExpiry(),
                SETTINGS.grantExpiry(),
                SETTINGS.finishGrace(),
                SETTINGS.keyRollover(),
                SETTINGS.maxLiveApps(),
                SETTINGS.maxLiveAppsOfUser(),
                maxLiveTasks,
                SETTINGS.maxParkedCalls(),
                appMemoryBytes,
                SETTINGS.maxSuspendedPercent());
        restart();
        illegalEventsBefore = rm.views().snapshot().illegalEvents();
    }

    /** As after {@code kill -9}: what was not committed is gone. */
    public void restart() {
        dispatcher = new Dispatcher(clock);
        rm = new ResourceManager(settings, dispatcher, random, store.recover(), this);
        commit();
    }

    public void commit() {
        for (Optional<Commit> next = rm.nextCommit(); next.isPresent(); next = rm.nextCommit()) {
            store.commit(store.epoch, next.get().changes());
            next.get().releaseReplies();
            rm.committed();
        }
    }

    public <T> T call(CompletableFuture<T> reply) {
        commit();
        assertThat(ManagerInvariants.of(rm)).isEmpty();
        assertThat(rm.views().snapshot().illegalEvents()).isEqualTo(illegalEventsBefore);
        assertThat(reply).isDone();
        return reply.join();
    }

    /** Lets time pass, with every node that is up heartbeating each second. */
    public void advance(Duration time) {
        for (long leftMs = time.toMillis(); leftMs > 0; leftMs -= 1000) {
            ManualTime.advance(dispatcher, Duration.ofMillis(Math.min(leftMs, 1000)));
            commit();
            heartbeats();
        }
    }

    /** Lets time pass in one step, in which nobody calls. */
    public void leap(Duration time) {
        ManualTime.advance(dispatcher, time);
        commit();
    }

    /** Two rounds, so that what the first launches or stops is reported by the second. */
    public void heartbeats() {
        for (int round = 0; round < 2; round++) {
            nodes.stream().filter(node -> node.up).forEach(TestNode::heartbeat);
        }
    }

    public TestNode node(String host, int slots) {
        TestNode node = new TestNode(this, new NodeId(host, 8042), SLOT.times(slots));
        nodes.add(node);
        node.register();
        return node;
    }

    /** A node with a GPU for each slot, whose ids count from 0. */
    public TestNode gpuNode(String host, int slots) {
        TestNode node = new TestNode(
                this, new NodeId(host, 8042), SLOT.with(Resources.GPU, 1).times(slots));
        node.gpus = IntStream.range(0, slots).mapToObj(Integer::toString).toList();
        nodes.add(node);
        node.register();
        return node;
    }

    public static TaskSpec.Builder tasks(String name, int count) {
        return TaskSpec.builder(name, Launch.of(Command.shell("work")))
                .count(count)
                .resources(SLOT);
    }

    public static AppSpec.Builder job(TaskSpec.Builder... groups) {
        return AppSpec.builder()
                .tasks(Stream.of(groups).map(TaskSpec.Builder::build).toList());
    }

    public static AppSpec.Builder withMaster() {
        return AppSpec.builder().master(MasterSpec.of(Launch.of(Command.shell("lead")), SLOT));
    }

    public Submission submission(AppSpec spec, String key) {
        return new Submission(
                ALICE,
                spec,
                key,
                Json.text(spec),
                null,
                null,
                null,
                clock.millis(),
                MemoryStore.endedOf(spec, store.apps),
                Provenance.NONE);
    }

    public Application submit(AppSpec.Builder spec) {
        return call(rm.submissions().submit(submission(spec.build(), null)));
    }

    /** Submits, and lets the nodes start what fits. */
    public AppId run(AppSpec.Builder spec) {
        AppId id = submit(spec).id();
        heartbeats();
        return id;
    }

    public TestMaster unmanagedMaster() {
        Application app = submit(AppSpec.builder().unmanaged());
        return new TestMaster(this, app.attemptId(), app.attemptToken());
    }

    public Application app(AppId id) {
        return call(rm.clients().show(id)).orElseGet(() -> store.apps.get(id).app());
    }

    public Application kill(AppId id) {
        return call(rm.clients().kill(ALICE, id, "enough")).orElseThrow();
    }

    public List<Reason> why(AppId id) {
        return call(rm.clients().why(id)).orElseThrow().reasons();
    }

    public List<Container> containers(AppId id) {
        return store.containers.values().stream()
                .map(ContainerRecord::container)
                .filter(each -> each.id().app().equals(id))
                .toList();
    }

    public Task task(AppId id, int group, int index) {
        return store.tasks.get(List.of(id, group, index)).task();
    }

    public void assertNothingIsHeld() {
        Cluster totals = call(rm.views().cluster());
        assertThat(totals.used()).isEqualTo(Resources.NONE);
        assertThat(totals.pending()).isEqualTo(Resources.NONE);
        assertThat(totals.containers() + totals.acceptedApps() + totals.runningApps())
                .isZero();
        assertThat(call(rm.views().queues()).get())
                .allMatch(queue -> queue.used().isZero() && queue.pending().isZero());
        assertThat(call(rm.views().nodes(null, 1000)).items())
                .allMatch(node -> node.used().isZero());
        assertThat(store.containers.values()).noneMatch(ContainerRecord::live);
        assertThat(store.asks).isEmpty();
    }

    @Override
    public void nudge(NodeId node, String url) {
        nudged.add(node);
    }

    @Override
    public void nodeFailed(NodeId node, String why) {
        nodeFailures.add(node.host() + " " + why);
    }

    @Override
    public void granted(long waitedMs) {}

    @Override
    public void containerEnded(ExitReason reason, boolean succeeded) {}

    @Override
    public void appEnded(Application app) {}
}
