package dev.heddle.manager.node;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Page;
import dev.heddle.api.Racks;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class NodeSummariesTest {
    private final TestCluster cluster = new TestCluster();

    @Test
    void eachCopyShowsTheLoadAtTheMomentItWasMade() {
        TestNode node = cluster.node("n1", 4);
        NodeSummaries idle = summaries();
        cluster.run(job(tasks("a", 3)));
        NodeSummaries busy = summaries();
        node.exitAll(0);

        assertThat(loads(idle)).containsExactly(0.0);
        assertThat(loads(busy)).containsExactly(0.75);
        assertThat(loads(summaries())).containsExactly(0.0);
    }

    @Test
    void aSearchPagesThroughManyNodesInTheOrderOfTheirIds() {
        for (int number = 1299; number >= 1000; number--) {
            cluster.node("n" + number, 1);
        }
        NodeFilter filter = new NodeFilter(Set.of(), null, "99:");

        Page<NodeId> first = summaries().find(filter, null, 2);
        Page<NodeId> second = summaries().find(filter, NodeId.parse(first.next()), 2);

        assertThat(first.items()).extracting(NodeId::host).containsExactly("n1099", "n1199");
        assertThat(second.items()).extracting(NodeId::host).containsExactly("n1299");
        assertThat(second.next()).isNull();
    }

    @Test
    void aNodeThatStopsMatchingDuringASearchIsLeftOut() {
        cluster.node("n1", 1);
        NodeFilter running = new NodeFilter(Set.of(Node.State.RUNNING), null, null);
        Page<NodeId> found = summaries().find(running, null, 10);
        assertThat(cluster.call(cluster.rm.views().nodes(found, running)).items())
                .hasSize(1);

        cluster.restart();

        assertThat(cluster.call(cluster.rm.views().nodes(found, running)).items())
                .isEmpty();
    }

    private NodeSummaries summaries() {
        return cluster.call(cluster.rm.views().nodeSummaries());
    }

    private static List<Double> loads(NodeSummaries all) {
        return all.racks().racks().get(0).nodes().stream()
                .map(Racks.NodeLoad::load)
                .toList();
    }
}
