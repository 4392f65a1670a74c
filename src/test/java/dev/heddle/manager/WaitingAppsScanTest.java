package dev.heddle.manager;

import static dev.heddle.manager.TestCluster.SLOT;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Waiting;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WaitingAppsScanTest {
    private final TestCluster cluster = new TestCluster();
    private final WaitingAppsScan scan = cluster.rm.views().waitingScan();

    @Test
    void eachApplicationThatWaitsIsCountedOnceUnderItsFirstReason() {
        cluster.node("n1", 2);
        cluster.run(job(tasks("served", 2)));
        List<AppId> full = Stream.generate(() -> cluster.run(job(tasks("next", 3))))
                .limit(7)
                .toList();
        cluster.run(job(tasks("huge", 1).resources(SLOT.times(3))));
        cluster.submit(AppSpec.builder().unmanaged());

        List<Waiting.Group> groups = scan.advance(() -> true).orElseThrow().reasons();

        assertThat(groups.get(0))
                .isEqualTo(new Waiting.Group(
                        "CLUSTER_FULL", 7, 21, SLOT.times(21), Map.of("root.default", 7), full.subList(0, 5)));
        assertThat(groups.subList(1, groups.size()))
                .extracting(Waiting.Group::code, Waiting.Group::apps, Waiting.Group::containers)
                .contains(tuple("TOO_LARGE", 1, 1L), tuple("MASTER_STARTING", 1, 0L))
                .hasSize(2);
    }

    @Test
    void eachContainerIsCountedUnderItsOwnReason() {
        cluster.node("n1", 2);
        cluster.run(job(tasks("served", 2)));
        AppId mixed = cluster.run(job(tasks("plain", 50), tasks("gpu", 1).resources(SLOT.with("gpu", 1))));

        assertThat(scan.advance(() -> true).orElseThrow().reasons())
                .extracting(
                        Waiting.Group::code, Waiting.Group::apps, Waiting.Group::containers, Waiting.Group::examples)
                .containsExactly(
                        tuple("TOO_LARGE", 1, 1L, List.of(mixed)), tuple("CLUSTER_FULL", 0, 50L, List.of(mixed)));
    }

    @Test
    void aPassGoesOnWhereItsTimeRanOutAndSkipsWhatHasEnded() {
        AppId first = cluster.run(job(tasks("a", 1)));
        AppId second = cluster.run(job(tasks("b", 1)));
        AppId third = cluster.run(job(tasks("c", 1)));

        assertThat(scan.advance(() -> false)).isEmpty();
        cluster.kill(second);
        assertThat(scan.advance(() -> false)).isEmpty();

        assertThat(scan.advance(() -> false).orElseThrow().reasons())
                .extracting(Waiting.Group::code, Waiting.Group::examples)
                .containsExactly(tuple("NO_NODES", List.of(first, third)));
    }
}
