package dev.heddle.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.heddle.api.NodeId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class StartingTest extends AgentScenario {
    @Test
    void aDataDirectoryServesOneAgent() {
        assertRefused(options(), "another agent is using " + dataDir());
    }

    @Test
    void onlyWhatAnAgentLeftInTheDataDirectoryIsDeleted() throws IOException {
        agent.close();
        List<String> foreign = List.of("work/thesis", "apps/editor", "control/valves", "cache/pip");
        List<String> left = List.of("work/" + FIRST, "apps/" + APP, "control/" + FIRST, "cache/" + UUID.randomUUID());
        Path root = dataDir();
        for (List<String> names : List.of(foreign, left)) {
            for (String name : names) {
                Files.createDirectories(root.resolve(name));
            }
        }

        startAgent();
        agent.close();

        assertThat(foreign).allMatch(name -> Files.exists(root.resolve(name)));
        assertThat(left).noneMatch(name -> Files.exists(root.resolve(name)));
    }

    @Test
    void aPortInUseIsNamedAndTheDataDirectoryIsLetGo() {
        AgentOptions.Builder other = options().with(set -> set.dataDir = folder.resolve("other"));

        assertRefused(
                other.with(set -> set.port = agent.id().port()),
                "port " + agent.id().port() + " on 127.0.0.1 is in use");
        Agent.start(other.with(set -> set.port = 0).build()).close();
    }

    @Test
    void theNetworkNeedsATokenOrConsent() {
        assertRefused(options().with(set -> set.bind = "0.0.0.0"), "--insecure");
    }

    @Test
    void badOptionsAreNamedAndThePortIsLetGo() {
        NodeId before = agent.id();
        agent.close();

        assertRefused(options().with(set -> set.rack = " "), "rack is");
        assertRefused(options().with(set -> set.gpus = List.of("1", "1")), "name each device once");
        startAgent();
        assertThat(agent.id()).isEqualTo(before);
    }

    @Test
    void aRememberedPortThatIsTakenGivesWayToAFreeOne() throws IOException {
        agent.close();
        try (ServerSocket taken = new ServerSocket(agent.id().port(), 1, InetAddress.getLoopbackAddress())) {
            startAgent();

            assertThat(agent.id().port()).isNotEqualTo(taken.getLocalPort());
        }
    }

    private static void assertRefused(AgentOptions.Builder options, String words) {
        assertThatThrownBy(() -> Agent.start(options.build()))
                .isInstanceOf(AgentStartException.class)
                .hasMessageContaining(words)
                .hasMessageNotContaining("\n");
    }
}
