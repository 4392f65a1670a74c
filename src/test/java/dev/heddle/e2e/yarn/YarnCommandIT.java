package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Application;
import dev.heddle.api.Command;
import dev.heddle.api.Container;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Resources;
import dev.heddle.client.Connection;
import dev.heddle.client.HeddleClient;
import dev.heddle.client.ScriptedServer;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.tls.TestAuthority;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hadoop's own classes behind {@code yarn}, set up by {@code hadoop-conf}, over TLS and with authentication on. */
@Tag("full")
@Tag("long")
@ExtendWith(RealProcesses.class)
class YarnCommandIT {
    private Sandbox sandbox;
    private Program server;
    private String url;
    private HeddleClient ana;
    private AppId app;

    @Test
    void theCommandShowsAndChangesTheCluster(Sandbox sandbox) throws Exception {
        this.sandbox = sandbox;
        startCluster();
        try (ScriptedServer broken = new ScriptedServer()) {
            broken.otherwise(call -> ScriptedServer.Answer.HANG_UP);
            sandbox.heddle(
                            "hadoop-conf",
                            "conf",
                            "--server=" + broken.url() + "," + url,
                            "--ca-file=ca.pem",
                            "--token-file=ana.token")
                    .output();

            showsNodesAndQueues();
            showsAnApplication();
            changesIt();
            refusesWhatItShould();
            killsItAcrossARestart(broken);
        }
    }

    private void showsNodesAndQueues() {
        assertThat(yarn("node -list -showDetails").output())
                .contains("Total Nodes:1", ana.nodes().toList().get(0).id().toString(), "RUNNING")
                .contains(
                        "Configured Resources : <memory:4096, vCores:4>",
                        "Allocated Resources : <memory:256, vCores:1>");
        assertThat(yarn("queue -status ci").output())
                .contains("Queue Path : root.ci", "\tCapacity : 25.00%", "Maximum Capacity : 50.00%");
        assertThat(yarn("queue -list all").output()).contains("2 queues were found", "root.default");
    }

    private void showsAnApplication() {
        Container container = ana.containers(app).toList().get(0);
        assertThat(yarn("application -list").output())
                .containsPattern(app + "\\s+nap\\s+\\S+\\s+ana\\s+root.default\\s+ACCEPTED");
        assertThat(yarn("applicationattempt -list " + app).output())
                .containsPattern(app.attempt(1) + "\\s+LAUNCHED\\s+" + container.id());
        assertThat(yarn("container -list " + app.attempt(1)).output())
                .contains(container.id().toString(), container.nodeId().toString());
    }

    private void changesIt() {
        yarn("application -movetoqueue " + app + " -queue ci").output();
        yarn("application -appId " + app + " -updatePriority 7").output();
        yarn("application -appId " + app + " -updateLifetime 7200").output();

        assertThat(ana.app(app).timeout()).isBetween(Duration.ofHours(2), Duration.ofHours(3));
        assertThat(yarn("application -status " + app).output())
                .contains("Queue : root.ci", "Application Priority : 7", "TimeoutType : LIFETIME")
                .doesNotContain("UNLIMITED");
    }

    private void refusesWhatItShould() {
        assertThat(yarn("application -status " + new AppId(app.cluster(), 99)).stdout())
                .contains("doesn't exist");
        assertThat(yarn("applicationattempt -fail " + app.attempt(1)).stderr())
                .contains("Heddle does not support failApplicationAttempt");
        assertThat(start("application -kill " + app, Map.of("HEDDLE_TOKEN", "wrong"))
                        .awaitExit(YarnCluster.LIMIT)
                        .stderr())
                .contains("AccessControlException", "HEDDLE_TOKEN");
    }

    private void killsItAcrossARestart(ScriptedServer broken) {
        server.kill();
        int calls = broken.calls().size();
        Program kill = start("application -kill " + app, Map.of());
        await("the command's first try")
                .atMost(YarnCluster.LIMIT)
                .until(() -> broken.calls().size() > calls);
        startServer(URI.create(url).getPort());

        kill.awaitExit(YarnCluster.LIMIT).output();
        assertThat(ana.app(app).state()).isEqualTo(Application.State.KILLED);
    }

    private void startCluster() throws Exception {
        TestAuthority authority = new TestAuthority(sandbox.path("ca.pem"));
        authority.issue(sandbox.path("host"), TestAuthority.LOOPBACK);
        String adminToken = UUID.randomUUID().toString();
        sandbox.write("admin.token", adminToken);
        sandbox.write("node.token", UUID.randomUUID().toString());
        startServer(0);
        sandbox.start(Project.heddle(
                "agent",
                "--server=" + url,
                "--port=0",
                "--memory=4Gi",
                "--vcores=4",
                "--tls-cert=host.crt",
                "--tls-key=host.key",
                "--ca-file=ca.pem",
                "--token-file=node.token",
                "--trust-users"));
        Connection connection = Connection.to(url).withCaFile(authority.file());
        new HeddleClient(connection.withToken(adminToken))
                .applyQueueFile("queues: [default, {name: ci, min: 25%, max: 50%}]");
        String token = sandbox.heddle(
                        "token",
                        "create",
                        "--user=ana",
                        "--server=" + url,
                        "--ca-file=ca.pem",
                        "--token-file=admin.token")
                .output();
        sandbox.write("ana.token", token);
        ana = new HeddleClient(connection.withToken(token));
        MasterSpec master = MasterSpec.of(Launch.of(Command.shell("sleep 600")), Resources.of(256, 1));
        app = ana.submit(AppSpec.builder().name("nap").master(master).build()).id();
        await("the master's start")
                .until(() -> ana.containers(app).stream().anyMatch(each -> each.state() == Container.State.RUNNING));
    }

    private void startServer(int port) {
        server = sandbox.start(Project.heddle(
                "server",
                "--port=" + port,
                "--data-dir=server",
                "--tls-cert=host.crt",
                "--tls-key=host.key",
                "--ca-file=ca.pem",
                "--auth",
                "--heddle.auth.admin-token-file=admin.token",
                "--heddle.auth.node-token-file=node.token"));
        url = server.awaitOutput("serving at (https\\S+)\n").group(1);
    }

    private Program.Result yarn(String words) {
        return start(words, Map.of()).awaitExit(YarnCluster.LIMIT);
    }

    /** Picks the class and makes the class path as the {@code yarn} script does, but with the settings last. */
    private Program start(String words, Map<String, String> env) {
        String[] parts = words.split(" ", 2);
        String call = switch (parts[0]) {
            case "node" -> "NodeCLI " + parts[1];
            case "queue" -> "QueueCLI " + parts[1];
            default -> "ApplicationCLI " + words;
        };
        String script =
                ". conf/heddle-env.sh && export CLASSPATH=\"$0/*:$HADOOP_CLASSPATH:$HADOOP_CONF_DIR\" && exec \"$@\"";
        List<String> command = new ArrayList<>(
                List.of("sh", "-c", script, Frameworks.HADOOP.folder().toString()));
        command.addAll(new ClassArchive(sandbox.path("yarn.jsa"))
                .java(("org.apache.hadoop.yarn.client.cli." + call).split(" ")));
        return sandbox.start(command, env);
    }
}
