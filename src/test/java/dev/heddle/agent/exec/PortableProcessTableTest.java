package dev.heddle.agent.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.agent.account.AgentFiles;
import dev.heddle.agent.account.Isolation;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.limit.Enforcement;
import dev.heddle.agent.limit.LimitOptions;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.process.PortableProcessTable;
import dev.heddle.agent.process.ProcessExit;
import dev.heddle.agent.process.ProcessSpec;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.relay.Throttle;
import dev.heddle.api.Command;
import dev.heddle.api.ContainerId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The executor as it works on a system without {@code /proc}. */
class PortableProcessTableTest {
    private static final ContainerInfo INFO = ContainerInfo.barred(ContainerId.parse("container_e01_1_0001_01_000001"));
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @Test
    void aProcessIsAdoptedAndStopped(@TempDir Path folder) throws IOException {
        try (AgentDataDir dataDir = AgentDataDir.tryOpen(folder).orElseThrow()) {
            ContainerDirs dirs = dataDir.dirsOf(INFO.id());
            dirs.create();
            try (ContainerExecutor first = executor(dataDir, new PortableProcessTable())) {
                first.start(
                        new ProcessSpec(INFO, dirs, Command.shell("touch ready; sleep 60"), Map.of(), Map.of(), false),
                        List.of());
            }
            await().until(() -> Files.exists(dirs.work().resolve("ready")));

            try (ContainerExecutor second = executor(dataDir, new PortableProcessTable())) {
                ContainerProcess adopted = second.adopt(INFO);
                adopted.stop(Duration.ofSeconds(1));

                assertThat(adopted.exit()).succeedsWithin(PATIENCE).isEqualTo(new ProcessExit(143, false));
            }
        }
    }

    static ContainerExecutor executor(AgentDataDir dataDir, ProcessTable table) throws IOException {
        Libc.load(dataDir.wrappers());
        RunAs runAs = RunAs.of(Isolation.DEFAULT, false, null, new AgentFiles(dataDir, List.of()), List.of());
        return new ContainerExecutor(
                dataDir,
                table,
                runAs,
                Enforcement.of(LimitOptions.DEFAULT, List.of(), dataDir, null),
                "plain",
                Throttle.NONE);
    }
}
