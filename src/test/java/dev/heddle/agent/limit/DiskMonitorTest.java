package dev.heddle.agent.limit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.heddle.agent.limit.DiskMonitor.Past;
import dev.heddle.agent.posix.InodeCount;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessTable;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "files are measured with statx")
class DiskMonitorTest {
    private volatile CompletableFuture<Void> answers = CompletableFuture.completedFuture(null);

    @Test
    void aLimitHoldsWhileAnotherDiskHangsEvenForAWriterWithAFolderThere(@TempDir Path folder) throws IOException {
        Libc.load(folder);
        Path work = Files.createDirectory(folder.resolve("work"));
        byte[] bytes = new byte[2 << 20];
        new Random(1).nextBytes(bytes);
        Files.write(work.resolve("file"), bytes);
        Path other = canHang(Files.createDirectory(folder.resolve("other")));
        List<Disk> disks = List.of(new Disk(other, -1, 0), Disk.of(work).orElseThrow());
        Stopped writer = new Stopped(new CompletableFuture<>());

        try (DiskMonitor monitor = new DiskMonitor(
                disks, Duration.ofMillis(10), () -> new ProcessSnapshot(ProcessTable.ofThisMachine()))) {
            answers = new CompletableFuture<>();
            monitor.watch(writer, new WrittenFolders(List.of(work), List.of(other), List.of()), 1, Past.NONE);

            assertThat(writer.why()).succeedsWithin(Duration.ofSeconds(30)).isEqualTo("over its limit");
        } finally {
            answers.complete(null);
        }
    }

    /** The methods that lead to a system call wait for {@link #answers}. */
    private Path canHang(Path real) {
        return (Path) Proxy.newProxyInstance(null, new Class<?>[] {Path.class}, (self, method, args) -> {
            if (Set.of("toFile", "toRealPath", "toString").contains(method.getName())) {
                answers.join();
            }
            return method.invoke(real, args != null && args[0] == self ? new Object[] {real} : args);
        });
    }

    private record Stopped(CompletableFuture<String> why) implements DiskMonitor.Writer {
        @Override
        public Collection<Long> pids(ProcessSnapshot snapshot) {
            return List.of();
        }

        @Override
        public void overLimit(long usedBytes) {
            why.complete("over its limit");
        }

        @Override
        public void fillsDisk(Disk disk, long grownBytes, long freeBytes) {
            why.complete("fills a disk");
        }

        @Override
        public void usesUpInodes(Disk disk, InodeCount left) {
            why.complete("uses up inodes");
        }
    }
}
