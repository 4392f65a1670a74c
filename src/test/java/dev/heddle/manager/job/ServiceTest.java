package dev.heddle.manager.job;

import static dev.heddle.manager.TestCluster.ALICE;
import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppChange;
import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.Env;
import dev.heddle.api.HealthCheck;
import dev.heddle.api.KillTasksRequest;
import dev.heddle.api.Launch;
import dev.heddle.api.Node;
import dev.heddle.api.Reason;
import dev.heddle.api.TaskCounts;
import dev.heddle.json.Documents;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ServiceTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = upgraded("n1");

    private TestNode upgraded(String host) {
        TestNode added = cluster.node(host, 8);
        added.labels = Capabilities.withAgentV2(Map.of());
        added.register();
        return added;
    }

    private AppId serve(int count) {
        return cluster.run(job(tasks("web", count).service(true)));
    }

    private void setCount(AppId id, int count) {
        cluster.call(cluster.rm.clients().change(ALICE, id, AppChange.ofCount(null, count)));
        cluster.heartbeats();
    }

    private int secondsUntilItRuns() {
        int seconds = 0;
        for (; node.running.isEmpty() && seconds < 1000; seconds++) {
            cluster.advance(Duration.ofSeconds(1));
        }
        return seconds;
    }

    @Test
    void thePauseDoublesUpToFiveMinutesWhateverTheCodeAndASteadyRunResetsIt() {
        AppId id = serve(1);
        List<Integer> pauses = new ArrayList<>();
        for (int end = 0; end < 11; end++) {
            node.exitAll(end % 2);
            pauses.add(secondsUntilItRuns());
        }
        assertThat(pauses).containsExactly(1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300);

        cluster.advance(Duration.ofMinutes(11));
        node.exitAll(3);
        assertThat(cluster.why(id))
                .extracting(Reason::message)
                .satisfiesExactly(
                        summary -> assertThat(summary).isEqualTo("web has 0 of 1 tasks up, after 11 restarts"),
                        pause -> assertThat(pause).startsWith("web[0] starts again in 1s; it exited with code 3"));
        assertThat(cluster.store.events.values().stream()
                        .filter(row -> row.event().type().equals("TASK_RESTARTING")))
                .as("failures 1, 2, 4 and 8, and 1 again")
                .hasSize(5);
    }

    @Test
    void aPauseOutlastsTheServerAndAKillOfTheTaskEndsIt() {
        AppId id = serve(1);
        for (int end = 0; end < 6; end++) {
            secondsUntilItRuns();
            node.exitAll(1);
        }
        cluster.restart();
        cluster.advance(Duration.ofSeconds(20));
        assertThat(cluster.why(id)).extracting(Reason::code).containsExactly("SERVICE", "BACK_OFF");

        for (int tries = 7; tries <= 8; tries++) {
            cluster.call(cluster.rm.clients().killTasks(ALICE, id, new KillTasksRequest(null, "0", null)));
            cluster.heartbeats();
            cluster.heartbeats();
            assertThat(cluster.task(id, 0, 0).tries()).isEqualTo(tries);
        }
        cluster.kill(id);
        cluster.advance(Duration.ofMinutes(6));
        cluster.assertNothingIsHeld();
    }

    @Test
    void theCountChangesBothWaysAlsoAcrossARestart() {
        AppId id = serve(1);
        setCount(id, 4);
        assertThat(node.runningTasks()).containsExactly("web[0]", "web[1]", "web[2]", "web[3]");
        node.exit(node.containerOf("web[3]"), 1);

        node.obeysStops = false;
        setCount(id, 2);
        cluster.restart();
        cluster.advance(Duration.ofSeconds(5));
        node.exit(node.containerOf("web[2]"), 0);
        cluster.advance(Duration.ofSeconds(5));
        assertThat(node.runningTasks()).containsExactly("web[0]", "web[1]");
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(2, 0, 2, 0, 0, 0, 0));

        cluster.restart();
        cluster.advance(Duration.ofSeconds(5));
        setCount(id, 3);
        assertThat(node.running.get(node.containerOf("web[2]")).env())
                .containsEntry(Env.TASK_TRY, "2")
                .containsEntry(Env.TASK_COUNT, "3");
        assertThat(cluster.app(id).tasks()).isEqualTo(new TaskCounts(3, 0, 3, 0, 0, 0, 0));
    }

    @Test
    void aServiceThatKeepsFailingBlamesNoNodeAndIsNoWorkToCompareAFailureTo() {
        TestNode other = upgraded("n2");
        serve(6);
        for (int round = 0; round < 8; round++) {
            node.exitAll(1);
            other.exitAll(0);
            cluster.advance(Duration.ofMinutes(2));
        }
        assertThat(node.view().suspension()).isNull();
        cluster.advance(Duration.ofMinutes(5));

        for (int attempt = 0; attempt < 10; attempt++) {
            AppId debugged = cluster.run(job(tasks("try", 1)));
            TestNode where = node.runningTasks().contains("try[0]") ? node : other;
            where.exit(where.containerOf("try[0]"), 1);
            cluster.advance(Duration.ofSeconds(5));
            assertThat(cluster.app(debugged).state()).isEqualTo(Application.State.FAILED);
        }
    }

    @Test
    void anAgentOfTheFirstReleaseGetsNoServiceNoFolderAndNoCheck() {
        node.labels = Map.of();
        node.register();
        Launch launch = Launch.of(Command.shell("work"));
        cluster.run(job(
                tasks("a", 1).service(true),
                tasks("b", 1).launch(launch.withCwd("/data")),
                tasks("c", 1).launch(launch.withHealth(HealthCheck.ofCommand(Command.shell("true")))),
                tasks("d", 1)));

        assertThat(node.runningTasks()).containsExactly("d[0]");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDrainWithoutATimeoutMovesAServiceOnceNothingElseIsLeft(boolean withBatchWork) {
        serve(1);
        if (withBatchWork) {
            cluster.run(job(tasks("batch", 1)));
        }
        TestNode other = upgraded("n2");

        cluster.call(cluster.rm
                .nodeAdmin()
                .drain(new Caller("root", List.of(), true), node.id, new DrainRequest(null, null)));
        if (withBatchWork) {
            cluster.restart();
            cluster.advance(Duration.ofMinutes(1));
            assertThat(node.runningTasks()).containsExactly("web[0]", "batch[0]");
            node.exit(node.containerOf("batch[0]"), 0);
        }
        cluster.advance(Duration.ofSeconds(5));

        assertThat(node.view().state()).isEqualTo(Node.State.DRAINED);
        assertThat(other.runningTasks()).containsExactly("web[0]");
    }

    @Test
    void onlyAServiceChangesItsCount() {
        AppId id = cluster.run(job(tasks("batch", 1)));

        assertThatThrownBy(() -> setCount(id, 2)).hasMessageContaining("only a service");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {command: a, service: true, retries: 2}                           | remove gang, indexes and retries
            {command: a, service: true, count: 1001}                          | from 1 to 1000
            {command: a, service: true}, {name: b, command: b, after: main}   | tasks[1] waits for "main", which is a service
            {command: a, health: {path: /up}}                                 | there are no ports
            {command: a, ports: [a, b], health: {port: c}}                    | one of the ports, which are a, b
            {command: a, ports: a, health: {path: /a b}}                      | tasks[0].health: path is "/a b"
            {command: a, ports: a, health: {port: a, command: b}}             | remove one kind
            """)
    void aSpecThatCannotWorkIsRefused(String groups, String message) {
        assertThatThrownBy(() -> Documents.read(("tasks: [" + groups + "]").getBytes(UTF_8), AppSpec.class))
                .hasMessageContaining(message);
    }
}
