package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.NodeId;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * A site with MIT's KDC, a kerberized HDFS, encrypted RPC and service-level authorization, whose nodes are a released
 * NodeManager and an agent. Each job has workers on both.
 */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SecuredSiteIT {
    private static final String CORE = "core-site.xml";
    private static final String YARN = "yarn-site.xml";
    private static final String POLICY = "hadoop-policy.xml";
    private static final String RM = "yarn.resourcemanager.";
    private static final String ADMIN = "ada";
    private static final String NODE = "nm/localhost";
    private static final String SECRET = "for alice alone";
    private static final String NO_PROOF = "Client cannot authenticate via:\\[(TOKEN|KERBEROS|TOKEN, KERBEROS)]";
    private static final String WRONG_PASSWORD = "DIGEST-MD5: digest response format violation";

    /** Of HDFS's and the server's delegation tokens, and of container tokens. */
    private static final Duration TOKEN_LIFE = Duration.ofSeconds(90);

    /** Each kind of node by its label. */
    private static final Map<String, NodeId> NODES = new LinkedHashMap<>();

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static SiteAgent agent;
    private static StockJobs jobs;
    private static Map<String, Long> words;
    private static RpcCallers rpc;
    private static Program mapReduce;
    private static SparkShuffle spark;
    private static Instant earlyTokensEnd;

    @BeforeAll
    static void startSite(Sandbox shared) throws IOException {
        sandbox = shared;
        String life = Long.toString(TOKEN_LIFE.toMillis());
        cluster = YarnCluster.secured(sandbox)
                .set(CORE, "hadoop.rpc.protection", "privacy")
                .set(CORE, "hadoop.security.authorization", "true")
                .set(CORE, "hadoop.kerberos.min.seconds.before.relogin", "5")
                .set(CORE, "hadoop.proxyuser.gateway.hosts", "127.0.0.1")
                .set(CORE, "hadoop.proxyuser.gateway.groups", "analysts")
                .set(CORE, "hadoop.proxyuser.yarn.hosts", "*")
                .set(CORE, "hadoop.proxyuser.yarn.users", "*")
                .set(POLICY, "security.applicationclient.protocol.acl.blocked", "mallory")
                .set("hdfs-site.xml", "dfs.namenode.delegation.token.renew-interval", life)
                .set(YARN, RM + "delegation.token.renew-interval", life)
                .set(YARN, RM + "rm.container-allocation.expiry-interval-ms", life)
                .set(YARN, RM + "nodemanagers.heartbeat-interval-ms", "250")
                // A job that brings an HDFS token gets no other for days, so it still depends on renewal.
                .set(YARN, RM + "proxy-user-privileges.enabled", "true")
                .set(YARN, "yarn.admin.acl", ADMIN)
                .set(YARN, "yarn.node-labels.enabled", "true")
                .set(YARN, "heddle.exclusive-node-labels", ",");
        Stream.of(ADMIN, "alice", "bob", "gateway", "mallory").forEach(cluster.kdc()::keytab);
        cluster.kdc().limitTickets("rm/localhost", "40s");
        jobs = new StockJobs(sandbox, cluster);
        words = jobs.mapReduce().writeInput("home/input", 2);
        sandbox.write("home/secret", SECRET);
        agent = new SiteAgent(sandbox, cluster);
        agent.set("remote-app-log-dir", MiniHdfs.URL + "/tmp/logs");
        ReleasedNodeManager nodeManager = new ReleasedNodeManager(sandbox, cluster);
        spark = new SparkShuffle(sandbox, cluster, jobs, agent, nodeManager);
        cluster.set(
                YARN,
                "heddle.aux-services.java-opts",
                YarnCluster.CHEAP_JVM + " " + cluster.kdc().javaOption());

        Program hdfs = cluster.startHdfs();
        cluster.startServer();
        hdfs.awaitOutput(MiniHdfs.READY);
        nodeManager.start();
        rpc = new RpcCallers(sandbox, cluster);
        agent.start();
        nodeManager.awaitRunning();
        cluster.nodes()
                .forEach(node -> NODES.put(node.id().equals(ReleasedNodeManager.ID) ? "nm" : "agent", node.id()));
        assertThat(NODES).hasSize(2);
        NODES.forEach((label, node) -> {
            rpc.answer(ADMIN, "rmadmin -addToClusterNodeLabels " + label + "(exclusive=false)");
            rpc.answer(ADMIN, "rmadmin -replaceLabelsOnNode " + node + "=" + label);
        });
        obtainTokensThatWillExpire();
    }

    private static void obtainTokensThatWillExpire() {
        rpc.answer("alice", "get early yarn");
        rpc.answer("token early", "metrics");
        NODES.keySet().forEach(label -> obtainContainer("alice", "idle-" + label, label));
        earlyTokensEnd = Instant.now().plus(TOKEN_LIFE);
    }

    /** The container and its node's token get this name. The application and its token get {@code app-} before it. */
    private static void obtainContainer(String user, String name, String label) {
        rpc.answer(user, "submit app-" + name);
        assertThat(rpc.answer("token app-" + name, "obtain " + name + " " + label))
                .isEqualTo(NODES.get(label).toString());
    }

    /** Its reducer then waits, while other tests use the time. */
    @Test
    @Order(0)
    void aGatewaySubmitsMapReduceForAUser() throws IOException {
        Path gate = Files.createDirectory(sandbox.path("gate"));
        Map<String, String> gateway = new HashMap<>(cluster.as("gateway"));
        gateway.put("HADOOP_PROXY_USER", "alice");
        mapReduce = jobs.mapReduce()
                .startStockWordCount(
                        gateway,
                        "-Dmapreduce.job.name=words",
                        "-Dyarn.app.mapreduce.am.staging-dir=/user/alice/staging",
                        "-Dmapreduce.job.am.node-label-expression=agent",
                        "-Dmapreduce.map.memory.mb=" + StockJobs.SPREAD_MB,
                        "-D" + WordCount.GATE + "=" + gate,
                        "/user/alice/input",
                        "/user/alice/output");
        await("the reducer")
                .atMost(YarnCluster.LIMIT)
                .failFast("the client has exited", () -> !mapReduce.isAlive())
                .until(() -> Files.exists(gate.resolve("reached")));
        assertThat(cluster.app("words").user()).isEqualTo("alice");
        assertThat(audit()).anyMatch(entry -> entry.matches("alice app.submit via gateway; .*name words"));
    }

    @Test
    @Order(1)
    void everyPortRefusesACallerWithNoTicket() {
        for (String call : List.of("metrics", "register", "unregister-node localhost", "rmadmin -refreshQueues")) {
            rpc.refused("nobody", call, NO_PROOF);
        }
        NODES.keySet().forEach(label -> rpc.refused("nobody", "status idle-" + label, NO_PROOF));
        for (String path : List.of("/api/v1/apps", "/ws/v1/cluster/apps?user.name=alice")) {
            assertThat(curl(YarnCluster.URL + path)).isEqualTo("401");
        }
    }

    @Test
    @Order(2)
    void everyPortRefusesAnotherApplicationsToken() {
        NODES.keySet().forEach(label -> {
            String own = "own-" + label;
            String other = "other-" + label;
            obtainContainer("alice", own, label);
            obtainContainer("bob", other, label);
            rpc.refused("token " + other, "start " + own, "(?i)unauthorized|does not belong to");
            rpc.answer("token " + own, "start " + own);
            rpc.refused("token " + other, "status " + own, "(?i)non-application|does not belong to");
            rpc.refused("token " + other, "stop " + own, "(?i)non-application|does not belong to");
            rpc.answer("token " + own, "stop " + own);
        });
        rpc.answer("nobody", "mix mixed app-own-nm app-own-nm app-other-nm");
        rpc.refused("token mixed", "register", WRONG_PASSWORD);
        rpc.answer("nobody", "mix mixed early early app-other-nm");
        rpc.refused("token mixed", "metrics", WRONG_PASSWORD);
        for (String call : List.of("metrics", "unregister-node localhost", "rmadmin -refreshQueues")) {
            rpc.refused("token app-other-nm", call, NO_PROOF);
        }
        rpc.refused("alice", "register", NO_PROOF);
    }

    @Test
    @Order(3)
    void usersAreKeptApartAndOnlyNamedAdministratorsAdminister() {
        rpc.answer("alice", "submit latest");
        rpc.answer("token latest", "register");
        assertThat(rpc.answer("alice", "report latest")).isEqualTo("host here takes alice");
        assertThat(rpc.answer("alice", "report app-idle-nm")).isEqualTo("host here refuses alice");
        assertThat(rpc.answer("bob", "report app-idle-nm")).isEqualTo("host N/A without a client token");
        rpc.refused("bob", "kill app-idle-nm", "AccessControlException");
        rpc.refused("alice", "rmadmin -refreshQueues", "is for admins");
        assertThat(rpc.answer(ADMIN, "rmadmin -getGroups alice")).contains("alice : analysts");
        rpc.answer("rm/localhost", "rmadmin -refreshUserToGroupsMappings");
    }

    @Test
    @Order(4)
    void aNodeCannotActAsAUserNorAUserAsANode() {
        rpc.answer(NODE, "unregister-node localhost");
        rpc.refused(NODE, "unregister-node 127.0.0.9", "cannot speak for a node on the host 127.0.0.9");
        rpc.refused(NODE, "metrics", "cannot act as a user");
        rpc.refused(NODE, "rmadmin -refreshQueues", "cannot act as a user");
        rpc.refused("alice via " + NODE, "metrics", "cannot act as a user");
        rpc.refused(ADMIN, "unregister-node localhost", "only accessible by nm/localhost");
        rpc.refused(NODE + "@" + Kdc.REALM + " via rm/localhost", "unregister-node localhost", "cannot act for a node");
    }

    @Test
    @Order(5)
    void thePolicyAndTheGatewaysHoldAndAreReadAgain() {
        rpc.refused("mallory", "metrics", "denied by configured ACL");
        rpc.refused("bob via gateway", "submit bobs", "gateway@\\S+ is not allowed to impersonate bob");

        cluster.set(POLICY, "security.applicationclient.protocol.acl.blocked", "nobody")
                .set(CORE, "hadoop.proxyuser.gateway.groups", "analysts,guests");
        rpc.answer(ADMIN, "rmadmin -refreshServiceAcl");
        rpc.answer(ADMIN, "rmadmin -refreshSuperUserGroupsConfiguration");
        rpc.answer("mallory", "metrics");
        assertThat(rpc.answer("bob via gateway", "submit bobs")).isEqualTo("owner bob");

        sandbox.write("conf/" + POLICY, "<configuration><property>");
        rpc.refused(ADMIN, "rmadmin -refreshServiceAcl", POLICY);
        rpc.answer("mallory", "metrics");
        cluster.set(POLICY, "security.applicationclient.protocol.acl.blocked", "nobody");
    }

    @Test
    @Order(6)
    void aDelegationTokenActsAsItsUserUntilItIsCancelled() {
        rpc.answer("alice via gateway", "get lent gateway");
        assertThat(rpc.answer("token lent", "submit by-token")).isEqualTo("owner alice");
        assertThat(audit()).anyMatch(entry -> entry.matches("alice app.submit via gateway; .*name by-token"));
        rpc.refused("token lent", "get more yarn", "needs Kerberos");
        rpc.refused("token lent", "renew lent", "needs Kerberos");
        rpc.refused("bob", "renew lent", "only gateway may renew");
        rpc.answer("gateway", "renew lent");
        rpc.refused("bob", "cancel lent", "only its owner");

        rpc.answer("alice", "cancel lent");
        rpc.refused("token lent", "metrics", "was cancelled");
    }

    @Test
    @Order(7)
    void aTokensUserAndAKerberosUserOfTheSameNameAreOne() {
        String secret =
                cluster.heddle("token", "create", "--user=alice").output().strip();
        cluster.heddleWithToken(secret, "token", "hadoop", "own.tokens").output();

        rpc.answer("tokens own.tokens", "kill by-token");
        rpc.refused("tokens own.tokens", "kill bobs", "AccessControlException");

        RpcCallers adapter = RpcCallers.throughAdapter(sandbox, cluster, secret);
        adapter.answer("alice", "submit adapted");
        adapter.answer("token adapted", "register");
        assertThat(adapter.answer("alice", "report adapted")).isEqualTo("host here takes alice");

        cluster.heddle("token", "revoke", secret).output();
        rpc.refused("tokens own.tokens", "metrics", "was revoked");
    }

    @Test
    @Order(8)
    void mapReduceOutlivesARestartAndItsHdfsTokensRenewalInterval() throws IOException {
        rpc.answer("alice", "get kept yarn");
        cluster.killServer();
        cluster.startServer();
        rpc.answer("token kept", "metrics");
        rpc.refused("token lent", "metrics", "was cancelled");
        awaitTime(cluster.app("words").submittedAt().plus(TOKEN_LIFE));
        Files.createFile(sandbox.path("gate/open"));

        Program.Result result = mapReduce.awaitExit(YarnCluster.LIMIT);
        assertThat(MapReduce.counts(result.output())).isEqualTo(words);
        // Only the master can have told it this, so the client's token was good.
        assertThat(result.stderr()).contains("map 100% reduce 0%");
        Application app = cluster.awaitEnd("words");
        assertRanOnBothNodes(app);
        assertThat(cluster.containers(app.id()))
                .allMatch(container -> container.id().attempt().number() == 1);
        // Nobody has renewed this one.
        rpc.refused("tokens alice.tokens", "exists /user/alice", "has expired");
    }

    @Test
    @Order(9)
    void everyPortRefusesAnExpiredToken() {
        awaitTime(earlyTokensEnd);
        rpc.refused("token early", "metrics", "expired");
        rpc.refused("rm/localhost", "renew early", "expired");
        NODES.keySet().forEach(label -> rpc.refused("token idle-" + label, "start idle-" + label, "expired"));
        rpc.refused("token by-token", "register", "has ended");
    }

    @Test
    @Order(10)
    void sparkLosesItsExecutorsAndBothKindsOfNodeKeepTheirShuffleFiles() throws IOException {
        assertRanOnBothNodes(spark.outliveExecutors("spark", cluster.as("alice"), () -> {}));
    }

    @Test
    @Order(11)
    void tezRunsOnBothKindsOfNode() throws IOException {
        Tez tez = new Tez(sandbox, cluster);
        cluster.set("tez-site.xml", "tez.staging-dir", "/user/alice/tez");
        assertRanOnBothNodes(tez.wordCount(StockJobs.SPREAD_MB, cluster.as("alice")));
    }

    @Test
    @Order(12)
    void theServerHasLoggedInAgainBeforeItsTicketsEnded() {
        int byTheTestAndAtStarts = 5;
        assertThat(cluster.kdc().logins("rm/localhost")).isGreaterThan(byTheTestAndAtStarts);
    }

    @Test
    @Order(13)
    void systemCredentialsFetchAndAggregateForAnApplicationWithNoHdfsToken() {
        rpc.refused("bob", "exists /user/alice/secret", "Permission denied");
        NODES.keySet()
                .forEach(label -> rpc.answer(
                        "alice",
                        "print bare-" + label + " " + label + " /user/alice/secret " + sandbox.path("bare-" + label)));
        NODES.forEach((label, node) -> {
            Application app = cluster.awaitEnd("bare-" + label);
            assertThat(cluster.containers(app.id()))
                    .as("%s", app)
                    .extracting(Container::nodeId)
                    .containsExactly(node);
        });
        // A NodeManager makes the folder for aggregated logs with the launch's tokens alone, as it does under YARN.
        assertThat(sandbox.path("bare-nm")).hasContent(SECRET);
        agent.awaitAggregated(cluster.app("bare-agent").id());
        assertThat(rpc.answer("alice", "logs bare-agent")).contains(SECRET);
    }

    private static void assertRanOnBothNodes(Application app) {
        assertThat(app.finalStatus()).as("%s", app).isEqualTo(FinalStatus.SUCCEEDED);
        assertThat(app.user()).isEqualTo("alice");
        assertThat(cluster.containers(app.id()).stream()
                        .filter(container ->
                                container.startedAt() != null && container.id().number() > 1)
                        .map(Container::nodeId))
                .containsAll(NODES.values());
    }

    private static void awaitTime(Instant time) {
        await("the time " + time)
                .atMost(TOKEN_LIFE.multipliedBy(2))
                .until(() -> Instant.now().isAfter(time));
    }

    private static String curl(String url) {
        return cluster.start(List.of("curl", "-q", "-sS", "-o", "/dev/null", "-w", "%{http_code}", url))
                .awaitExit()
                .output();
    }

    private static List<String> audit() {
        return Json.mapper()
                .readTree(cluster.get("/audit?limit=1000"))
                .required("items")
                .valueStream()
                .map(entry -> entry.required("user").asString() + " "
                        + entry.required("action").asString() + " "
                        + entry.required("detail").asString())
                .toList();
    }
}
