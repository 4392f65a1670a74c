package dev.heddle.agent;

import static dev.heddle.agent.FakeServer.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.cgroup.Cgroup;
import dev.heddle.agent.cgroup.Cgroups;
import dev.heddle.agent.cgroup.Confinement;
import dev.heddle.agent.localize.LocalizerOptions;
import dev.heddle.agent.localize.fetch.ProxyRules;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Limits;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "memory is measured through /proc")
class PlainLimitsTest extends LimitsScenario {
    @Override
    Isolation.Executor executor() {
        return Isolation.Executor.PLAIN;
    }

    /** The second bomb's main process exits once it has spread. Both run in a cgroup that the agent knows nothing of. */
    @Test
    @Tag("full")
    void whatAContainerWroteInItsApplicationsFolderStillCountsAfterARestart() throws IOException {
        String script = "cd \"$HEDDLE_APP_DIR\"; " + megabytes(6) + " > a; echo half; " + gate("more") + "; "
                + megabytes(6) + " > b; " + gate("never");
        server.launch(FIRST, shell(script).withLimits(new Limits("10Mi", null)));
        server.awaitLine(FIRST);

        restartAgent();
        open("more");

        assertThat(server.awaitEnd(FIRST).exitReason()).isEqualTo(ExitReason.OUT_OF_DISK);
    }

    @Test
    void aForkBombIsEnded() throws IOException {
        try (Cgroups cgroups = openCgroups()) {
            assumeTrue(cgroups.limitsProcesses(), "a fork bomb needs the pids controller around it");
            Cgroup bound = cgroups.child("bound");
            cgroups.create(bound, new Confinement(Resources.of(1024, 0.1), 300, List.of()));
            String join = bound.joinFiles().stream()
                    .map(file -> "echo 0 > '" + file + "' || exit; ")
                    .collect(Collectors.joining());
            try {
                ContainerStatus end = run(FIRST, shell(join + FORK_BOMB).withLimits(new Limits(null, 100)));
                assertThat(end.exitReason()).isEqualTo(ExitReason.TOO_MANY_PROCESSES);
                eventually(() -> bound.pids().isEmpty());

                server.launch(
                        List.of(
                                new NodeReply.Start(
                                        SECOND,
                                        "ada",
                                        Resources.of(1024, 1),
                                        shell(
                                                join
                                                        + "mkfifo spread; exec 8<> spread; bomb() { echo >&8; bomb | bomb & }; bomb 2> /dev/null; for i in {1..100}; do read -u 8; done"))));
                assertThat(server.awaitEnd(SECOND).exitCode()).isZero();
                eventually(() -> bound.pids().isEmpty());
                assertThat(run(THIRD, shell("true")).succeeded()).isTrue();
            } finally {
                eventually(() -> {
                    bound.kill();
                    bound.pids().forEach(pid -> ProcessHandle.of(pid).ifPresent(ProcessHandle::destroyForcibly));
                    return bound.remove();
                });
            }
        }
    }

    @Test
    void memoryThatNoProcessMapsCounts() {
        launch(
                FIRST,
                Resources.of(16, 1),
                "f=$(mktemp -p /dev/shm); exec 3> $f; rm $f; " + megabytes(40) + " >&3; sleep 60");

        assertThat(server.awaitEnd(FIRST).exitReason()).isEqualTo(ExitReason.OUT_OF_MEMORY);
    }

    /** Under cgroups, the files of a tmpfs would count as memory. */
    @Test
    void aContainerThatFillsADiskIsEndedAndALargerOneIsNot() throws Exception {
        Path disk = Files.createDirectory(folder.resolve("small disk"));
        assumeTrue(
                exitCodeOf("mount", "-t", "tmpfs", "-o", "size=96m", "tmpfs", disk.toString()) == 0,
                "mounting a small disk needs root");
        try {
            agent.close();
            LocalizerOptions files =
                    new LocalizerOptions(List.of(disk), 1 << 20, Map.of(), Duration.ofMinutes(1), ProxyRules.NONE);
            agent = Agent.start(options().with(set -> set.files = files).build());
            server.launch(
                    FIRST,
                    shell(megabytes(60) + " > large; while [ ! -e '" + folder.resolve("end")
                            + "' ]; do echo >> large; sleep 0.02; done"));
            awaitUsage(FIRST, usage -> usage.peakDiskMb() >= 60);

            ContainerStatus end = run(SECOND, shell("while ((++i)); do " + megabytes(1) + " > f$i; sleep 0.02; done"));
            open("end");

            assertThat(end.exitReason()).isEqualTo(ExitReason.OUT_OF_DISK);
            assertThat(end.diagnostics()).contains("was filling the node's disk");
            assertThat(server.awaitEnd(FIRST).succeeded()).isTrue();
        } finally {
            agent.shutdown();
            exitCodeOf("umount", "-l", disk.toString());
        }
    }

    private Cgroups openCgroups() {
        try {
            return Cgroups.open(folder, false, null);
        } catch (IOException e) {
            return abort("a fork bomb needs a cgroup around it: " + e.getMessage());
        }
    }

    private static int exitCodeOf(String... command) throws IOException, InterruptedException {
        return new ProcessBuilder(command).start().waitFor();
    }
}
