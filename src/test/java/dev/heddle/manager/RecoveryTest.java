package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AllocateReply;
import dev.heddle.api.AppId;
import dev.heddle.api.Ask;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.Node;
import dev.heddle.api.Placement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class RecoveryTest {
    @Test
    void runningTasksCarryOnAndResultsFromTheOutageAreKept() {
        TestCluster cluster = new TestCluster();
        TestNode node = cluster.node("n1", 2);
        AppId id = cluster.run(job(tasks("a", 3), tasks("b", 1).after("a")));
        cluster.advance(Duration.ofSeconds(5));

        node.end(node.containerOf("a[0]"), 0);
        cluster.restart();
        assertThat(node.view().state()).isEqualTo(Node.State.RECONNECTING);
        cluster.advance(Duration.ofSeconds(5));
        node.exitAll(0);
        node.exitAll(0);

        assertThat(node.startedTasks()).containsExactly("a[0]", "a[1]", "a[2]", "b[0]");
        assertThat(cluster.app(id).resourceSeconds()).containsEntry("vcores", 20.0);
        cluster.assertNothingIsHeld();
    }

    @Test
    void afterARestoreByTheFirstReleaseOldApplicationsKeepTheirOrderOfIdsAndNewOnesGetSmallEpochs() {
        TestCluster cluster = new TestCluster();
        TestNode node = cluster.node("n1", 9);
        AppId old = cluster.run(job(tasks("a", 1), tasks("b", 1).after("a")));
        cluster.advance(Duration.ofSeconds(2));

        cluster.store.epoch = 60_000_000;
        cluster.restart();
        cluster.run(job(tasks("c", 1), tasks("d", 1).after("c")));
        cluster.advance(Duration.ofSeconds(2));
        ContainerId beforeRestart = node.containerOf("c[0]");
        cluster.restart();
        node.exitAll(0);
        cluster.advance(Duration.ofSeconds(2));

        assertThat(node.containerOf("b[0]")).isEqualTo(new ContainerId(60_000_002, old.attempt(1), 1));
        assertThat(beforeRestart.epoch()).isEqualTo(1);
        assertThat(node.containerOf("d[0]")).isEqualTo(new ContainerId(2, beforeRestart.attempt(), 1));
    }

    @Test
    void aMasterResyncsAndLosesNeitherGrantsNorCompletions() {
        TestCluster cluster = new TestCluster();
        TestNode node = cluster.node("n1", 4);
        TestMaster master = cluster.unmanagedMaster();
        List<Grant> grants = master.ask(2);
        node.start(grants.get(0));
        node.exitAll(3);
        assertThat(master.allocate().completed()).hasSize(1);

        cluster.restart();
        cluster.heartbeats();

        assertThatThrownBy(master::allocate).hasMessageContaining("register again");
        assertThat(master.register().granted()).isEqualTo(Map.of("work", 2));
        assertThat(master.registration.containers())
                .extracting(Grant::containerId)
                .containsExactly(grants.get(1).containerId());
        AllocateReply reply = master.allocate(Ask.of("work", 2, SLOT));
        assertThat(reply.allocated()).isEmpty();
        assertThat(reply.completed()).extracting(ContainerStatus::exitCode).containsExactly(3);
        node.start(grants.get(1));

        master.allocate();
        cluster.restart();
        master.register();
        assertThat(master.allocate().completed()).isEmpty();
    }

    @Test
    void aNodeThatNeverReturnsIsLostAfterAGracePeriod() {
        TestCluster cluster = new TestCluster();
        TestNode node = cluster.node("n1", 1);
        node.up = false;
        cluster.restart();

        cluster.advance(Duration.ofSeconds(65));
        assertThat(node.view().state()).isEqualTo(Node.State.RECONNECTING);
        cluster.advance(Duration.ofSeconds(10));
        assertThat(node.view().state()).isEqualTo(Node.State.LOST);
    }

    @Property(tries = 60)
    void crashesAndLostRepliesAtAnyPointRunNoTaskTwice(@ForAll long seed) {
        Random random = new Random(seed);
        TestCluster cluster = new TestCluster();
        List<TestNode> nodes = List.of(cluster.node("n1", 2), cluster.node("n2", 3));
        AppId id = cluster.submit(job(
                        tasks("a", 8).maxParallel(3),
                        tasks("g", 3).placement(Placement.ANYWHERE.asGang()).after("a"),
                        tasks("z", 9)))
                .id();

        for (int step = 0; step < 2000 && !cluster.app(id).state().ended(); step++) {
            TestNode node = nodes.get(random.nextInt(2));
            switch (random.nextInt(8)) {
                case 0 -> cluster.restart();
                case 1 -> cluster.call(node.send(node.responseId));
                case 2 -> node.register();
                case 3 -> {
                    assertThat(node.send(node.responseId)).isNotCompletedExceptionally();
                    cluster.restart();
                }
                case 4, 5 -> node.running.keySet().stream().findFirst().ifPresent(container -> node.end(container, 0));
                default -> node.heartbeat();
            }
        }

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(nodes.stream().flatMap(node -> node.startedTasks().stream()))
                .hasSize(20)
                .doesNotHaveDuplicates();
        cluster.assertNothingIsHeld();
    }
}
