package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Health;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Placement;
import dev.heddle.api.Preference;
import dev.heddle.dispatch.ManualTime;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.journal.BackPressure;
import dev.heddle.manager.state.Commit;
import dev.heddle.queuefile.QueueFile;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** How the manager limits the work that piles up while a commit is slow. */
@Tag("full")
class BackPressureTest {
    private static final int MAX_WAITING_NODES = 2 * BackPressure.MAX_CALLS;
    private static final int FULL_ROWS = 2 * BackPressure.MAX_CHANGES;

    /** A whole number of scheduling slices; each task changes two rows. */
    private static final int TASKS_PER_COMMIT = BackPressure.MAX_CHANGES / 2;

    private final TestCluster cluster = new TestCluster();

    @Test
    void grantingPausesWhenTheNextCommitIsFullAndGoesOnWhenThatBegins() {
        int tasks = TASKS_PER_COMMIT + 4 * SchedulingLoop.GRANTS_PER_SLICE;
        cluster.node("n1", tasks);
        CompletableFuture<Application> reply = submit(tasks);
        Commit slow = cluster.rm.nextCommit().orElseThrow();
        int first = slow.changes().tasks().size();

        ManualTime.advance(cluster.dispatcher, Duration.ofSeconds(1));
        assertThat(granted()).isEqualTo(first + TASKS_PER_COMMIT).isLessThan(tasks);

        slow.releaseReplies();
        cluster.rm.committed();
        assertThat(cluster.rm.nextCommit().orElseThrow().changes().tasks()).hasSize(TASKS_PER_COMMIT);
        ManualTime.advance(cluster.dispatcher, Duration.ZERO);
        assertThat(granted()).isEqualTo(tasks);
        assertThat(reply).isCompleted();
    }

    @Test
    void whileTooManyNodesWaitAHeartbeatIsAnsweredAtOnceWithOnlyWhatIsStored() {
        TestNode early = cluster.node("early", 1);
        cluster.submit(job(tasks("a", 1)));
        TestNode late = cluster.node("late", 1);
        CompletableFuture<Application> unstored = submit(1);
        List<CompletableFuture<NodeReply>> joining = join(MAX_WAITING_NODES);

        assertThat(early.send(early.responseId).getNow(null).launch()).hasSize(1);
        NodeReply empty = late.send(late.responseId).getNow(null);
        assertThat(empty.launch()).isEmpty();
        assertThat(empty.nextHeartbeatMs()).isEqualTo(1000);

        cluster.commit();
        assertThat(unstored).isCompleted();
        assertThat(joining).allSatisfy(reply -> assertThat(reply).isCompleted());
        assertThat(cluster.call(late.send(empty.responseId())).launch()).hasSize(1);
    }

    @Test
    void anEndThatItsNodeRepeatsDoesNotKeepTheStoredCommandsBack() {
        TestNode node = cluster.node("n1", 1);
        cluster.submit(job(tasks("a", 1)));
        cluster.heartbeats();
        ContainerId ended = node.containerOf("a[0]");
        node.end(ended, 0);
        join(MAX_WAITING_NODES);
        NodeReply empty = node.send(node.responseId).getNow(null);
        assertThat(empty.forget()).isEmpty();
        cluster.commit();
        join(MAX_WAITING_NODES);

        NodeReply next = node.send(empty.responseId()).getNow(null);

        assertThat(next.forget()).containsExactly(ended);
    }

    @Test
    void aStormOfRegistrationsHoldsFewThreadsAndALargeClusterHeartbeatsLessOften() {
        cluster.commit();

        List<CompletableFuture<NodeReply>> joining = join(26_000);

        assertThat(joining).filteredOn(reply -> !reply.isDone()).hasSize(MAX_WAITING_NODES);
        assertThat(joining.get(4999).join().nextHeartbeatMs()).isEqualTo(1000);
        assertThat(joining.get(9999).join().nextHeartbeatMs()).isEqualTo(2000);
        assertThat(joining.get(25_999).join().nextHeartbeatMs()).isEqualTo(5000);
    }

    @Test
    void lostNodesDoNotLengthenTheInterval() {
        join(10_000);
        cluster.commit();
        assertThat(cluster.call(cluster.rm.views().image()).heartbeatInterval()).isEqualTo(Duration.ofSeconds(2));

        ManualTime.advance(cluster.dispatcher, TestCluster.SETTINGS.nodeExpiry());

        assertThat(cluster.call(register(0)).nextHeartbeatMs()).isEqualTo(1000);
        assertThat(cluster.call(cluster.rm.views().image()).heartbeatInterval()).isEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void underALongerIntervalExtraHeartbeatsDoNotEndAWaitForLocality() {
        String twoHeartbeats = "{queues: [default], cluster: {localityWait: 20s, localityWaitRounds: 0.00015}}";
        cluster.call(cluster.rm.admin().applyStartupFile(QueueFile.parse(twoHeartbeats.getBytes(UTF_8))));
        TestNode busy = cluster.node("busy", 1);
        cluster.run(job(tasks("first", 1)));
        join(10_000);
        cluster.submit(job(tasks("near", 1).placement(Placement.ANYWHERE.preferring(Preference.onHost("busy")))));

        for (int beat = 0; beat < 3; beat++) {
            ManualTime.advance(cluster.dispatcher, Duration.ofMillis(600));
            busy.heartbeat();
        }

        assertThat(granted()).isEqualTo(1);
    }

    @Test
    void anEndThatFindsTheNextCommitFullIsTakenFromALaterHeartbeat() {
        TestNode node = cluster.node("n1", 1);
        cluster.submit(job(tasks("a", 1)));
        cluster.heartbeats();
        ContainerId container = node.containerOf("a[0]");
        node.end(container, 0);
        join(FULL_ROWS);

        NodeReply early = node.send(node.responseId).getNow(null);
        assertThat(granted()).isEqualTo(1);
        cluster.commit();

        assertThat(early.forget()).isEmpty();
        assertThat(cluster.call(node.send(early.responseId())).forget()).containsExactly(container);
        assertThat(granted()).isZero();
    }

    @Test
    void anEndDoesNotWaitUntilItWouldCountAsATimeout() {
        TestNode node = cluster.node("n1", 1);
        AppId id = cluster.run(job(tasks("a", 1).timeout(Duration.ofSeconds(5))));
        node.end(node.containerOf("a[0]"), 3);
        join(FULL_ROWS);

        assertThat(node.send(node.responseId)).isCompleted();
        ManualTime.advance(cluster.dispatcher, Duration.ofSeconds(6));
        cluster.commit();

        assertThat(cluster.containers(id)).extracting(Container::exitReason).containsExactly(ExitReason.EXITED);
    }

    @Test
    void notEvenInAStormDoesAKeyGoOutBeforeItIsStored() {
        cluster.commit();
        var rolled = cluster.rm.keys().roll(new Caller("root", List.of(), true));

        assertThat(join(MAX_WAITING_NODES + 1)).noneMatch(CompletableFuture::isDone);
        assertThat(rolled).isNotDone();
    }

    @Test
    void whileTooManyNodesWaitANewKeyIsPutToUseByALaterHeartbeat() {
        TestNode node = cluster.node("n1", 1);
        cluster.call(cluster.rm.keys().roll(new Caller("root", List.of(), true)));
        node.heartbeat();
        join(MAX_WAITING_NODES);

        NodeReply early = node.send(node.responseId).getNow(null);
        assertThat(early.masterKey()).as("so that the agent retires no key yet").isEqualTo(node.key);
        cluster.commit();

        assertThat(cluster.call(node.send(early.responseId())).masterKey()).isNull();
    }

    private List<CompletableFuture<NodeReply>> join(int nodes) {
        return IntStream.range(0, nodes).mapToObj(this::register).toList();
    }

    private CompletableFuture<NodeReply> register(int number) {
        return cluster.rm
                .nodes()
                .register(new NodeRegistration(
                        new NodeId("joiner" + number, 1),
                        null,
                        "/r1",
                        TestCluster.SLOT,
                        Map.of(),
                        "first",
                        Health.HEALTHY,
                        List.of(),
                        List.of()));
    }

    private int granted() {
        return cluster.rm.views().snapshot().cluster().containers();
    }

    private CompletableFuture<Application> submit(int tasks) {
        return cluster.rm
                .submissions()
                .submit(cluster.submission(job(tasks("a", tasks)).build(), null));
    }
}
