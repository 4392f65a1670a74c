package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.KeyStatus;
import dev.heddle.api.NodeId;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** An agent in a NodeManager's place: its RPC port and its logs, as Hadoop's released clients see them. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class SiteAgentIT {
    private static final String CALLER = StockNodeCaller.class.getName();

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static SiteAgent agent;

    @BeforeAll
    static void startCluster(Sandbox shared) throws IOException {
        sandbox = shared;
        cluster = YarnCluster.stock(sandbox);
        agent = new SiteAgent(sandbox, cluster);
        agent.set("admin-env", "SITE_WORD=forced");
        agent.set("remote-app-log-dir", MiniHdfs.URL + "/logs");
        cluster.set("yarn-site.xml", "yarn.log-aggregation.file-formats", "IFile")
                .set(
                        "yarn-site.xml",
                        "yarn.log-aggregation.file-controller.IFile.class",
                        "org.apache.hadoop.yarn.logaggregation.filecontroller.ifile.LogAggregationIndexedFileController")
                .set("yarn-site.xml", "yarn.acl.enable", "true")
                .set("yarn-site.xml", "yarn.admin.acl", " ")
                .set("core-site.xml", "fs.defaultFS", MiniHdfs.URL);
        SiteFileChecks.rollEverySecond(agent);
        sandbox.write("home/empty", "");
        String hdfsPath =
                cluster.conf() + ":" + MapReduce.pack(sandbox, MiniHdfs.class) + ":" + Frameworks.HDFS.classPath();
        Program hdfs = cluster.start(Project.java("-cp", hdfsPath, MiniHdfs.class.getName()));
        cluster.startServer();
        hdfs.awaitOutput("HDFS is ready");
        agent.start();
    }

    @Test
    void itsPortChecksTokensAndStartsAContainerOnceAcrossARestartAndANewKey() {
        Path starts = sandbox.path("starts");
        Program master = cluster.startStock(CALLER, "calls", starts.getParent().toString());
        master.awaitOutput("update: ");
        await("the first start").until(() -> Files.exists(starts));

        agent.kill();
        agent.start();
        cluster.heddle("keys", "roll").output();
        await("the node's new key")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> Json.mapper()
                                .readValue(cluster.get("/keys"), KeyStatus.class)
                                .nodesBehind()
                        == 0);
        sandbox.write("go", "");

        assertThat(master.awaitExit().output())
                .contains("no token: SIMPLE authentication is not enabled")
                .containsPattern("damaged node token: .*DIGEST-MD5")
                .contains("damaged container token: the container token has a wrong signature")
                .containsPattern("foreign start: .* does not belong to")
                .containsPattern("foreign stop: .* does not belong to")
                .containsPattern("foreign signal: .* does not belong to")
                .endsWith("""
                        start: done
                        update: done
                        start again: done
                        signal: done
                        exit: 42
                        start under the new key: done
                        stopped: -105
                        a client's signal: 42
                        """);
        NodeId node = cluster.containers(cluster.app("caller").id()).get(0).nodeId();
        assertThat(node.host()).isEqualTo("localhost");
        assertThat(starts).hasContent(node.port() + " 8042 own:forced");
    }

    @Test
    void yarnLogsReadsARunningApplicationAndThenItsAggregatedLogs() throws IOException {
        Path secret = sandbox.write("secret", "not-a-log");
        Path ready = sandbox.path("ready");
        String master = "echo first-line; echo last-line; echo in-extra > <LOG_DIR>/extra; ln -s " + secret
                + " <LOG_DIR>/link; touch " + ready + "; sleep 600";
        cluster.startStock(CALLER, "shell", master).awaitExit().output();
        await("the master").until(() -> Files.exists(ready));
        AppId app = cluster.app("shell").id();
        Container container = cluster.containers(app).get(0);
        try (Stream<Path> files = Files.walk(sandbox.path("log-disk"))) {
            assertThat(files).anyMatch(file -> file.endsWith(container.id() + "/extra"));
        }
        checkYarnLogs(container, "running");
        Program.Result stranger = cluster.startStock(
                        CALLER, "logs-as", "eve", "-containerId " + container.id() + " -log_files extra")
                .awaitExit(YarnCluster.LIMIT);
        assertThat(stranger.output()).contains("exit -1").doesNotContain("in-extra");

        cluster.heddle("kill", app.toString()).output();
        agent.awaitAggregated(app);

        checkYarnLogs(container, "ended");
        assertThat(cluster.log(container.id(), "extra")).isEqualTo("in-extra\n");
    }

    @Test
    void itFetchesFromHdfsAndRollsLogsAsEachUser() {
        SiteFileChecks.run(sandbox, cluster, user -> Map.of("HADOOP_USER_NAME", user));
    }

    private static void checkYarnLogs(Container container, String stage) throws IOException {
        String app = "-applicationId " + container.id().app();
        Path out = sandbox.path(stage);
        boolean ended = stage.equals("ended");
        List<String> printed = agent.yarnLogs(
                app,
                "-containerId " + container.id() + " -log_files extra",
                app + " -am 1 -log_files stdout -size -10",
                app + " -show_application_log_info",
                app + " -out " + out,
                app + (ended ? " -list_nodes" : " -show_container_log_info"));

        assertThat(printed.get(0))
                .contains("first-line", "in-extra", ended ? "AGGREGATED" : "LOCAL")
                .doesNotContain("not-a-log");
        assertThat(printed.get(1)).contains("in-extra").doesNotContain("first-line");
        assertThat(printed.get(2)).contains("last-line").doesNotContain("first-line");
        assertThat(printed.get(3)).contains("Container: " + container.id() + " on localhost");
        try (Stream<Path> files = Files.walk(out)) {
            assertThat(files.filter(file -> file.endsWith(container.id().toString()))
                            .findAny()
                            .orElseThrow())
                    .content()
                    .contains("first-line");
        }
        assertThat(printed.get(5))
                .containsPattern("localhost[:_]" + container.nodeId().port());
    }
}
