package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AllocateRequest;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Ask;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Launch;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Placement;
import dev.heddle.api.ProblemException;
import dev.heddle.api.TaskSpec;
import dev.heddle.json.Json;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.app.Submission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class MemoryBoundsTest {
    private static final int MIB = 1 << 20;
    private static final Launch LARGE = Launch.of(Command.shell("#" + "x".repeat(MIB)));

    private final TestCluster cluster = new TestCluster(10 * MIB);

    @Test
    void aUserHasTwoThirdsOfWhatOthersLeaveAlsoAfterARestart() {
        IntStream.range(0, 6).forEach(i -> submit("ana", large(1)));
        IntStream.range(0, 2).forEach(i -> submit("ben", large(1)));
        cluster.restart();

        refused(429, "ana has 6", () -> submit("ana", large(1)));
        refused(429, "ben has 2", () -> submit("ben", large(1)));
        assertThat(submit("eve", large(1)).state()).isEqualTo(Application.State.ACCEPTED);
    }

    @Test
    void theMemoryComesBackAsSoonAsAnApplicationEndsAndARetryIsStillNoNewOne() {
        Submission first = cluster.submission(large(1).build(), "key");
        AppId id = cluster.call(cluster.rm.submissions().submit(first)).id();
        cluster.kill(id);
        for (int i = 0; i < 20; i++) {
            cluster.kill(cluster.submit(large(1)).id());
        }

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.KILLED);
        refused(503, id + " was submitted with the same key", () -> {
            var unused = cluster.rm.submissions().submit(first);
        });
    }

    @Test
    void groupsAndTheirIndexesCountThoughTheirTextIsShort() {
        refused(413, "one user may have", () -> cluster.submit(groups(10_000, "0")));
        refused(413, "one user may have", () -> cluster.submit(groups(100, "999999")));
        assertThat(cluster.submit(job(tasks("many", 1_000_000))).tasks().total())
                .isEqualTo(1_000_000);
    }

    @Test
    void asksAndBlacklistsCountUntilTheirApplicationEnds() {
        TestMaster master = cluster.unmanagedMaster();
        IntStream.range(0, 8)
                .forEach(i -> master.allocate(Ask.of("a" + i, 0, SLOT).withLaunch(LARGE)));
        List<String> hosts = IntStream.range(0, 5000).mapToObj(i -> "host" + i).toList();

        refused(429, "these asks", () -> master.allocate(Ask.of("more", 0, SLOT).withLaunch(LARGE)));
        refused(
                429,
                "blacklist",
                () -> master.receive(master.send(new AllocateRequest(
                        master.responseId,
                        null,
                        0,
                        List.of(),
                        List.of(),
                        new AllocateRequest.Blacklist(hosts, List.of())))));
        master.allocate(Ask.of("a0", 1, SLOT).withLaunch(LARGE));

        cluster.kill(master.attempt.app());
        IntStream.range(0, 6).forEach(i -> cluster.submit(large(1)));
    }

    @Test
    void aMasterThatLetsEndsPileUpGetsNoMoreUntilItHasCollectedThemInParts() {
        TestNode node = cluster.node("n1", 10);
        TestMaster master = cluster.unmanagedMaster();
        master.allocate(Ask.of("work", 1000, SLOT).withLaunch(Launch.of(Command.shell("fail"))));
        int ended = 0;
        for (NodeReply reply = beat(node, List.of()); !reply.launch().isEmpty(); ) {
            ended += reply.launch().size();
            reply = beat(
                    node, reply.launch().stream().map(MemoryBoundsTest::failure).toList());
        }
        assertThat(ended).isBetween(300, 400);

        List<Integer> replyBytes = new ArrayList<>();
        for (int heard = 0; heard < ended; ) {
            List<ContainerStatus> completed = master.allocate().completed();
            assertThat(completed).isNotEmpty();
            heard += completed.size();
            replyBytes.add(Json.write(completed).length);
        }

        assertThat(replyBytes).allMatch(bytes -> bytes < 4 * MIB);
        assertThat(beat(node, List.of()).launch()).hasSize(10);
    }

    @Test
    void largeLaunchesGoOutAFewAtATimeWithNoWaitBetween() {
        TestNode node = cluster.node("n1", 3);
        cluster.submit(large(3));

        List<NodeReply> replies = List.of(node.heartbeat(), node.heartbeat(), node.heartbeat());

        assertThat(replies).allMatch(reply -> reply.launch().size() == 1);
        assertThat(replies).extracting(NodeReply::nextHeartbeatMs).containsExactly(0L, 0L, 1000L);
    }

    @Test
    void onlySoManyLargeLaunchesAreOnTheirWayAndSilentNodesHoldUpNobodyForLong() {
        List<TestNode> nodes = List.of(cluster.node("n1", 1), cluster.node("n2", 1), cluster.node("n3", 1));
        cluster.submit(large(3));
        nodes.get(0).heartbeat();
        nodes.get(1).heartbeat();

        NodeReply crowded = nodes.get(2).heartbeat();
        cluster.leap(Duration.ofSeconds(5));

        assertThat(crowded.launch()).isEmpty();
        assertThat(crowded.nextHeartbeatMs()).isEqualTo(100);
        assertThat(nodes.get(2).heartbeat().launch()).hasSize(1);
    }

    @Test
    void aStoredLaunchAboveTheLimitsNeverReachesANode() {
        TestNode node = cluster.node("n1", 1);
        cluster.submit(job(tasks("old", 1).launch(Launch.of(Command.shell("#" + "x".repeat(3 * MIB))))));
        cluster.restart();

        assertThat(node.heartbeat().launch().get(0).launch().command().toString())
                .contains("exit 126", "above the limit of 2048 KiB")
                .hasSizeLessThan(1000);
    }

    @Test
    void aGangWhoseHostsFitInNoVariableIsToldSo() {
        TestNode node = cluster.node("h".repeat(60) + ".example.org", 2000);
        cluster.submit(job(tasks("gang", 2000).placement(Placement.ANYWHERE.asGang())));

        assertThat(node.heartbeat().launch().get(0).launch().command().toString())
                .contains("env.HEDDLE_PEERS", "use a gang of fewer tasks");
    }

    private NodeReply beat(TestNode node, List<ContainerStatus> statuses) {
        NodeReply reply = cluster.call(cluster.rm.nodes().heartbeat(node.id, Heartbeat.of(node.responseId, statuses)));
        node.responseId = reply.responseId();
        return reply;
    }

    private static ContainerStatus failure(NodeReply.Start start) {
        return new ContainerStatus(
                start.containerId(), ContainerStatus.State.COMPLETED, 1, ExitReason.EXITED, "\1".repeat(4096), null);
    }

    private static AppSpec.Builder large(int count) {
        return job(tasks("large", count).launch(LARGE));
    }

    private static AppSpec.Builder groups(int count, String indexes) {
        Launch launch = Launch.of(Command.shell("true"));
        return AppSpec.builder()
                .tasks(IntStream.range(0, count)
                        .mapToObj(i -> TaskSpec.builder("g" + i, launch)
                                .indexes(indexes)
                                .build())
                        .toList());
    }

    private Application submit(String user, AppSpec.Builder spec) {
        Caller caller = new Caller(user, List.of(), false);
        return cluster.call(
                cluster.rm.submissions().submit(Submission.of(caller, spec.build(), "", cluster.dispatcher.nowMs())));
    }

    private static void refused(int status, String words, ThrowingCallable call) {
        assertThatThrownBy(call)
                .hasMessageContaining(words)
                .isInstanceOfSatisfying(
                        ProblemException.class,
                        problem -> assertThat(problem.status()).isEqualTo(status));
    }
}
