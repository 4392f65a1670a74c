package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Reason;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(RealProcesses.class)
class BackfillIT {
    /** The node has room for four such tasks. */
    private static final String GANG =
            "tasks: [{gang: true, count: %d, timeout: %s, labels: {name: a}, resources: {memory: 2Gi}, command: %s}]";

    @Test
    void aShortGangRunsWhileALargeOneWaitsForItsEstimatedStart(TestCluster cluster) {
        AppId running = cluster.submit(GANG.formatted(2, "1h", "note ran; hold"));
        cluster.probe().awaitNotes(running, 2);
        AppId large = cluster.submit(GANG.formatted(4, "1h", "exit 0"));
        AppId tooLong = cluster.submit(GANG.formatted(2, "2h", "exit 0"));

        cluster.awaitSuccess(cluster.submit(GANG.formatted(2, "10m", "exit 0")));

        Reason reason = cluster.client().why(tooLong).reasons().get(0);
        assertThat(reason.code()).isEqualTo("RESERVED");
        assertThat(reason.fix()).contains("timeout", "backfilled");
        Instant hourLater = cluster.client().app(running).startedAt().plus(Duration.ofHours(1));
        assertThat(cluster.client().why(large).estimatedStartAt()).isBetween(hourLater, hourLater.plusSeconds(60));
        assertThat(cluster.client().app(large).estimatedStartAt()).isBetween(hourLater, hourLater.plusSeconds(60));
        assertThat(cluster.heddle("status", large.toString()).output()).contains("GANG_WAIT", "Estimated start: ");
        cluster.probe().letGo(running);
        cluster.awaitSuccess(running);
        cluster.awaitSuccess(large);
        cluster.awaitSuccess(tooLong);
    }
}
