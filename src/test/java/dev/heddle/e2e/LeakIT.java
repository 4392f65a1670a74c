package dev.heddle.e2e;

import static dev.heddle.e2e.Patience.await;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Resources;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;

/** {@code -Dheddle.containers=N} sets how many containers run, rounded down to hundreds. */
@Tag("full")
@Tag("long")
@EnabledOnOs(value = OS.LINUX, disabledReason = "it reads /proc")
@ExtendWith(RealProcesses.class)
class LeakIT {
    private static final int CONTAINERS = Integer.getInteger("heddle.containers", 2500);
    private static final int ROUND = 100;
    private static final int KILLED = 10;

    /** Pools and kept-alive connections come and go. Anything that leaked once a round would be far past this. */
    private static final int SLACK = 8;

    private static final String MIX = """
            tasks:
              - {name: succeeds, count: 50, resources: &small {memory: 128Mi, vcores: 0.1}, command: echo done}
              - {name: fails, count: 10, resources: *small, command: 'echo sorry >&2; exit 3'}
              - {name: missing, count: 2, resources: *small, command: [no-such-program]}
              - {name: overruns, count: 3, resources: *small, timeout: 200ms, command: sleep 600}
              - {name: deaf, count: 2, resources: *small, timeout: 200ms, killGrace: 100ms, command: 'trap "" TERM; sleep 600'}
              - {name: escapes, count: 10, resources: *small, command: 'setsid sleep 600 & mkdir -p a/b; chmod 0 a'}
              - name: files
                count: 10
                resources: *small
                files: [{source: "%1$s", name: in.txt}]
                outputs: [out.txt]
                command: cat in.txt > out.txt
              - {name: unfetched, count: 3, resources: *small, files: [{source: "%1$s.absent"}], command: echo never}
            """;

    @Test
    void thousandsOfContainersLeaveNothingBehind(Sandbox sandbox) {
        TestCluster cluster = new TestCluster(sandbox);
        cluster.startAgents("worn");
        Footprint agent = new Footprint(cluster.agent("worn").pid(), sandbox.path("agent-worn"));
        String mix = MIX.formatted(sandbox.write("in.txt", "words\n").toUri());

        // The first round starts whatever the agent starts only once. Its wrappers will go.
        List<Container> ran = new ArrayList<>(runRound(cluster, agent, mix));
        int threads = agent.threads().size();
        int descriptors = (int) agent.descriptors().stream()
                .filter(target -> !target.contains("/wrappers/") && !target.startsWith("pipe:"))
                .count();
        IntStream.range(1, CONTAINERS / ROUND).forEach(round -> ran.addAll(runRound(cluster, agent, mix)));

        assertThat(ran).hasSize(CONTAINERS / ROUND * ROUND);
        String ofThisCluster = "_" + cluster.client().cluster().id() + "_";
        await("an agent that holds nothing")
                .pollInterval(Duration.ofSeconds(1))
                .untilAsserted(() -> SoftAssertions.assertSoftly(softly -> {
                    softly.assertThat(agent.processes())
                            .as("processes, once the idle wrappers have expired")
                            .hasSize(1)
                            .allMatch(process -> process.contains("heddle-standby"));
                    softly.assertThat(Footprint.cgroups(ofThisCluster))
                            .as("cgroups")
                            .isEmpty();
                    softly.assertThat(agent.files().stream()
                                    .filter(LeakIT::isScratch)
                                    .limit(20))
                            .as("files")
                            .isEmpty();
                    softly.assertThat(agent.threads()).as("threads").hasSizeLessThanOrEqualTo(threads + SLACK);
                    softly.assertThat(agent.descriptors())
                            .as("file descriptors")
                            .hasSizeLessThanOrEqualTo(descriptors + 2 * SLACK)
                            .noneMatch(target -> target.contains(ofThisCluster));
                }));
        assertThat(cluster.node("worn").used()).isEqualTo(Resources.NONE);
        System.out.printf(
                "after %d containers: %d threads, %d descriptors; after the first %d: %d and %d%n",
                ran.size(), agent.threads().size(), agent.descriptors().size(), ROUND, threads, descriptors);
    }

    /** Logs count too, since they leave the node once they are collected. */
    private static boolean isScratch(String path) {
        return path.contains("container_")
                || path.contains("application_")
                || path.contains(".removed/")
                || path.contains("wrappers/heddle-");
    }

    private static List<Container> runRound(TestCluster cluster, Footprint agent, String mix) {
        AppId killed = cluster.submit("""
                tasks: [{count: %d, resources: {memory: 128Mi, vcores: 0.1}, command: 'setsid sleep 600 & note ran; sleep 600'}]
                """.formatted(KILLED));
        AppId mixed = cluster.submit(mix);
        cluster.probe().awaitNotes(killed, KILLED);
        assertThat(agent.processes()).as("what runs is seen").hasSizeGreaterThanOrEqualTo(2 * KILLED);
        assertThat(agent.files()).as("its folders are seen").anyMatch(LeakIT::isScratch);
        if (cluster.agent("worn").report().contains("The executor is cgroup")) {
            assertThat(Footprint.cgroups("_" + cluster.client().cluster().id() + "_"))
                    .as("its cgroups are seen")
                    .isNotEmpty();
        }
        cluster.client().kill(killed, null);
        cluster.awaitEnd(mixed);

        List<Container> ran = new ArrayList<>(cluster.containers(mixed));
        ran.addAll(cluster.containers(killed));
        assertThat(ran.stream().collect(groupingBy(LeakIT::end, counting())))
                .containsOnly(
                        entry("exit 0", 70L),
                        entry("exit 3", 10L),
                        entry("exit 127", 2L),
                        entry("TIMEOUT", 5L),
                        entry("LOCALIZATION_FAILED", 3L),
                        entry("KILLED", (long) KILLED));
        return ran;
    }

    private static String end(Container container) {
        return container.exitReason() == ExitReason.EXITED
                ? "exit " + container.exitCode()
                : String.valueOf(container.exitReason());
    }
}
