package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Placement;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A member of a gang exits with an error because its peer is gone, before the server knows of that. */
class GangLossTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode near = cluster.node("n1", 1);
    private final TestNode far = cluster.node("n2", 1);

    private static TaskSpec.Builder gang(int count) {
        return tasks("g", count).placement(Placement.ANYWHERE.asGang());
    }

    private void advance(int seconds, boolean restart) {
        if (restart) {
            cluster.restart();
        }
        cluster.advance(Duration.ofSeconds(seconds));
    }

    private void assertRunsAgainForFree(AppId id, TestNode other) {
        assertThat(List.of(cluster.task(id, 0, 0), cluster.task(id, 0, 1)))
                .allMatch(task -> task.tries() == 2 && task.failures() == 0);
        near.exitAll(0);
        other.exitAll(0);
    }

    @ParameterizedTest
    @CsvSource({
        "0, CONTINUE, false", "0, CONTINUE, true", "0, ABORT, false",
        "0, ABORT, true", "1, CONTINUE, false", "1, CONTINUE, true"
    })
    void aDeadNodeCostsNoRetry(int retries, AppSpec.OnFailure onFailure, boolean restart) {
        AppId id = cluster.run(
                job(gang(2).retries(retries), tasks("next", 1).after("g")).onFailure(onFailure));
        TestNode spare = cluster.node("n3", 1);
        far.up = false;
        near.exitAll(1);
        advance(50, restart);

        assertThat(spare.started).as("a retry could be placed on the dead node").isEmpty();
        assertThat(cluster.why(id)).anyMatch(reason -> reason.message().contains("n2:8042 has not answered"));
        advance(75, restart);
        advance(1, restart);
        assertRunsAgainForFree(id, spare);
        near.exitAll(0);
        spare.exitAll(0);
        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
        cluster.assertNothingIsHeld();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void norDoesOneThatWasDeadBeforeTheStart(boolean restart) {
        far.up = false;
        AppId id = cluster.run(job(gang(2)));
        TestNode spare = cluster.node("n3", 1);
        advance(1, restart);
        near.exitAll(1);
        advance(75, false);

        assertRunsAgainForFree(id, spare);
    }

    @ParameterizedTest
    @EnumSource(names = {"NODE_LOST", "DRAINED"})
    void norOneThatReportsARebootOrShutdown(ExitReason reason) {
        AppId id = cluster.run(job(gang(2)).onFailure(AppSpec.OnFailure.ABORT));
        far.up = false;
        near.exitAll(1);
        advance(20, false);
        far.end(new ContainerStatus(
                far.started.get(0).containerId(), ContainerStatus.State.COMPLETED, null, reason, null, null));
        far.up = true;
        advance(1, false);

        assertRunsAgainForFree(id, far);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void norADrainWhoseStopIsConfirmedLate(boolean restart) {
        AppId id = cluster.run(job(gang(2)).onFailure(AppSpec.OnFailure.ABORT));
        TestNode spare = cluster.node("n3", 1);
        far.obeysStops = false;
        Caller admin = new Caller("root", List.of(), true);
        cluster.call(cluster.rm.nodeAdmin().drain(admin, far.id, new DrainRequest(Duration.ofSeconds(1), "repair")));
        advance(1, restart);
        near.exitAll(1);
        advance(3, restart);
        far.exitAll(0);

        assertRunsAgainForFree(id, spare);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void eachDeadNodeCountsOnceTowardsMaxNodeLosses(boolean restart) {
        near.up = false;
        far.up = false;
        advance(61, false);
        List<TestNode> nodes =
                IntStream.range(0, 6).mapToObj(n -> cluster.node("m" + n, 2)).toList();
        AppId id = cluster.run(job(gang(6)));
        for (int round = 0; round < 3; round++) {
            List<TestNode> used = nodes.stream()
                    .filter(node -> node.up && !node.running.isEmpty())
                    .toList();
            used.get(1).up = false;
            used.get(0).exitAll(1);
            advance(75, restart);
        }

        assertThat(cluster.app(id).diagnostics()).contains("1 of 6 tasks failed", "has lost its node 3 times");
        cluster.assertNothingIsHeld();
    }

    @Test
    void aGangThatFailsByItselfAbortsWithoutWaitingForASlowStop() {
        AppId id = cluster.run(job(gang(2)).onFailure(AppSpec.OnFailure.ABORT));
        far.obeysStops = false;
        near.exitAll(7);

        assertThat(cluster.app(id).exitCode()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMemberThatHangsOnALiveNodeExcusesNothing(boolean restart) {
        AppId id = cluster.run(job(gang(2)));
        far.obeysStops = false;
        near.exitAll(7);
        advance(41, restart);

        assertThat(cluster.app(id).exitCode()).isEqualTo(7);
    }

    @Test
    void norDoesANodeThatComesBackWithItsMember() {
        AppId id = cluster.run(job(gang(2)));
        far.up = false;
        near.exitAll(7);
        advance(50, false);
        far.up = true;
        advance(1, false);

        assertThat(cluster.app(id).exitCode()).isEqualTo(7);
    }
}
