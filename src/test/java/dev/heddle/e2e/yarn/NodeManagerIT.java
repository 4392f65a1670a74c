package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.Container;
import dev.heddle.api.KeyStatus;
import dev.heddle.api.Node;
import dev.heddle.api.Resources;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * One released NodeManager, with released clients. The tests run in order, since each leaves the servers that the next
 * one needs. The NodeManager is not restarted until a test says so.
 */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NodeManagerIT {
    private static final String APPLICATION = StockApplication.class.getName();
    private static final String SPARK_UI = "spark.ui.enabled true\n";
    private static final Pattern LOCAL_LINK = Pattern.compile("(?:href|src)=\"(/[^\"]*)\"");

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static ServerPair servers;
    private static StockJobs jobs;
    private static ReleasedNodeManager nodeManager;

    @BeforeAll
    static void startNodeManager(Sandbox shared) {
        sandbox = shared;
        cluster = YarnCluster.stock(sandbox)
                .set(
                        "core-site.xml",
                        "net.topology.script.file.name",
                        script("racks.sh", "for host; do echo /rack-7; done"))
                .set("yarn-site.xml", "yarn.log-aggregation-enable", "true")
                .set(
                        "yarn-site.xml",
                        "yarn.nodemanager.node-attributes.provider.configured-node-attributes",
                        "disk,STRING,ssd")
                .set(
                        "yarn-site.xml",
                        "yarn.nodemanager.remote-app-log-dir",
                        sandbox.path("aggregated").toString());
        servers = new ServerPair(cluster);
        jobs = new StockJobs(sandbox, cluster);
        nodeManager = new ReleasedNodeManager(sandbox, cluster)
                .set(
                        "health-checker.script.path",
                        script(
                                "health.sh",
                                "if [ -e " + sandbox.path("sick") + " ]; then echo ERROR a fan has stopped; fi"))
                .set("health-checker.interval-ms", "500")
                .set("node-attributes.provider", "config")
                .start();
    }

    @AfterAll
    static void stopPostgres() {
        servers.close();
    }

    @Test
    @Order(1)
    void heddleTakesThePlaceOfYarnsResourceManagerAndGivesItBack() throws IOException {
        runJobUnderYarn();

        servers.start(1);
        servers.awaitLeader(1);
        assertThat(nodeManager.awaitRunning())
                .extracting(Node::kind, Node::url, Node::rack, Node::resources, Node::labels)
                .containsExactly(
                        Node.Kind.NODE_MANAGER,
                        ReleasedNodeManager.URL,
                        "/rack-7",
                        Resources.of(4096, 4),
                        Map.of("disk", "ssd"));
        jobs.distributedShell("sums", StockJobs.SMALL_MB);
        servers.kill(1);

        runJobUnderYarn();
        servers.start(2);
        servers.awaitLeader(2);
        nodeManager.awaitRunning();
    }

    @Test
    @Order(2)
    void underANewKeyContainersAreResizedSignalledAndReleasedAndTheirLogsAggregated() throws IOException {
        cluster.heddle("keys", "roll").output();
        await("the node's new key")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> Json.mapper()
                                .readValue(cluster.get("/keys"), KeyStatus.class)
                                .nodesBehind()
                        == 0);

        String output = cluster.startStock(
                        APPLICATION,
                        "workers",
                        Files.createDirectory(sandbox.path("workers")).toString())
                .awaitExit()
                .output();

        assertThat(output)
                .containsPattern("old token: YarnException: .* >= requested version")
                .contains(
                        "logs at " + ReleasedNodeManager.URL + "/node/containerlogs/ID/"
                                + System.getProperty("user.name"),
                        "grown <memory:2048, vCores:1>",
                        "shrunk <memory:512, vCores:1>",
                        "signalled 42",
                        "released -100",
                        "aggregation SUCCEEDED");
        AppId id = cluster.app("workers").id();
        try (Stream<Path> files = Files.walk(sandbox.path("aggregated"))) {
            Path logs = files.filter(file -> file.endsWith(id + "/localhost_8141"))
                    .findAny()
                    .orElseThrow();
            assertThat(logs)
                    .content(StandardCharsets.ISO_8859_1)
                    .contains("wanted-line")
                    .doesNotContain("unwanted-line");
        }
        assertThat(cluster.get("/audit")).contains(AuditEntry.SIGNAL);
        Program.Result logs = cluster.heddle("logs", id.toString());
        assertThat(logs.stderr()).contains("kept by the NodeManager", "yarn logs -applicationId " + id);
    }

    @Test
    @Order(3)
    void aLaunchThatTheNodeRefusesFailsTheAttemptWithItsCauseAndAKilledMasterIsStopped() {
        assertThat(cluster.startStock(APPLICATION, "doomed", sandbox.path("").toString())
                        .awaitExit()
                        .output())
                .contains(
                        "the launch on the NodeManager localhost:8141 failed",
                        "no_such_service does not exist",
                        "the killed master has exited");
    }

    @Test
    @Order(3)
    void aRepeatedHeartbeatGetsTheSameAnswerAndOnlyWhoRegisteredANodeSpeaksForIt() {
        assertThat(cluster.startStock(ScriptedNodeManager.class.getName())
                        .awaitExit()
                        .output()
                        .lines())
                .containsExactly(
                        "first NORMAL 1",
                        "repeated NORMAL 1",
                        "ahead RESYNC 0",
                        "other user RESYNC 0",
                        "second NORMAL 2");
        assertThat(cluster.nodes())
                .filteredOn(node -> node.id().port() == 8241)
                .extracting(Node::state)
                .containsExactly(Node.State.SHUTDOWN);
    }

    @Test
    @Order(4)
    void mapReduceUsesTheNodeManagersShuffle() throws IOException {
        Application app = jobs.wordCount("words", StockJobs.SMALL_MB);

        assertThat(cluster.getFromRoot("/ws/v1/cluster/apps/" + app.id()))
                .contains("\"amHostHttpAddress\":\"localhost:8142\"");
        assertThat(cluster.getFromRoot("/ws/v1/cluster/nodes")).contains("\"nodeHTTPAddress\":\"localhost:8142\"");
    }

    @Test
    @Order(5)
    void sparkLivesThroughKillNineOfTheServerASalvageAndAFailover() throws IOException {
        StockJobs.SparkJob job = jobs.startSpark("hardy", 1, StockJobs.SMALL_MB, SPARK_UI);
        ProcessHandle executor = job.awaitExecutors(1).get(0);
        assertSparksPagesAreProxied("hardy", 9088);

        servers.kill(2);
        servers.salvage();
        servers.start(2);
        servers.awaitLeader(2);
        nodeManager.awaitRunning();
        servers.start(1);
        assertThat(executor.isAlive()).as("the executor after the restart").isTrue();
        // The filter now asks a standby first.
        assertSparksPagesAreProxied("hardy", 9088);

        // The next leader must tell the master of an end that no server has seen, and grant it another container.
        servers.kill(2);
        executor.destroyForcibly();
        servers.awaitLeader(1);
        job.awaitExecutors(2);

        Application app = job.finish();
        assertThat(app.attemptId().number()).isEqualTo(1);
        assertThat(cluster.containers(app.id()))
                .filteredOn(container -> !container.master())
                .anyMatch(container -> container.id().epoch() > 1000 && container.startedAt() != null)
                .extracting(Container::exitCode)
                .contains(137);
    }

    @Test
    @Order(6)
    void anOlderSparkOnJavaElevenLivesThroughKillNineOfTheNodeManager() throws IOException {
        StockJobs.SparkJob job = jobs.startOlderSpark("older", 1, StockJobs.SMALL_MB, Map.of(), SPARK_UI);
        ProcessHandle executor = job.awaitExecutors(1).get(0);
        assertThat(Path.of(executor.info().command().orElseThrow())).startsWith(Spark.olderPrefix());
        assertSparksPagesAreProxied("older", 8088);

        Instant before = nodeManager.awaitRunning().registeredAt();
        nodeManager.program().kill();
        Node back = nodeManager
                .start()
                .awaitNode("again", node -> node.registeredAt().isAfter(before));
        assertThat(back.containers()).isEqualTo(2);

        Application app = job.finish();
        assertThat(cluster.containers(app.id()))
                .filteredOn(container -> container.startedAt() != null)
                .hasSize(2);
    }

    @Test
    @Order(7)
    void aJobWaitsForAnAgentAndRunsOnOneBesideTheNodeManager() {
        Program run = cluster.startHeddle("run", "--name=native", "--", "echo", "on an agent");
        await("the submission")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> cluster.apps().stream().anyMatch(app -> app.name().equals("native")));
        assertThat(cluster.get("/apps/" + cluster.app("native").id() + "/why"))
                .contains("Heddle's agent, since a NodeManager cannot run this work");

        cluster.startAgent("a");

        assertThat(run.awaitExit().output()).isEqualTo("on an agent\n");
        assertThat(cluster.heddle("nodes").output())
                .containsPattern(":8141 +RUNNING +NodeManager")
                .containsPattern(":8042 +RUNNING +agent");
    }

    @Test
    @Order(8)
    void itReportsItsHealthDrainsAndExitsOnceItIsExcluded() throws IOException {
        Path sick = sandbox.write("sick", "");
        assertThat(nodeManager
                        .awaitNode("unhealthy", node -> node.state() == Node.State.UNHEALTHY)
                        .diagnostics())
                .contains("a fan has stopped");
        Files.delete(sick);
        nodeManager.awaitRunning();

        cluster.heddle("nodes", "drain", ReleasedNodeManager.ID.toString()).output();
        nodeManager.awaitNode("drained", node -> node.state() == Node.State.DRAINED);
        cluster.heddle("hosts", "--exclude=" + sandbox.write("excluded", ReleasedNodeManager.ID + "\n"))
                .output();

        assertThat(nodeManager.program().awaitExit().stderr()).contains("is on the exclude list");
    }

    /** AmIpFilter sends whoever is not at a server's address to the first of the servers that answers. */
    private static void assertSparksPagesAreProxied(String name, int leadersPort) {
        Application app = cluster.app(name);
        String leader = "http://127.0.0.1:" + leadersPort;
        String folder = "/proxy/" + app.id() + "/";
        for (String url : List.of(leader + folder, app.master().trackingUrl())) {
            assertThat(fetchFromElsewhere(List.of("--write-out", "%{url_effective}", url)))
                    .as(url)
                    .contains("Spark Jobs")
                    .endsWith(":" + leadersPort + folder + "jobs/");
        }

        List<String> links = LOCAL_LINK
                .matcher(fetchFromElsewhere(List.of(leader + folder)))
                .results()
                .map(link -> link.group(1))
                .distinct()
                .toList();
        assertThat(links)
                .contains(folder + "static/webui.css", folder + "static/webui.js", folder + "executors/")
                .allMatch(link -> link.startsWith(folder));
        // One of the links with a query kills the job.
        assertThat(fetchFromElsewhere(links.stream()
                        .filter(link -> !link.contains("?"))
                        .map(link -> leader + link)
                        .toList()))
                .contains(".navbar", "Stages for All Jobs", "Runtime Information");
        assertThat(fetchFromElsewhere(List.of(leader + folder + "api/v1/applications/" + app.id() + "/allexecutors")))
                .contains("\"driver\"", "/node/containerlogs/");
    }

    /** Follows redirects, and fails unless every URL gives a page. */
    private static String fetchFromElsewhere(List<String> arguments) {
        List<String> curl = new ArrayList<>(List.of("curl", "-q", "-sS", "-4", "--interface", "127.0.0.2"));
        curl.addAll(List.of("--fail-with-body", "--fail-early", "--location"));
        curl.addAll(arguments);
        return cluster.start(curl).awaitExit().output();
    }

    private static void runJobUnderYarn() {
        Program yarn = servers.startYarn();
        assertThat(cluster.startStock(APPLICATION, "managed")
                        .awaitExit(YarnCluster.LIMIT)
                        .output())
                .isEqualTo("SUCCEEDED\n");
        yarn.kill();
    }

    private static String script(String name, String body) {
        Path file = sandbox.write(name, "#!/bin/sh\n" + body + "\n");
        assertThat(file.toFile().setExecutable(true)).isTrue();
        return file.toString();
    }
}
