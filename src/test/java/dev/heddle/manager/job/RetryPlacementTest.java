package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Health;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Placement;
import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RetryPlacementTest {
    private static final Resources ONE_GPU = SLOT.with(Resources.GPU, 1);

    private final TestCluster cluster = new TestCluster();

    private AppId failedOnFirst(TestNode first, TaskSpec.Builder group) {
        AppId id = cluster.run(job(group));
        first.exit(first.containerOf("a[0]"), 1);
        return id;
    }

    private TestNode fullNode() {
        TestNode full = cluster.node("full", 1);
        cluster.run(job(tasks("other", 1)));
        return full;
    }

    @Test
    void aRetryWaitsForAnotherNodeAcrossARestartAndSaysSo() {
        TestNode full = fullNode();
        TestNode first = cluster.node("n1", 1);
        AppId id = failedOnFirst(first, tasks("a", 1).retries(1));
        cluster.restart();
        cluster.advance(Duration.ofSeconds(20));

        assertThat(first.running).isEmpty();
        assertThat(cluster.why(id)).extracting(Reason::code).containsExactly("CLUSTER_FULL", "AVOIDS_NODE");
        assertThat(cluster.why(id).get(1))
                .extracting(Reason::message, Reason::fix)
                .containsExactly(
                        "a avoids n1:8042, where it failed",
                        "wait for room on another node, or about 40s until it is tried there again");
        full.exitAll(0);
        assertThat(full.runningTasks()).containsExactly("a[0]");
    }

    @Test
    void aRetryWaitsOneMinuteAndTheNextFour() {
        fullNode();
        TestNode first = cluster.node("n1", 1);
        failedOnFirst(first, tasks("a", 1).retries(2));
        for (int minutes : List.of(1, 4)) {
            cluster.advance(Duration.ofMinutes(minutes).minusSeconds(1));
            assertThat(first.running).isEmpty();
            cluster.advance(Duration.ofSeconds(6));
            assertThat(first.runningTasks()).containsExactly("a[0]");
            first.exitAll(1);
        }
    }

    @Test
    void aRetryDoesNotWaitForANodeThatCouldNotRunIt() {
        cluster.node("small", 1);
        TestNode first = cluster.node("n1", 2);
        failedOnFirst(first, tasks("a", 1).resources(SLOT.times(2)).retries(1));

        assertThat(first.runningTasks()).containsExactly("a[0]");
    }

    @Test
    void aRetryStopsWaitingWhenTheOtherNodeLeavesService() {
        TestNode full = fullNode();
        TestNode first = cluster.node("n1", 1);
        failedOnFirst(first, tasks("a", 1).retries(1));
        full.health = new Health(false, "bad disk");
        cluster.advance(Duration.ofSeconds(6));

        assertThat(first.runningTasks()).containsExactly("a[0]");
    }

    @Test
    void aWaitingRetryKeepsNoRoomFromUntriedTasks() {
        fullNode();
        TestNode first = cluster.node("n1", 3);
        AppId id = cluster.run(job(tasks("a", 4).retries(1)));
        first.end(first.containerOf("a[0]"), 1);
        first.exit(first.containerOf("a[1]"), 0);

        assertThat(first.runningTasks()).containsExactly("a[2]", "a[3]");
        assertThat(cluster.app(id).pending()).isEqualTo(SLOT);
    }

    @Test
    void aGangRunsAgainWithoutTheNodeWhereAMemberFailed() {
        TestNode bad = cluster.node("n1", 2);
        TestNode good = cluster.node("n2", 2);
        failedOnFirst(bad, tasks("a", 2).placement(Placement.ANYWHERE.asGang()).retries(1));
        cluster.heartbeats();

        assertThat(good.runningTasks()).containsExactly("a[0]", "a[1]");
    }

    @Test
    void aRetryOnTheSameNodeIsToldWhichGpuToAvoid() {
        TestNode node = cluster.gpuNode("n1", 4);
        cluster.run(job(tasks("a", 1).resources(ONE_GPU).retries(1)));
        node.end(ContainerStatus.exited(node.containerOf("a[0]"), 1).withGpus(List.of("0")));
        cluster.heartbeats();

        assertThat(node.started)
                .extracting(NodeReply.Start::avoidGpus)
                .containsExactly(null, new AvoidedGpus(List.of("0"), 60_000));
    }

    @Test
    void aDeadGpuFailsNoTaskOfAJobWithoutRetriesAndTakesNoNodeOut() {
        TestNode node = cluster.gpuNode("n1", 2);
        AppId id = cluster.run(job(tasks("a", 8).resources(ONE_GPU)));
        for (int index = 1; index <= 3; index++) {
            node.end(ContainerStatus.exited(node.containerOf("a[" + index + "]"), 1)
                    .withGpus(List.of("0")));
            cluster.heartbeats();
        }
        assertThat(node.started.get(4).avoidGpus()).isEqualTo(new AvoidedGpus(List.of("0"), 60_000));
        while (!node.running.isEmpty()) {
            node.end(ContainerStatus.exited(node.running.keySet().iterator().next(), 0)
                    .withGpus(List.of("1")));
            cluster.heartbeats();
        }

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(cluster.nodeFailures).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTaskThatTakesDownItsNodesFailsAtTheThird(boolean gang) {
        List<TestNode> nodes = IntStream.range(0, 8)
                .mapToObj(number -> cluster.node("n" + number, 1))
                .toList();
        AppId id = cluster.run(job(
                gang
                        ? tasks("a", 2).placement(Placement.ANYWHERE.asGang())
                        : tasks("a", 1).retries(9)));
        for (int round = 0; round < 5; round++) {
            nodes.stream().filter(node -> node.runningTasks().contains("a[0]")).forEach(node -> node.up = false);
            cluster.advance(Duration.ofSeconds(75));
            cluster.restart();
            cluster.heartbeats();
        }

        assertThat(nodes).filteredOn(node -> !node.up).hasSize(3);
        assertThat(cluster.app(id).diagnostics()).contains("a[0] was lost with its node", "has lost its node 3 times");
        assertThat(cluster.store.apps.get(id).failure().fix()).contains("raise maxNodeLosses of a");
    }

    @Test
    void aTryOfADayResetsTheLossesHoweverItEnds() {
        TestNode first = cluster.node("n1", 1);
        AppId id = cluster.run(job(tasks("a", 1).retries(1).maxNodeLosses(2)));
        first.up = false;
        TestNode second = cluster.node("n2", 1);
        cluster.advance(Duration.ofSeconds(75));

        cluster.clock.advanceTo(cluster.clock.millis() + Duration.ofHours(25).toMillis());
        cluster.restart();
        cluster.heartbeats();
        second.exit(second.containerOf("a[0]"), 1);
        assertThat(second.runningTasks()).containsExactly("a[0]");
        second.up = false;
        TestNode third = cluster.node("n3", 1);
        cluster.advance(Duration.ofSeconds(75));

        assertThat(third.runningTasks()).as(cluster.app(id).diagnostics()).containsExactly("a[0]");
    }
}
