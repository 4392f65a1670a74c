package dev.heddle.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Node;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@Tag("full")
@ExtendWith(RealProcesses.class)
class NodeAdminIT {
    @AfterEach
    void putTheNodeBack(TestCluster cluster) {
        NodeId a = cluster.node("a").id();
        cluster.client().resume(a);
        cluster.client().change(a, NodeChange.RESET);
    }

    @Test
    void aDrainStopsTheTaskAtItsTimeoutAndAResumeRunsItAgain(TestCluster cluster) {
        String a = cluster.node("a").id().toString();
        AppId job = cluster.submit("tasks: [{labels: {name: a}, retries: 0, command: note $$; hold}]");
        List<String> pids = cluster.probe().awaitNotes(job, 1);

        String said = cluster.heddle("nodes", "drain", a, "--timeout=300ms", "--reason=new disk", "--wait")
                .output();

        assertThat(said).contains(a + " is DRAINED", "new disk");
        Probe.awaitDeath(pids);
        assertThat(cluster.client().why(job).reasons().get(0).message()).contains(a, "drained by", "new disk");

        cluster.probe().letGo(job);
        assertThat(cluster.http()
                        .post("/nodes/" + a + "/resume", "")
                        .as(Node.class)
                        .state())
                .isEqualTo(Node.State.RUNNING);
        cluster.awaitSuccess(job);
        assertThat(cluster.containers(job))
                .extracting(Container::exitReason)
                .containsExactly(ExitReason.DRAINED, ExitReason.EXITED);
    }

    @Test
    void beforeALaterDrainOnlyShortWorkStartsUntilItIsCancelled(TestCluster cluster) {
        String a = cluster.node("a").id().toString();
        cluster.heddle("nodes", "drain", a, "--after=2h", "--reason=new disk").output();

        AppId tooLong = cluster.submit("tasks: [{labels: {name: a}, timeout: 3h, command: 'true'}]");
        cluster.awaitSuccess(cluster.submit("tasks: [{labels: {name: a}, timeout: 1h, command: 'true'}]"));

        assertThat(cluster.heddle("nodes").output()).contains("to be drained by", "new disk");
        assertThat(cluster.client().why(tooLong).reasons().get(0).message()).contains(a, "to be drained by");
        Instant later = Instant.now().plus(Duration.ofMinutes(150)).truncatedTo(ChronoUnit.SECONDS);
        cluster.heddle("nodes", "drain", a, "--at=" + later.atOffset(ZoneOffset.ofHours(2)))
                .output();
        assertThat(cluster.node("a").drain().startsAt()).isEqualTo(later);
        cluster.heddle("nodes", "resume", a).output();
        cluster.awaitSuccess(tooLong);
        assertThat(cluster.heddle("nodes", "drain", a, "--after=500ms", "--wait")
                        .output())
                .contains(a + " is DRAINED");
    }

    @Test
    void theAgentStartsAsMuchAsItsNewSizeAllows(TestCluster cluster) {
        String a = cluster.node("a").id().toString();
        cluster.heddle("nodes", "change", a, "--memory=24Gi", "--label=big=yes").output();

        AppId job = cluster.submit(
                "tasks: [{count: 3, labels: {big: 'yes'}, resources: {memory: 8Gi}, command: note ran; hold}]");

        cluster.probe().awaitNotes(job, 3);
        cluster.probe().letGo(job);
        cluster.awaitSuccess(job);
    }

    @Test
    void aBadDrainIsRefusedByNameAndChangesNothing(TestCluster cluster) {
        String route = "/nodes/" + cluster.node("a").id() + "/drain";

        assertThat(cluster.http().post(route, "{\"timout\": \"5m\"}").detail()).contains("timout", "timeout");
        assertThat(cluster.http().post(route, "{\"timeout\": \"soon\"}").status())
                .isEqualTo(400);
        assertThat(cluster.http().post("/nodes/nowhere:1/drain", "").status()).isEqualTo(404);
        assertThat(cluster.node("a").drain()).isNull();
    }
}
