package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Headers;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.NodeAction;
import dev.heddle.api.NodeReply;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Utilization;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class HeartbeatTest extends AgentScenario {
    @Test
    void theNodeRegistersItsSizeAndHeartbeatsAtOnce() {
        assertThat(server.node().resources()).isEqualTo(Resources.of(1024, 2).with(Resources.GPU, 2));
        assertThat(server.node().url())
                .isEqualTo("http://127.0.0.1:" + agent.id().port());

        eventually(() -> !server.heartbeats.isEmpty());
        assertThat(server.heartbeats.get(0))
                .isEqualTo(new Heartbeat(1L, null, List.of(), new Utilization(0, 0), null, 1));
    }

    @Test
    void whileTheServerHasMoreToSayTheNextHeartbeatFollowsAtOnce() {
        eventually(() -> !server.heartbeats.isEmpty());
        int replies = 2 * (int) FakeServer.PATIENCE.toSeconds();

        server.sendEmptyReplies(replies);

        eventually(() -> server.heartbeats.size() >= replies);
    }

    @Test
    void aRunningContainerIsToldOnceAndACompletedOneUntilItIsForgotten() {
        server.forgets = false;
        server.launch(FIRST, shell("sleep 300"));
        server.awaitState(FIRST, ContainerStatus.State.RUNNING);
        ContainerStatus end = run(SECOND, shell("true"));

        server.settle();
        assertThat(lastHeartbeat().containers()).containsExactly(end);

        server.forgets = true;
        server.settle();
        assertThat(lastHeartbeat().containers()).isEmpty();
    }

    @Test
    void aRetrySendsTheSameBodyAndNewsFollowsIt() throws IOException {
        server.launch(FIRST, shell(gate("end")));
        server.awaitState(FIRST, ContainerStatus.State.RUNNING);
        server.settle();
        List<Heartbeat> refused = new CopyOnWriteArrayList<>();
        server.onHeartbeat = heartbeat -> {
            refused.add(heartbeat);
            throw ProblemException.unavailable("restarting");
        };
        server.nudge();
        eventually(() -> !refused.isEmpty());

        open("end");
        eventually(() -> server.log(FIRST, "/stdout")
                .headers()
                .allValues(Headers.LOG_COMPLETE)
                .contains("true"));
        int before = refused.size();
        eventually(() -> refused.size() > before);
        server.onHeartbeat = heartbeat -> {};

        assertThat(server.awaitEnd(FIRST).succeeded()).isTrue();
        assertThat(refused).containsOnly(refused.get(0));
        assertThat(server.registrations).hasSize(1);
    }

    @Test
    void aNudgeDuringAHeartbeatBringsAnother() {
        server.settle();
        AtomicInteger heard = new AtomicInteger();
        server.onHeartbeat = heartbeat -> {
            if (heard.incrementAndGet() < 5) {
                server.nudge();
            }
        };
        server.nudge();

        eventually(() -> heard.get() >= 5);
    }

    @Test
    void aResyncKeepsTheContainersAndRegistersThem() {
        server.launch(FIRST, shell("sleep 300"));
        ContainerStatus running = server.awaitState(FIRST, ContainerStatus.State.RUNNING);

        server.send(NodeReply.refusal(NodeAction.RESYNC, 1000, "unknown node"));

        eventually(() -> server.registrations.size() == 2);
        assertThat(server.node().containers()).containsExactly(running);
    }

    @Test
    void aShutdownStopsTheContainersAndReportsThemInTheFarewell() {
        server.launch(FIRST, shell("echo $$; sleep 300"));
        String pid = server.awaitLine(FIRST);

        server.send(NodeReply.refusal(NodeAction.SHUTDOWN, 1000, "excluded"));

        assertThat(CompletableFuture.runAsync(agent::awaitStop)).succeedsWithin(FakeServer.PATIENCE);
        assertThat(isAlive(pid)).isFalse();
        assertThat(server.farewells.get(0).containers())
                .extracting(ContainerStatus::exitReason)
                .containsExactly(ExitReason.DRAINED);
    }

    @Test
    void anIdleAgentUnregistersWhenItCloses() {
        agent.close();

        assertThat(server.farewells).hasSize(1);
    }

    private Heartbeat lastHeartbeat() {
        return server.heartbeats.get(server.heartbeats.size() - 1);
    }
}
