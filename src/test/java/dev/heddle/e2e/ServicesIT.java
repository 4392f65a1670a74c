package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A web server as a service, whose checks fail, and whose server, agent and node go away. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class ServicesIT {
    @Test
    void aServiceIsCheckedRestartedAndResizedAndOutlivesItsServerAgentAndNode(Sandbox sandbox) throws IOException {
        TestCluster cluster = new TestCluster(sandbox, "--heddle.node-expiry=15s");
        cluster.startAgents("a");
        Path page = sandbox.write("up", "");
        AppId id = cluster.submit("""
                tasks:
                  - name: web
                    service: true
                    cwd: %s
                    resources: {memory: 128Mi, vcores: 0.1}
                    ports: [http]
                    health: {path: /up, interval: 200ms, failures: 5}
                    command: echo try $HEDDLE_TASK_TRY; exec python3 -m http.server -b 127.0.0.1 $HEDDLE_PORT_HTTP
                """.formatted(page.getParent()));
        awaitWhy(cluster, id, "web has 1 of 1 tasks up");
        assertThat(cluster.heddle("status", id.toString()).output())
                .contains("1 of 1 task running, as a service", "http ", "SERVICE: web has 1 of 1");
        assertThat(cluster.heddle("exec", id.toString(), "--", "ls", "up").output())
                .isEqualTo("up\n");
        assertThat(cluster.heddle("nodes", "show", cluster.node("a").id().toString())
                        .output())
                .containsPattern(id + " .* 128 MiB");
        assertThat(cluster.heddle(
                                "usage",
                                "--jobs",
                                "--user",
                                cluster.client().app(id).user())
                        .output())
                .containsPattern(id + " .* 128 ?MiB? +\\d+ ?MiB? +\\d+%");

        cluster.killServer();
        cluster.agent("a").kill();
        cluster.restartServer();
        cluster.startAgents("a");
        awaitWhy(cluster, id, "web has 1 of 1 tasks up");
        assertThat(cluster.containers(id)).hasSize(1);

        Files.delete(page);
        awaitWhy(cluster, id, "web[0] has not passed its health check yet: GET /up was answered with 404");
        Container first = cluster.containers(id).get(0);
        assertThat(first.exitReason()).isEqualTo(ExitReason.UNHEALTHY);
        assertThat(first.diagnostics()).contains("5 times in a row: GET /up was answered with 404");
        Files.createFile(page);
        assertThat(cluster.heddle("change", id.toString(), "--count", "2").output())
                .contains("the service web has 2 tasks");
        awaitWhy(cluster, id, "web has 2 of 2 tasks up, after 1 restart");

        Container second = cluster.containers(id).get(1);
        await("the copy of its stdout").until(() -> hasCopyOfStdout(sandbox, second.id()));
        cluster.agent("a").killWithOffspring();
        cluster.startAgents("b");
        awaitWhy(cluster, id, "web has 2 of 2 tasks up, after 3 restarts");
        assertThat(cluster.stdout(second.id())).startsWith("try 2\n");

        AppId stuck = cluster.submit("""
                tasks: [{command: sleep 600, health: {command: sleep 600, timeout: 200ms, startup: 1s}}]
                """);
        assertThat(cluster.awaitEnd(stuck).diagnostics())
                .contains("failed its health check for all of its startup of 1s: its command did not end within 200ms");
        String run = cluster.heddle(
                        "run",
                        "--service",
                        "--health-command",
                        "[ $HEDDLE_TASK_TRY = 2 ]",
                        "--",
                        "[ $HEDDLE_TASK_TRY = 1 ] || sleep 600")
                .output();
        awaitWhy(cluster, AppId.parse(run.strip()), "main has 1 of 1 tasks up, after 1 restart");
        cluster.killLiveApps();
    }

    private static boolean hasCopyOfStdout(Sandbox sandbox, ContainerId id) throws IOException {
        try (Stream<Path> files = Files.walk(sandbox.path("server"))) {
            return files.anyMatch(
                    file -> Files.isRegularFile(file) && file.toString().contains(id + "/running/1/"));
        } catch (UncheckedIOException changedMeanwhile) {
            return false;
        }
    }

    private static void awaitWhy(TestCluster cluster, AppId id, String message) {
        await(message)
                .untilAsserted(() -> assertThat(cluster.client().why(id).reasons())
                        .extracting(Reason::message)
                        .contains(message));
    }
}
