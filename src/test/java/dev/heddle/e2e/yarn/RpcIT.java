package dev.heddle.e2e.yarn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.api.Application;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.KeyStatus;
import dev.heddle.e2e.Program;
import dev.heddle.e2e.Project;
import dev.heddle.e2e.RealProcesses;
import dev.heddle.e2e.Sandbox;
import dev.heddle.json.Json;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hadoop's released client libraries, with no jar or setting of Heddle's, against a server with {@code --yarn-conf}. */
@Tag("full")
@ExtendWith(RealProcesses.class)
class RpcIT {
    private static final String APPLICATION = StockApplication.class.getName();
    private static final String SIZE = "<memory:1024, vCores:1>";

    private static Sandbox shared;
    private static YarnCluster cluster;

    @BeforeAll
    static void startCluster(Sandbox sandbox) {
        shared = sandbox;
        cluster = YarnCluster.stock(sandbox).withRpcOnAgents().start();
    }

    @Test
    void anUnmanagedMasterCarriesOnAcrossARestartAndANewKey() {
        Program master =
                cluster.startStock(APPLICATION, "unmanaged", shared.path("go").toString());
        master.awaitOutput("first ");
        cluster.killServer();
        cluster.startServer();
        cluster.heddle("keys", "roll").output();
        await("the nodes' new keys")
                .pollInterval(Duration.ofMillis(250))
                .until(() -> Json.mapper()
                                .readValue(cluster.get("/keys"), KeyStatus.class)
                                .nodesBehind()
                        == 0);
        shared.write("go", "");

        String output = master.awaitExit(YarnCluster.LIMIT).output();
        String token = SIZE + " of " + System.getProperty("user.name") + " under a new key with NMToken from "
                + cluster.app("unmanaged").id().cluster();
        assertThat(output.lines())
                .containsExactly(
                        "largest <memory:4096, vCores:4>",
                        "running unmanaged at here",
                        "first " + token,
                        "second " + token,
                        "released true of 2",
                        "ended SUCCEEDED");
    }

    @Test
    void aMasterOnAnAgentFindsItsTokenInItsCredentials() {
        cluster.startStock(APPLICATION, "managed").awaitExit(YarnCluster.LIMIT).output();

        Application app = cluster.awaitEnd("managed");
        assertThat(app.diagnostics()).isEqualTo("had " + SIZE);
        assertThat(app.finalStatus()).isEqualTo(FinalStatus.SUCCEEDED);
    }

    @Test
    void badCallsFailAtOnceAndChangesAreAudited() {
        assertThat(cluster.startStock(APPLICATION, "misbehave").awaitExit().output())
                .containsPattern("damaged token: .*DIGEST-MD5")
                .containsPattern("no token: AccessControlException: SIMPLE authentication is not enabled")
                .contains(
                        "missing call: YARNFeatureNotEnabledException: Heddle does not support getResourceProfiles",
                        "unknown application: ApplicationNotFoundException",
                        "queue statistics: answered counted",
                        "unknown queue: YarnException",
                        "killed: ApplicationAttemptNotFoundException");
        assertThat(cluster.app("killed").finalStatus()).isEqualTo(FinalStatus.KILLED);
        assertThat(cluster.get("/audit")).contains(AuditEntry.KILL, AuditEntry.CHANGE_APP, "; from 127.0.0.1");
    }

    @Test
    void aUserOverItsLimitsIsSlowedDownAndKeepsNobodyElseWaiting() {
        try (Sandbox sandbox = new Sandbox()) {
            YarnCluster limited = YarnCluster.stock(sandbox)
                    .withServerOptions("--heddle.limits.per-caller=true", "--heddle.limits.user-rate=4");
            limited.startServer();

            assertThat(limited.startStock(StockCrowd.class.getName(), "80")
                            .awaitExit()
                            .output()
                            .lines())
                    .containsExactly(
                            "beyond the rate: [answered]",
                            "another user goes first: true",
                            "large calls at once: RetriableException: this user sends too many large bodies at once; try again",
                            "large calls in turn: [answered]");
        }
    }

    @Test
    void withAuthenticationASimpleCallerIsRefusedAndAUserCanGetAToken() {
        try (Sandbox sandbox = new Sandbox()) {
            YarnCluster secured = YarnCluster.stock(sandbox).withAuthentication();
            secured.startServer();

            assertThat(secured.startStock(APPLICATION, "managed").awaitExit().stderr())
                    .contains("AccessControlException", "refuses Hadoop's simple authentication");
            assertThat(secured.apps()).isEmpty();
            assertThat(secured.startStock(ScriptedNodeManager.class.getName())
                            .awaitExit()
                            .stderr())
                    .contains("refuses Hadoop's simple authentication");
            assertThat(secured.nodes()).isEmpty();
            assertThat(secured.startStock("org.apache.hadoop.yarn.client.cli.RMAdminCLI", "-refreshQueues")
                            .awaitExit()
                            .stderr())
                    .contains("refuses Hadoop's simple authentication");

            String secret =
                    secured.heddle("token", "create", "--user=ann").output().strip();
            secured.heddleWithToken(secret, "token", "hadoop", "own.tokens").output();
            RpcCallers rpc = new RpcCallers(sandbox, secured);
            assertThat(rpc.answer("tokens own.tokens", "submit own")).isEqualTo("owner ann");
            rpc.refused("tokens own.tokens", "get more ann", "needs Kerberos");
        }
    }

    @Test
    void simpleAuthenticationOffLoopbackNeedsInsecure() {
        try (Sandbox sandbox = new Sandbox()) {
            YarnCluster open =
                    YarnCluster.stock(sandbox).set("yarn-site.xml", "yarn.resourcemanager.address", "0.0.0.0:8032");

            assertThat(open.heddle("server", "--data-dir=open", "--yarn-conf=" + open.conf())
                            .stderr())
                    .contains("yarn.resourcemanager.address is 0.0.0.0:8032", "--insecure");
        }
    }

    @Test
    void withoutTheSitesSettingsNoClassOfHadoopIsLoaded() {
        try (Sandbox sandbox = new Sandbox()) {
            Path log = sandbox.path("classes.log");
            new YarnCluster(sandbox)
                    .start(
                            Project.heddle("server", "--data-dir=plain"),
                            Map.of("_JAVA_OPTIONS", "-Xlog:class+load:file=" + log))
                    .awaitOutput("serving at");

            assertThat(log)
                    .content()
                    .contains("dev.heddle.server.HeddleServer")
                    .doesNotContain("org.apache.hadoop", "dev.heddle.hadoop", "HadoopLoader");
        }
    }
}
