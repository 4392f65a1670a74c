package dev.heddle.manager.node;

import static dev.heddle.manager.TestCluster.job;
import static dev.heddle.manager.TestCluster.tasks;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Health;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.HostLists;
import dev.heddle.api.Node;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Placement;
import dev.heddle.api.UnregisterRequest;
import dev.heddle.dispatch.ManualTime;
import dev.heddle.manager.TestCluster;
import dev.heddle.manager.TestNode;
import dev.heddle.manager.access.Caller;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResourceTrackerServiceTest {
    private final TestCluster cluster = new TestCluster();
    private final TestNode node = cluster.node("n1", 2);

    @Test
    void anIdleHeartbeatWritesNothingAndWaitsForNoCommit() {
        assertThat(node.send(node.responseId)).isCompleted();
        assertThat(cluster.rm.nextCommit()).isEmpty();

        assertThat(cluster.rm.submissions().newId(new Caller("alice", List.of(), false)))
                .isNotDone();
        assertThat(node.send(node.responseId + 1)).isCompleted();
    }

    @Test
    void aRepeatedHeartbeatGetsTheSameReplyAndAStrayOneDisturbsNothing() {
        cluster.submit(job(tasks("a", 1)));
        long sent = node.responseId;
        NodeReply first = node.heartbeat();

        assertThat(cluster.call(node.send(sent))).isSameAs(first);
        assertThat(cluster.call(node.send(sent - 1)).action()).isEqualTo(NodeAction.RESYNC);
        assertThat(cluster.call(node.send(sent + 2)).action()).isEqualTo(NodeAction.RESYNC);
        NodeReply next = cluster.call(node.send(first.responseId()));
        assertThat(next.action()).isEqualTo(NodeAction.NORMAL);
        assertThat(next.launch()).isEmpty();
    }

    @Test
    void aNodeIsToldOfAnEndedApplicationThatOnlyItsHeartbeatMentions() {
        AppId ended = cluster.submit(job(tasks("a", 1).placement(Placement.ANYWHERE.withLabels(Map.of("no", "node")))))
                .id();
        cluster.kill(ended);
        ContainerStatus late = ContainerStatus.exited(new ContainerId(1, ended.attempt(1), 7), 0);

        NodeReply reply =
                cluster.call(cluster.rm.nodes().heartbeat(node.id, Heartbeat.of(node.responseId, List.of(late))));

        assertThat(reply.finishedApps()).containsExactly(ended);
    }

    @Test
    void anAgentMayHandInWhatItIsGrantedAfterTheClockIsSetBack() {
        cluster.clock.stepWallTime(Duration.ofHours(-1));
        AppId app = cluster.run(job(tasks("a", 1)));
        cluster.restart();

        assertThat(cluster.call(cluster.rm.views().secretsOf(node.id))
                        .acceptsAt(cluster.containers(app).get(0).grantedAt(), null))
                .isTrue();
    }

    @Test
    void anIdFromAnEarlierRegistrationIsStray() {
        long old = node.responseId;
        node.register();

        assertThat(cluster.call(node.send(old)).action()).isEqualTo(NodeAction.RESYNC);
    }

    @Test
    void nudgesAreCoalescedUntilTheNodeHeartbeats() {
        cluster.submit(job(tasks("a", 1)));
        cluster.submit(job(tasks("b", 1)));

        assertThat(cluster.nudged).containsExactly(node.id);
    }

    @Test
    void aLaunchWhoseReplyWasLostIsSentAgainAfterRegistering() {
        cluster.submit(job(tasks("a", 1)));
        ContainerId lost =
                cluster.call(node.send(node.responseId)).launch().get(0).containerId();

        node.register();

        assertThat(node.heartbeat().launch())
                .extracting(NodeReply.Start::containerId)
                .containsExactly(lost);
    }

    @Test
    void aNodeThatFallsIllOrSilentIsReportedOnceForEach() {
        node.health = new Health(false, "disk full");
        node.heartbeat();
        node.heartbeat();
        ManualTime.advance(cluster.dispatcher, Duration.ofHours(1));

        assertThat(cluster.nodeFailures)
                .satisfiesExactly(
                        ill -> assertThat(ill).endsWith("UNHEALTHY: disk full"),
                        lost -> assertThat(lost).contains("LOST: it sent no heartbeat"));
    }

    @Test
    void aWipedNodeLosesWhatItRanAndWhatItMayHaveRun() {
        AppId id = cluster.run(job(tasks("a", 1)));
        AppId unreported = cluster.submit(job(tasks("b", 1))).id();
        node.heartbeat();

        node.wipe();
        node.register();
        node.heartbeat();

        assertThat(cluster.containers(id).get(0).exitReason()).isEqualTo(ExitReason.NODE_LOST);
        assertThat(cluster.containers(unreported).get(0).exitReason()).isEqualTo(ExitReason.NODE_LOST);
    }

    @Test
    void theHeartbeatThatShowsAWipeIsAnsweredOnlyOnceThatIsStored() {
        node.wipe();
        node.register();

        assertThat(node.send(node.responseId)).isNotDone();
    }

    @Test
    void aLostNodeThatReturnsIsToldToStopWhatWasGivenUp() {
        cluster.run(job(tasks("a", 1)));
        ContainerId old = node.containerOf("a[0]");
        node.up = false;
        cluster.advance(Duration.ofSeconds(61));

        node.heartbeat();

        assertThat(node.stopped).extracting(NodeReply.Stop::containerId).containsExactly(old);
        assertThat(node.view().state()).isEqualTo(Node.State.RUNNING);
    }

    @Test
    void oneNodeCannotEndAnothersContainer() {
        AppId id = cluster.run(job(tasks("a", 1)));
        TestNode other = cluster.node("n2", 1);

        cluster.call(cluster.rm
                .nodes()
                .heartbeat(
                        other.id,
                        Heartbeat.of(other.responseId, List.of(ContainerStatus.exited(node.containerOf("a[0]"), 0)))));

        assertThat(cluster.app(id).state()).isEqualTo(Application.State.RUNNING);
    }

    @Test
    void anUnhealthyNodeKeepsItsWorkAndGetsNoMoreUntilItIsWell() {
        cluster.run(job(tasks("a", 1)));
        node.health = new Health(false, "disk full");
        node.heartbeat();

        cluster.run(job(tasks("b", 1)));
        assertThat(node.view().diagnostics()).isEqualTo("disk full");
        assertThat(node.runningTasks()).containsExactly("a[0]");

        node.health = Health.HEALTHY;
        node.heartbeat();
        assertThat(node.runningTasks()).containsExactly("a[0]", "b[0]");
    }

    @Test
    void unregisteringNeedsTheResponseIdAndCanBeRepeated() {
        AppId id = cluster.run(job(tasks("a", 1)));
        assertThat(unregister(node.responseId + 5).action()).isEqualTo(NodeAction.RESYNC);
        assertThat(node.view().state()).isEqualTo(Node.State.RUNNING);

        assertThat(unregister(node.responseId).action()).isEqualTo(NodeAction.NORMAL);
        assertThat(unregister(node.responseId).action()).isEqualTo(NodeAction.NORMAL);

        assertThat(node.view().state()).isEqualTo(Node.State.SHUTDOWN);
        assertThat(cluster.app(id).tasks().pending()).isEqualTo(1);
    }

    @Test
    void theHostListsShutANodeDownAndKeepItOutAcrossARestart() {
        AppId id = cluster.run(job(tasks("a", 1)));
        NodeRegistration again = NodeRegistration.of(node.id, TestCluster.SLOT);

        setHostLists(new HostLists(List.of(), List.of("N1")));
        assertThat(cluster.call(node.send(node.responseId)).action()).isEqualTo(NodeAction.SHUTDOWN);
        assertThat(cluster.app(id).tasks().pending()).isEqualTo(1);
        cluster.restart();
        assertThat(node.view().state()).isEqualTo(Node.State.EXCLUDED);
        assertThat(cluster.call(cluster.rm.nodes().register(again)).diagnostics())
                .contains("on the exclude list");

        setHostLists(new HostLists(List.of("n1:9999"), List.of()));
        assertThat(cluster.call(cluster.rm.nodes().register(again)).diagnostics())
                .contains("not on the include list");

        setHostLists(new HostLists(List.of("n1:8042"), List.of()));
        assertThat(cluster.call(cluster.rm.nodes().register(again)).action()).isEqualTo(NodeAction.NORMAL);
    }

    private void setHostLists(HostLists lists) {
        cluster.call(cluster.rm.nodeAdmin().setHostLists(new Caller("root", List.of(), true), lists));
    }

    private NodeReply unregister(long responseId) {
        return cluster.call(cluster.rm.nodes().unregister(node.id, new UnregisterRequest(responseId, List.of())));
    }
}
