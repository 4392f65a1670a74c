package dev.heddle.manager.journal;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.TestCluster;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class AppliedChangesTest {
    private final TestCluster cluster = new TestCluster();

    @Test
    void theLatestCallsAreAppliedOnceAlsoAcrossARestart() {
        IntStream.rangeClosed(0, AppliedChanges.MAX).forEach(n -> {
            var unused = send("id" + n);
        });
        cluster.commit();
        cluster.restart();

        assertThat(cluster.call(send("id1"))).isEqualTo("shown");
        assertThat(cluster.call(send("id0"))).isEqualTo("applied");
        assertThat(cluster.call(send("id0"))).isEqualTo("shown");
    }

    @Test
    void aCallThatWasRefusedOrNeverStoredIsAppliedWhenRepeated() {
        assertThatThrownBy(() -> cluster.call(cluster.rm
                        .changes()
                        .once(
                                "refused",
                                () -> {
                                    throw ProblemException.unavailable("not now");
                                },
                                () -> completedFuture("shown"))))
                .hasMessageContaining("not now");
        assertThat(cluster.call(send("refused"))).isEqualTo("applied");

        assertThat(send("lost")).isNotDone();
        cluster.restart();
        assertThat(cluster.call(send("lost"))).isEqualTo("applied");
    }

    private CompletableFuture<String> send(String id) {
        return cluster.rm.changes().once(id, () -> completedFuture("applied"), () -> completedFuture("shown"));
    }
}
