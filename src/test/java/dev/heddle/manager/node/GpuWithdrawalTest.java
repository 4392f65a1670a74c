package dev.heddle.manager.node;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.Node;
import dev.heddle.api.NodeChange;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GpuWithdrawalTest {
    private static final Caller ADMIN = new Caller("root", List.of(), true);

    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.gpuNode("n1", 4);

    private Node change(TestNode which, List<String> withdraw, List<String> restore) {
        return cluster.call(cluster.rm
                .nodeAdmin()
                .override(ADMIN, which.id, new NodeChange(null, Map.of(), List.of(), false, withdraw, restore)));
    }

    @Test
    void aWithdrawnGpuIsNotGrantedUntilItIsRestored() {
        change(node, List.of("0"), List.of());
        cluster.restart();
        cluster.run(job(tasks("a", 4).resources(SLOT.with(Resources.GPU, 1))));
        assertThat(node.withdrawnGpus).containsExactly("0");
        assertThat(node.running).hasSize(3);

        change(node, List.of("2"), List.of("0"));
        cluster.heartbeats();
        assertThat(node.withdrawnGpus).containsExactly("2");

        assertThat(change(node, List.of(), List.of("2")).overrides()).isNull();
        cluster.heartbeats();
        assertThat(node.withdrawnGpus).isEmpty();
        assertThat(node.running).hasSize(4);
    }

    @Test
    void aChangeOffersNoMoreGpusThanTheNodeHasDevices() {
        ResourceSpec eight = new ResourceSpec(Map.of(Resources.GPU, 8L));
        cluster.call(
                cluster.rm.nodeAdmin().override(ADMIN, node.id, new NodeChange(eight, Map.of(), List.of(), false)));

        cluster.run(job(tasks("a", 1).resources(SLOT.with(Resources.GPU, 6))));

        assertThat(node.running).isEmpty();
        assertThat(node.view().resources().amount(Resources.GPU)).isEqualTo(4);
    }

    /** An agent without GPUs, an agent of 0.1.0 and a NodeManager name no devices. */
    @Test
    void aNodeThatNamesNoDevicesOffersNoMoreGpusThanItCounts() {
        TestNode plain = cluster.gpuNode("n2", 0);
        node.gpus = List.of();
        node.register();
        NodeChange eight = new NodeChange(new ResourceSpec(Map.of(Resources.GPU, 8L)), Map.of(), List.of(), false);
        cluster.call(cluster.rm.nodeAdmin().override(ADMIN, node.id, eight));
        cluster.call(cluster.rm.nodeAdmin().override(ADMIN, plain.id, eight));

        assertThat(node.view().resources().amount(Resources.GPU)).isEqualTo(4);
        assertThat(plain.view().resources().amount(Resources.GPU)).isZero();
    }

    @Test
    void anIdThatTheAgentHasNotReportedIsRefused() {
        assertThatThrownBy(() -> change(node, List.of("7"), List.of()))
                .hasMessageContaining("no GPU \"7\"; it has 0, 1, 2, 3");
        assertThatThrownBy(() -> change(node, List.of("1"), List.of("1"))).hasMessageContaining("in both");
        node.gpus = List.of();
        node.register();
        assertThatThrownBy(() -> change(node, List.of("0"), List.of())).hasMessageContaining("its agent reports none");
        assertThat(node.view().overrides()).isNull();
    }
}
