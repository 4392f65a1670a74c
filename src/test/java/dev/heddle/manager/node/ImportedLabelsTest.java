package dev.heddle.manager.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.manager.SettingFormats;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.state.SettingRecord;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ImportedLabelsTest {
    private static final Caller ADMIN = new Caller("ann", List.of(), true);

    private final TestCluster cluster = new TestCluster();

    @Test
    void nodesGetTheirHostsLabelWheneverTheyJoinUnlessItHasBeenRemoved() {
        TestNode early = cluster.node("n1", 1);
        cluster.call(cluster.rm
                .partitions()
                .importAll(
                        Map.of("a", false, "b", false),
                        Map.of(
                                new NodeId("n1", 0),
                                "a",
                                new NodeId("n2", 0),
                                "a",
                                new NodeId("n3", 0),
                                "b",
                                new NodeId("n4", 0),
                                "")));
        cluster.call(cluster.rm.partitions().remove(ADMIN, Set.of("b")));
        cluster.restart();

        assertThat(cluster.rm.partitions().hasImported()).isTrue();
        assertThat(List.of(early, cluster.node("n2", 1), cluster.node("n3", 1), cluster.node("n4", 1)))
                .extracting(node -> node.view().labels().get(PartitionService.LABEL))
                .containsExactly("a", "a", null, null);
    }

    @Test
    void labelsThatTheQueuesWouldTreatOtherwiseAreRefused() {
        assertThatThrownBy(() -> cluster.rm.partitions().importAll(Map.of("a", true, "b", false), Map.of()))
                .hasMessageContaining("set heddle.exclusive-node-labels to \"a\"");
        assertThat(cluster.rm.partitions().hasImported()).isFalse();
    }

    @Test
    void anAssignmentThatOneNodeRefusesMovesNone() {
        TestNode first = cluster.node("n1", 1);
        TestNode full = cluster.node("n2", 1);
        Map<String, String> most = IntStream.range(0, 256).boxed().collect(Collectors.toMap(i -> "k" + i, i -> "v"));
        cluster.call(cluster.rm.nodeAdmin().override(ADMIN, full.id, new NodeChange(null, most, List.of(), false)));
        cluster.call(cluster.rm.partitions().declare(ADMIN, Set.of("a"), Set.of()));

        assertThatThrownBy(
                        () -> cluster.rm.partitions().assign(ADMIN, new TreeMap<>(Map.of(first.id, "a", full.id, "a"))))
                .hasMessageContaining("the number of labels");
        assertThat(first.view().labels()).doesNotContainKey(PartitionService.LABEL);
    }

    @Test
    void onlyADamagedSettingIsSetAsideBeforeRecovery() {
        cluster.call(cluster.rm
                .partitions()
                .importAll(Map.of("a", false), Map.of(new NodeId("n1", 0), "a", new NodeId("n2", 0), "")));

        SettingFormats.check(cluster.store.settings.get(ImportedLabels.SETTING));
        assertThatThrownBy(() -> SettingFormats.check(new SettingRecord(ImportedLabels.SETTING, "n1:0")))
                .isInstanceOf(RuntimeException.class);
    }
}
