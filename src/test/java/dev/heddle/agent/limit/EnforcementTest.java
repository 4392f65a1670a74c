package dev.heddle.agent.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.disk.AgentDataDir;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.util.FileSystemUtils;

class EnforcementTest {
    @Test
    @EnabledOnOs(OS.LINUX)
    void aDiskThatHoldsOnlyLogsIsGuarded(@TempDir Path folder) throws IOException {
        Path otherDisk = Files.createTempDirectory(Path.of("/dev/shm"), "heddle-test");
        try (AgentDataDir dataDir = AgentDataDir.tryOpen(folder).orElseThrow()) {
            dataDir.useLogDir(otherDisk);

            assertThat(Enforcement.of(LimitOptions.DEFAULT, List.of(), dataDir, null)
                            .disks())
                    .extracting(Disk::device)
                    .contains(Disk.of(otherDisk).orElseThrow().device());
        } finally {
            FileSystemUtils.deleteRecursively(otherDisk);
        }
    }
}
