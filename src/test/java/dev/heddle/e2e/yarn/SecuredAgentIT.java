package dev.heddle.e2e.yarn;

import static dev.heddle.e2e.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.e2e.PrivateMachine;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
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

/** An agent that has only a NodeManager's files, on a site with Kerberos, SPNEGO and the LinuxContainerExecutor. */
@Tag("full")
@ExtendWith(RealProcesses.class)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SecuredAgentIT {
    private static final String CORE = "core-site.xml";
    private static final String NODE = "http://localhost:8042";

    private static Sandbox sandbox;
    private static YarnCluster cluster;
    private static SiteAgent agent;

    @BeforeAll
    static void startSite(Sandbox shared) throws IOException {
        sandbox = shared;
        PrivateMachine machine = new PrivateMachine(sandbox, sandbox.path("machine"));
        machine.shell("for user in alice bob; do useradd --no-create-home --no-log-init --home-dir / $user; done");
        String web = "hadoop.http.authentication.";
        cluster = YarnCluster.secured(sandbox)
                .set(CORE, "hadoop.rpc.protection", "privacy")
                .set(CORE, "hadoop.security.authorization", "true")
                .set(CORE, "hadoop.kerberos.min.seconds.before.relogin", "5")
                // Only for the agent, which must join a server that has no SPNEGO.
                .set(CORE, web + "type", "${env.WEB_LOGIN:-simple}")
                .withLogin(CORE, web + "kerberos.principal", web + "kerberos.keytab", "HTTP");
        cluster.kdc().limitTickets("nm/localhost", "40s");
        agent = new SiteAgent(sandbox, cluster);
        agent.set("container-executor.class", "org.apache.hadoop.yarn.server.nodemanager.LinuxContainerExecutor");
        agent.set("remote-app-log-dir", "/tmp/logs");
        SiteFileChecks.rollEverySecond(agent);

        Program hdfs = cluster.startHdfs();
        cluster.startServer();
        hdfs.awaitOutput(MiniHdfs.READY);
        agent.startOn(command -> machine.inside(Stream.concat(Stream.of("env", "WEB_LOGIN=kerberos"), command.stream())
                .toList()));
    }

    @Test
    @Order(1)
    void itFetchesAndAggregatesWithTheApplicationsTokensAndNeverWithItsOwnLogin() {
        assertThat(SiteFileChecks.run(sandbox, cluster, cluster::as))
                .containsPattern("no token: .*Client cannot authenticate via");
    }

    @Test
    @Order(2)
    void aContainerRunsAsItsUserAndOnlyThatUserReadsItsLogs() throws IOException {
        Path ready = Files.setPosixFilePermissions(
                        Files.createDirectory(sandbox.path("signals")), PosixFilePermissions.fromString("rwxrwxrwx"))
                .resolve("ready");
        String master = "id -un; head -c 4 $HADOOP_TOKEN_FILE_LOCATION; echo; test -r "
                + cluster.kdc().keytab("nm/localhost") + " || echo no keytab; touch " + ready + "; sleep 600";
        cluster.startStock(cluster.as("alice"), StockNodeCaller.class.getName(), "shell", master)
                .awaitExit()
                .output();
        await("the master").until(() -> Files.exists(ready));
        AppId app = cluster.app("shell").id();
        ContainerId container = cluster.containers(app).get(0).id();
        String log = NODE + "/ws/v1/node/containers/" + container + "/logs/stdout";

        assertThat(curl(cluster.as("alice"), log))
                .contains("alice\nHDTS\nno keytab\n")
                .endsWith("200");
        assertThat(curl(cluster.as("bob"), log)).endsWith("403");
        assertThat(curl(cluster.as("nm/localhost"), log)).endsWith("403");
        for (String path : List.of(log + "?user.name=alice", NODE + "/ws/v1/node/containers", NODE + "/")) {
            assertThat(curl(Map.of(), path)).endsWith("401");
        }
        String cookie = curl(cluster.as("alice"), log, "-i", "-XOPTIONS")
                .replaceFirst("(?is).*Set-Cookie: ([^;]*);.*", "Cookie: $1");
        assertThat(curl(Map.of(), log, "-H", cookie)).endsWith("200");
        assertThat(curl(Map.of(), log, "-H", cookie.replace("alice", "bob"))).endsWith("401");
        assertThat(curl(Map.of(), NODE + "/", "-H", "Authorization: Negotiate AAAA"))
                .endsWith("401");
        assertThat(cluster.startStock(
                                cluster.as("alice"),
                                StockNodeCaller.class.getName(),
                                "logs",
                                "-containerId " + container + " -log_files stdout")
                        .awaitExit()
                        .output())
                .contains("no keytab");
    }

    @Test
    @Order(3)
    void onlyANodesPrincipalJoinsAndOnlyForItsOwnHost() throws IOException {
        assertThat(curl(
                        Map.of(),
                        YarnCluster.URL + "/api/v1/nodes/login",
                        "-H",
                        "Content-Type: application/json",
                        "-d",
                        "{\"ticket\": \"AAAA\"}"))
                .endsWith("401");
        anotherAgent("alice", "localhost", "is not a node's principal");
        anotherAgent("nm/localhost", "127.0.0.9", "is for the host localhost");
    }

    @Test
    @Order(4)
    void itJoinsARestartedServerAfterItsFirstTicketHasEnded() {
        cluster.killServer();
        cluster.startServer();

        await("the node").until(() -> agent.log().split("Registered as", -1).length > 2);
        assertThat(cluster.kdc().logins("nm/localhost")).isGreaterThan(3);
        assertThat(cluster.app("shell").state().ended()).isFalse();
    }

    private static void anotherAgent(String principal, String host, String refusal) throws IOException {
        String site = Files.readString(cluster.conf().resolve("yarn-site.xml"))
                .replace("nm/_HOST", principal)
                .replace(
                        cluster.kdc().keytab("nm/localhost").toString(),
                        cluster.kdc().keytab(principal).toString())
                .replace("mapreduce_shuffle", "")
                .replace(sandbox.path("log-disk").toString(), "");
        Path conf = sandbox.write(host + "/yarn-site.xml", site).getParent();
        Files.copy(cluster.conf().resolve(CORE), conf.resolve(CORE));
        Program other = cluster.start(Project.heddle(
                "agent",
                "--yarn-conf=" + conf,
                "--host=" + host,
                "--port=0",
                "--trust-users",
                "--local-dir=" + conf.resolve("disk")));
        await("the refusal")
                .failFast("the agent has exited", () -> !other.isAlive())
                .until(other::stderr, log -> log.contains(refusal));
        other.kill();
    }

    private static String curl(Map<String, String> login, String... arguments) {
        Stream<String> options = Stream.of("curl", "-q", "-sS", "--negotiate", "-u", ":", "-w", "%{http_code}");
        return cluster.start(Stream.concat(options, Stream.of(arguments)).toList(), login)
                .awaitExit()
                .output();
    }
}
