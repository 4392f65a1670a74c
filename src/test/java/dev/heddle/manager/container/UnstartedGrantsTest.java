package dev.heddle.manager.container;

import static dev.heddle.manager.TestCluster.SLOT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AllocateRequest;
import dev.heddle.api.Ask;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Grant;
import dev.heddle.api.NodeReply;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestMaster;
import dev.heddle.manager.TestNode;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class UnstartedGrantsTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 1000);
    private final TestMaster master = cluster.unmanagedMaster();

    @Test
    void grantsOfDifferentAsksComeBackFromARestartAsTheyWere() {
        List<Grant> grants = master.allocate(Ask.of("small", 2, SLOT), Ask.of("large", 2, SLOT.times(2)))
                .allocated();

        cluster.restart();

        assertThat(master.register().containers())
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("token")
                .containsExactlyInAnyOrderElementsOf(grants);
    }

    @Test
    void theStartedTheReleasedAndTheHeldStayApartAfterARestart() {
        List<Grant> grants = master.ask(3);
        node.start(grants.get(0));
        cluster.heartbeats();
        master.release(grants.get(1));

        cluster.restart();
        cluster.heartbeats();

        assertThat(master.register().containers())
                .extracting(Grant::containerId)
                .containsExactlyInAnyOrder(
                        grants.get(0).containerId(), grants.get(2).containerId());
        assertThat(master.allocate().completed())
                .extracting(ContainerStatus::containerId, ContainerStatus::exitReason)
                .containsExactly(tuple(grants.get(1).containerId(), ExitReason.RELEASED));
        master.allocate();
        assertThat(cluster.containers(master.attempt.app()))
                .extracting(Container::id)
                .containsExactly(grants.get(0).containerId(), grants.get(2).containerId());
    }

    @Test
    void aReleaseFromBeforeARestartGoesOnceItIsAcknowledged() {
        master.release(master.ask(1).get(0));
        cluster.restart();
        master.register();
        master.allocate();
        assertThat(cluster.store.containers).hasSize(1);

        master.allocate();

        assertThat(cluster.store.containers).isEmpty();
    }

    @Test
    void aNodeHearsOfAReleaseOnceItIsStoredAndWaitsForNoCommit() {
        Grant grant = master.ask(1).get(0);
        node.heartbeat();
        var unused = master.send(AllocateRequest.of(master.responseId).releasing(List.of(grant.containerId())));

        CompletableFuture<NodeReply> early = node.send(node.responseId);
        assertThat(early).isCompletedWithValueMatching(reply -> reply.stop().isEmpty());
        cluster.commit();

        assertThat(node.send(early.join().responseId()))
                .isCompletedWithValueMatching(reply ->
                        reply.stop().equals(List.of(new NodeReply.Stop(grant.containerId(), ExitReason.RELEASED))));
    }

    @Test
    void aKilledApplicationLeavesNothingOfItsUnstartedGrants() {
        master.ask(5);

        cluster.kill(master.attempt.app());

        assertThat(cluster.store.containers).isEmpty();
        cluster.assertNothingIsHeld();
    }
}
