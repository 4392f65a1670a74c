package dev.heddle.manager.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.access.Caller;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReservedIdsTest {
    private final TestCluster cluster = new TestCluster();

    @Test
    void aUserWhoHoardsIdsCostsNobodyElseTheirs() {
        Caller bob = new Caller("bob", List.of(), false);
        AppId hers =
                cluster.call(cluster.rm.submissions().newId(TestCluster.ALICE)).id();
        AppId his = cluster.call(cluster.rm.submissions().newId(bob)).id();
        for (int i = 0; i < ReservedIds.MAX_PER_USER; i++) {
            cluster.call(cluster.rm.submissions().newId(bob));
        }
        AppSpec spec = TestCluster.withMaster().id(his).build();
        long nowMs = cluster.submission(spec, null).lookedUpAtMs();

        assertThatThrownBy(() -> cluster.rm.submissions().submit(Submission.of(bob, spec, "", nowMs)))
                .hasMessageContaining("is not reserved for bob");
        assertThat(cluster.submit(TestCluster.withMaster().id(hers)).id()).isEqualTo(hers);
    }
}
