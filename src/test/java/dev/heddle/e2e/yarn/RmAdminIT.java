package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.Container;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hadoop's own {@code yarn rmadmin} and {@code yarn top}, against two servers and two agents. The second server leads. */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class RmAdminIT {
    private static final String YARN_SITE = "yarn-site.xml";
    private static final String QUEUES = "capacity-scheduler.xml";
    private static final String ROOT = "yarn.scheduler.capacity.root.";

    /** As in YARN, a standby judges a proxy user by the files that it read last. */
    private static final String LEADER_FIRST = "-Dyarn.resourcemanager.ha.rm-ids=rm2,rm1";

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static ServerPair servers;
    private static Program admin;
    private static int commands;
    private static NodeId first;
    private static NodeId second;

    @BeforeAll
    static void startCluster(Sandbox shared) {
        sandbox = shared;
        cluster = YarnCluster.stock(sandbox)
                .withServerList("http://127.0.0.1:8088,http://127.0.0.1:9088")
                .set("core-site.xml", "hadoop.user.group.static.mapping.overrides", "ada=ops,lab;bob=;gate=")
                .set(YARN_SITE, "yarn.admin.acl", " ops")
                .set(YARN_SITE, "yarn.node-labels.enabled", "true")
                .set(
                        YARN_SITE,
                        "yarn.resourcemanager.nodes.exclude-path",
                        exclude("").toString())
                .set(QUEUES, ROOT + "queues", "default")
                .set(QUEUES, ROOT + "default.capacity", "100");
        servers = new ServerPair(cluster);
        servers.start(2);
        servers.awaitLeader(2);
        cluster.startAgent("a");
        cluster.startAgent("b");
        servers.start(1);
        admin = cluster.startStock(
                StockAdmin.class.getName(), sandbox.path("command-").toString());
        await("both agents")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> cluster.nodes().size() == 2);
        first = cluster.nodes().get(0).id();
        second = cluster.nodes().get(1).id();
    }

    @AfterAll
    static void stopPostgres() {
        servers.close();
    }

    @Test
    void aStandbyTellsItsStateAndHealthToAnyone() {
        assertThat(run("bob", "-getServiceState", "rm1")).contains("standby").endsWith("with 0.");
        assertThat(succeed("-getServiceState", "rm2")).contains("active");
        assertThat(succeed("-getAllServiceState"))
                .containsPattern(":8033 +standby")
                .containsPattern(":9033 +active");
        succeed("-checkHealth", "rm1");
        succeed("-checkHealth", "rm2");
    }

    @Test
    void theQueuesAndTheHighestPriorityAreRefreshedApart() {
        cluster.set(QUEUES, ROOT + "queues", "default,night")
                .set(QUEUES, ROOT + "night.capacity", "40")
                .set(YARN_SITE, "yarn.cluster.max-application-priority", "7");
        assertThat(fail("-refreshQueues")).contains("140");

        succeed("-refreshClusterMaxPriority");
        assertThat(cluster.get("/queues/config"))
                .contains("priority</name><value>7<")
                .doesNotContain("night");

        cluster.set(QUEUES, ROOT + "default.capacity", "60");
        succeed("-refreshQueues");
        assertThat(cluster.get("/queues")).contains("root.night");
        assertThat(audit()).contains("ada queues.apply refused", "ada queues.apply done");
    }

    @Test
    void nodesAreResizedByCommandAndByFile() {
        succeed("-updateNodeResource", first.toString(), "2048", "2");
        assertThat(node(first).resources()).isEqualTo(Resources.of(2048, 2));
        assertThat(fail("-updateNodeResource", first.toString(), "1024", "1", "0"))
                .contains("overcommit");

        String dynamic = "yarn.resource.dynamic.";
        cluster.set("dynamic-resources.xml", dynamic + "nodes", first + ",absent:1")
                .set("dynamic-resources.xml", dynamic + first + ".memory", "4096")
                .set("dynamic-resources.xml", dynamic + first + ".vcores", "4");
        assertThat(fail("-refreshNodesResources")).contains("absent:1");
        assertThat(node(first).resources()).isEqualTo(Resources.of(2048, 2));
        cluster.set("dynamic-resources.xml", dynamic + "nodes", first.toString());
        succeed("-refreshNodesResources");
        assertThat(node(first).resources()).isEqualTo(Resources.of(4096, 4));
    }

    @Test
    void labelsAreAddedGivenToHostsAndNodesAndRemoved() {
        assertThat(fail("-addToClusterNodeLabels", "open(exclusive=false)")).contains("exclusive");
        succeed("-addToClusterNodeLabels", "gpu,ssd,spare");
        assertThat(fail("-replaceLabelsOnNode", first + "=unknown")).contains("no label unknown");
        assertThat(fail("-replaceLabelsOnNode", "absent=gpu")).contains("absent");

        succeed("-replaceLabelsOnNode", first.host() + "=gpu " + second + "=ssd");
        assertThat(cluster.nodes()).map(node -> node.labels().get("partition")).containsExactly("gpu", "ssd");
        assertThat(cluster.startStock("org.apache.hadoop.yarn.client.cli.ClusterCLI", "--list-node-labels")
                        .awaitExit()
                        .output())
                .contains("<spare:exclusivity=true>");

        succeed("-removeFromClusterNodeLabels", "gpu,ssd,spare");
        assertThat(cluster.nodes()).noneMatch(node -> node.labels().containsKey("partition"));
        assertThat(audit()).contains("ada labels.add done", "ada labels.remove done", "ada node.change refused");
    }

    @Test
    void administratorsAndProxyUsersFollowTheSitesFilesOnceRefreshed() {
        assertThat(succeed("-getGroups", "ada")).contains("ada : ops lab");
        assertThat(run("bob", "-refreshUserToGroupsMappings")).contains("bob is not in yarn.admin.acl");
        assertThat(run("ada/gate", LEADER_FIRST, "-getGroups", "ada"))
                .contains("gate is not allowed to impersonate ada");

        cluster.set(YARN_SITE, "yarn.admin.acl", "bob ops")
                .set("core-site.xml", "hadoop.proxyuser.gate.hosts", "*")
                .set("core-site.xml", "hadoop.proxyuser.gate.users", "ada");
        succeed("-refreshAdminAcls");
        succeed("-refreshSuperUserGroupsConfiguration");

        assertThat(run("bob", "-refreshUserToGroupsMappings")).endsWith("with 0.");
        assertThat(run("ada/gate", LEADER_FIRST, "-getGroups", "ada")).endsWith("with 0.");
        assertThat(audit()).contains("bob site.refresh refused", "bob site.refresh done");
        assertThat(fail("-refreshServiceAcl")).contains("hadoop.security.authorization was not true");
    }

    @Test
    @Order(Order.DEFAULT + 1)
    void topShowsEveryCounterAndAGracefulRefreshLetsWorkEnd() {
        Program job = cluster.startHeddle(
                "run",
                "--name=held",
                "--count=2",
                "--memory=2100Mi",
                "--",
                "sh",
                "-c",
                "until [ -e " + sandbox.path("go") + " ]; do sleep 0.1; done");
        await("both tasks")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> cluster.nodes().stream().allMatch(node -> node.containers() == 1));
        Program top = cluster.startStock("org.apache.hadoop.yarn.client.cli.TopCLI", "-rows", "20", "-cols", "200");
        top.awaitOutput("held");
        top.kill();
        assertThat(top.stdout())
                .contains("2 total, 2 active", "1 running", "2 allocated, 0 pending, 0 reserved")
                .doesNotContainPattern("(?<![\\w.])-\\d");

        exclude("<host><name>" + second + "</name><timeout>900</timeout></host>");
        succeed("-refreshNodes", "-g", "600", "-server");
        assertThat(node(second).state()).isEqualTo(Node.State.DRAINING);
        assertThat(node(second).drain().timeout()).hasSeconds(900);
        exclude("");
        succeed("-refreshNodes");
        assertThat(node(second).state()).isEqualTo(Node.State.RUNNING);

        exclude("<host><name>" + second + "</name></host>");
        int waiting = send("ada", "-refreshNodes", "-g", "600", "-client");
        admin.awaitOutput("are still decommissioning");
        sandbox.write("go", "");
        assertThat(answer(waiting)).contains("Graceful decommissioning completed");
        job.awaitExit().output();
        assertThat(node(second).state()).isEqualTo(Node.State.EXCLUDED);
        assertThat(cluster.containers(cluster.app("held").id()))
                .map(Container::exitCode)
                .containsExactly(0, 0);
    }

    @Test
    @Order(Order.DEFAULT + 2)
    void onlyAForcedTransitionMovesTheLeadAndDelegationTokensFollow() {
        assertThat(fail("-transitionToStandby", "rm2")).contains("Automatic failover is enabled");
        assertThat(fail("-transitionToActive", "--forcemanual", "--forceactive", "rm1"))
                .contains(":9088 leads");

        RpcCallers rpc = new RpcCallers(sandbox, cluster);
        rpc.answer("bob", "get kept bob");
        rpc.answer("bob", "get cancelled bob");
        rpc.answer("bob", "cancel cancelled");

        succeed("-transitionToStandby", "--forcemanual", "rm2");
        succeed("-transitionToActive", "--forcemanual", "--forceactive", "rm1");

        assertThat(succeed("-getAllServiceState"))
                .containsPattern(":8033 +active")
                .containsPattern(":9033 +standby");
        servers.awaitLeader(1);
        assertThat(audit()).contains("ada server.step-down done");
        assertThat(rpc.answer("token kept", "submit after")).isEqualTo("owner bob");
        rpc.answer("bob", "renew kept");
        rpc.refused("token cancelled", "metrics", "was cancelled");
        exclude("<host><name>" + first.host() + "</name></host>");
        succeed("-refreshNodes");
        assertThat(node(first).state()).isEqualTo(Node.State.EXCLUDED);
    }

    private static Path exclude(String hosts) {
        return sandbox.write("excluded.xml", "<hosts>" + hosts + "</hosts>");
    }

    private static Node node(NodeId id) {
        return Json.mapper().readValue(cluster.get("/nodes/" + id), Node.class);
    }

    private static List<String> audit() {
        return Json.mapper()
                .readTree(cluster.get("/audit"))
                .required("items")
                .valueStream()
                .map(item -> Json.mapper().treeToValue(item, AuditEntry.class))
                .map(entry -> entry.user() + " " + entry.action() + (entry.refused() ? " refused" : " done"))
                .toList();
    }

    private static String succeed(String... words) {
        String said = run("ada", words);
        assertThat(said).endsWith("with 0.");
        return said;
    }

    private static String fail(String... words) {
        String said = run("ada", words);
        assertThat(said).doesNotEndWith("with 0.");
        return said;
    }

    private static String run(String user, String... words) {
        return answer(send(user, words));
    }

    private static int send(String user, String... words) {
        Path draft = sandbox.write("draft", user + "\n" + String.join("\n", words));
        assertThat(draft.toFile().renameTo(sandbox.path("command-" + ++commands).toFile()))
                .isTrue();
        return commands;
    }

    private static String answer(int command) {
        return admin.awaitOutput("(?s)begin " + command + "\n.*end " + command + " with -?\\d+\\.")
                .group();
    }
}
