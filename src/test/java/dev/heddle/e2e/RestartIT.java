package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Headers;
import dev.heddle.api.Node;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** One {@code kill -9} of a server that has work of every kind; each test then follows one kind to its end. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class RestartIT {
    private static final String KEYED_SPEC = "tasks: [{command: echo kept}]";

    private static TestCluster cluster;
    private static Application finished;
    private static AppId midway;
    private static AppId endsUnseen;
    private static AppId javaMaster;
    private static List<AppId> lastAcknowledged;

    @BeforeAll
    static void killAndRestartTheServer(Sandbox sandbox) {
        cluster = new TestCluster(sandbox);
        cluster.startAgents("a", "b");
        finished = cluster.awaitSuccess(submitWithKey());
        startWork();
        lastAcknowledged = Stream.generate(() -> cluster.submit("tasks: [{command: note ran, labels: {name: b}}]"))
                .limit(20)
                .toList();

        cluster.killServer();
        cluster.probe().letGo(endsUnseen);
        Probe.awaitDeath(cluster.probe().notes(endsUnseen));
        cluster.restartServer();

        await("the nodes' return")
                .until(() -> cluster.client().nodes().stream().allMatch(node -> node.state() == Node.State.RUNNING));
    }

    private static void startWork() {
        javaMaster = cluster.submitMaster(ExampleMasters.java(2, "note $WORKER; hold"));
        midway = cluster.submit("""
                tasks:
                  - {name: first, count: 6, maxParallel: 3, command: note $HEDDLE_TASK_INDEX; hold}
                  - {name: second, after: [first], command: note second}
                """);
        endsUnseen = cluster.submit("tasks: [{command: note $$; hold; exit 4}]");
        Map.of(javaMaster, 2, midway, 3, endsUnseen, 1).forEach(cluster.probe()::awaitNotes);
    }

    private static AppId submitWithKey() {
        return cluster.http()
                .yaml()
                .with(Headers.IDEMPOTENCY_KEY, "once")
                .post("/apps", KEYED_SPEC)
                .as(Application.class)
                .id();
    }

    @Test
    void anEndedApplicationKeepsItsRecordItsLogAndItsKey() {
        assertThat(cluster.client().app(finished.id()))
                .usingRecursiveComparison()
                .isEqualTo(finished);
        assertThat(cluster.stdout(cluster.containers(finished.id()).get(0).id()))
                .isEqualTo("kept\n");
        assertThat(submitWithKey()).isEqualTo(finished.id());
    }

    @Test
    void whatWasAcknowledgedJustBeforeTheKillRunsOnce() {
        assertThat(lastAcknowledged).allSatisfy(job -> {
            cluster.awaitSuccess(job);
            assertThat(cluster.probe().notes(job)).containsExactly("ran");
        });
        assertThat(cluster.client().newId()).isGreaterThan(lastAcknowledged.get(19));
    }

    @Test
    void aJobCarriesOnWithItsRunningTasksThroughARestartOfTheAgentsToo() {
        cluster.agent("a").kill();
        cluster.agent("b").kill();
        cluster.startAgents("a", "b");

        finish(midway);

        assertThat(cluster.probe().notes(midway)).containsExactlyInAnyOrder("0", "1", "2", "3", "4", "5", "second");
        assertThat(cluster.containers(midway)).hasSize(7);
    }

    @Test
    void aTaskThatEndedWhileTheServerWasDownKeepsItsExitCode() {
        assertThat(cluster.awaitEnd(endsUnseen).exitCode()).isEqualTo(4);
        assertThat(cluster.probe().notes(endsUnseen)).hasSize(1);
    }

    @Test
    void aLiveMasterCarriesOnInItsFirstAttempt() {
        assertThat(finish(javaMaster).diagnostics()).isEqualTo("2 of 2 workers succeeded");
        assertThat(cluster.client().attempts(javaMaster).toList()).hasSize(1);
        assertThat(cluster.probe().notes(javaMaster)).hasSize(2);
    }

    @AfterAll
    static void theRecoveredBooksReturnToZero() {
        cluster.killLiveApps();
        cluster.awaitNothingHeld(midway);
    }

    private static Application finish(AppId app) {
        cluster.probe().letGo(app);
        return cluster.awaitSuccess(app);
    }
}
