package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.AppId;
import dev.heddle.api.AppSpec;
import dev.heddle.api.Ask;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Grant;
import dev.heddle.api.Launch;
import dev.heddle.api.MasterAddress;
import dev.heddle.api.MasterSpec;
import dev.heddle.api.Node;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnOptions;
import dev.heddle.manager.runtime.ManagerSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NodeManagerPlacementTest {
    private static final MasterSpec YARN_MASTER =
            MasterSpec.of(Launch.of(Command.shell("master")).withDialect(Launch.Dialect.YARN), TestCluster.SLOT);

    private static final MasterSpec SITE_MASTER =
            MasterSpec.of(YARN_MASTER.launch(), TestCluster.SLOT, Map.of(Capabilities.RPC, "true"));

    private final TestCluster cluster = new TestCluster();
    private final TestNode nodeManager = cluster.node("nm", 4);

    NodeManagerPlacementTest() {
        nodeManager.labels = Capabilities.ofNodeManager();
        nodeManager.register();
    }

    @Test
    void tasksAndMastersThatDidNotComeThroughYarnsProtocolsWaitForAnAgent() {
        List<AppId> waiting = List.of(
                cluster.run(TestCluster.job(TestCluster.tasks("work", 1))),
                cluster.run(TestCluster.withMaster()),
                cluster.run(AppSpec.builder().master(YARN_MASTER).yarn(YarnOptions.NONE)));

        assertThat(nodeManager.running).isEmpty();
        assertThat(waiting)
                .allSatisfy(id -> assertThat(cluster.why(id))
                        .anyMatch(reason ->
                                reason.message().contains("Heddle's agent, since a NodeManager cannot run this work")));

        TestNode agent = cluster.node("agent", 4);
        cluster.heartbeats();
        assertThat(agent.running).hasSize(3);
        assertThat(nodeManager.running).isEmpty();
    }

    @Test
    void aMasterOverRpcGetsContainersOnBothKindsUnlessTheServerIsToLaunchThem() {
        TestMaster master = cluster.unmanagedMaster();
        assertThat(master.allocate(Ask.of("http", 1, TestCluster.SLOT)).allocated())
                .isEmpty();

        master.responseId = cluster.call(
                        cluster.rm.masters().register(master.attempt, master.token, MasterAddress.NONE, true))
                .responseId();
        Ask launched = Ask.of("launched", 1, TestCluster.SLOT).withLaunch(Launch.of(Command.shell("work")));
        assertThat(master.allocate(Ask.of("http", 0, TestCluster.SLOT), launched)
                        .allocated())
                .isEmpty();
        master.allocate(launched.withTotal(0));

        TestNode agent = cluster.node("agent", 1);
        agent.labels = Capabilities.with(agent.labels, Capabilities.RPC);
        agent.register();
        cluster.node("without-rpc", 1);
        assertThat(master.allocate(Ask.of("rpc", 6, TestCluster.SLOT)).allocated())
                .extracting(Grant::nodeId)
                .hasSize(5)
                .containsOnly(nodeManager.id, agent.id);
    }

    @Test
    void aSitesMasterWaitsForANodeOfTheSite() {
        TestNode agent = cluster.node("agent", 8);

        AppId id = cluster.run(AppSpec.builder()
                .master(MasterSpec.of(YARN_MASTER.launch(), Resources.of(5120, 0), SITE_MASTER.labels())));

        assertThat(agent.running).isEmpty();
        assertThat(cluster.why(id)).anyMatch(reason -> reason.message().contains("an agent with --yarn-conf"));
    }

    @Test
    void aContainerWithoutVcoresUsesOneVcoreSecondEachSecond() {
        AppId id = cluster.run(AppSpec.builder()
                .yarn(YarnOptions.NONE)
                .master(MasterSpec.of(YARN_MASTER.launch(), Resources.of(1024, 0), SITE_MASTER.labels())));

        cluster.advance(Duration.ofSeconds(5));

        assertThat(cluster.app(id).resourceSeconds())
                .containsEntry(Resources.MEMORY_MB, 5120.0)
                .containsEntry(Resources.VCORES, 5.0);
    }

    @Test
    void aFailedLaunchFailsTheAttemptWithItsCause() {
        AppId id = cluster.submit(AppSpec.builder().master(SITE_MASTER).maxAttempts(1))
                .id();
        NodeReply.Start sent =
                cluster.call(nodeManager.send(nodeManager.responseId)).launch().get(0);
        cluster.call(cluster.rm.nodes().launchFailed(sent.containerId(), nodeManager.id, "connection refused"));

        assertThat(cluster.app(id).finalStatus()).isEqualTo(FinalStatus.FAILED);
        assertThat(cluster.app(id).diagnostics()).contains("could not be started: connection refused");
    }

    @Test
    void theKindAndTheOptionsOutlastARestartAndTheMarkIsNoLabel() {
        YarnOptions options = new YarnOptions(
                Map.of("VIEW_APP", "ada"),
                new YarnOptions.LogAggregation("stdout", null, null, null, null, null),
                "ssd",
                true);
        AppId id = cluster.run(AppSpec.builder().master(SITE_MASTER).yarn(options));
        assertThat(nodeManager.running).hasSize(1);

        cluster.restart();

        assertThat(nodeManager.view())
                .extracting(Node::kind, Node::labels)
                .containsExactly(Node.Kind.NODE_MANAGER, Map.of());
        assertThat(cluster.rm.masters().ownerOf(id).orElseThrow().yarn()).isEqualTo(options);
    }

    @Test
    void theLargestContainerDoesNotShrinkWhileNodesComeBackFromARestart() {
        Resources ofSite = Resources.of(8192, 8);
        TestNode small = cluster.node("small", 1);
        nodeManager.up = false;

        cluster.restart();
        small.register();
        assertThat(cluster.call(cluster.rm.views().largestContainer("root", ofSite)))
                .isEqualTo(Resources.of(4096, 4));

        cluster.advance(Duration.ofMillis(ManagerSettings.RESTART_GRACE_MS)
                .plus(TestCluster.SETTINGS.nodeExpiry())
                .plusSeconds(1));
        assertThat(cluster.call(cluster.rm.views().largestContainer("root", ofSite)))
                .isEqualTo(TestCluster.SLOT);
    }

    @Test
    void aNodeManagerTakesThePlaceOfNeitherALiveAgentNorOneAtAnotherAddress() {
        TestNode agent = cluster.node("agent", 1);

        assertThatThrownBy(() -> register(agent.id, true)).hasMessageContaining("an agent is registered as");
        assertThatThrownBy(() -> register(nodeManager.id, false)).hasMessageContaining("at another address");
        assertThat(register(nodeManager.id, true).action()).isEqualTo(NodeAction.NORMAL);

        agent.up = false;
        cluster.advance(TestCluster.SETTINGS.nodeExpiry().plusSeconds(1));
        assertThat(register(agent.id, false).action()).isEqualTo(NodeAction.NORMAL);
    }

    private NodeReply register(NodeId id, boolean mayReplace) {
        NodeRegistration registration = new NodeRegistration(
                id,
                "http://" + id,
                null,
                TestCluster.SLOT,
                Capabilities.ofNodeManager(),
                null,
                null,
                List.of(),
                List.of());
        return cluster.call(cluster.rm.nodes().registerNodeManager(registration, () -> {}, mayReplace));
    }
}
