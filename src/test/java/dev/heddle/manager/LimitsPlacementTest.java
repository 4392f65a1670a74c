package dev.heddle.manager;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.api.AppId;
import dev.heddle.api.Capabilities;
import dev.heddle.api.Command;
import dev.heddle.api.Launch;
import dev.heddle.api.Limits;
import dev.heddle.api.Stdin;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LimitsPlacementTest {
    private final TestCluster cluster = new TestCluster();

    @Test
    void aTaskWithLimitsWaitsForAnAgentThatEnforcesThem() {
        TestNode node = cluster.node("n1", 2);
        Launch limited = Launch.of(Command.shell("work")).withLimits(new Limits("1Gi", null));
        AppId id = cluster.run(
                TestCluster.job(TestCluster.tasks("limited", 1).launch(limited), TestCluster.tasks("usual", 1)));

        assertThat(node.running.values())
                .extracting(Launch::limits)
                .singleElement()
                .isNull();
        assertThat(cluster.why(id)).anyMatch(reason -> reason.message().contains("whose agent enforces limits"));

        node.labels = Capabilities.withAgentV2(Map.of());
        node.register();
        cluster.heartbeats();

        assertThat(node.running.values()).extracting(Launch::limits).contains(limited.limits());
        assertThat(node.view().labels()).isEmpty();
    }

    @Test
    void soDoTasksWithInputATerminalOrPorts() {
        TestNode node = cluster.node("n1", 3);
        Launch plain = Launch.of(Command.shell("work"));
        cluster.run(TestCluster.job(
                TestCluster.tasks("input", 1).launch(plain.withStdin(Stdin.PIPE)),
                TestCluster.tasks("terminal", 1).launch(plain.withStdin(Stdin.TERMINAL)),
                TestCluster.tasks("ports", 1).launch(plain.withPorts(List.of("http")))));
        assertThat(node.running).isEmpty();

        node.labels = Capabilities.withAgentV2(Map.of());
        node.register();
        cluster.heartbeats();

        assertThat(node.running).hasSize(3);
    }
}
