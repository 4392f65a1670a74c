package dev.heddle.agent.limit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.process.Capability;
import dev.heddle.agent.process.JavaCommand;
import dev.heddle.agent.process.SystemPrograms;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@EnabledOnOs(value = OS.LINUX, disabledReason = "files are measured with statx")
class DiskMeterTest {
    private static final List<Long> SELF = List.of(ProcessHandle.current().pid());

    @TempDir
    Path folder;

    private Path work;
    private Path shared;

    @BeforeEach
    void makeFolders() throws IOException {
        Libc.load(folder);
        work = Files.createDirectory(folder.resolve("work"));
        shared = Files.createDirectory(folder.resolve("shared"));
    }

    @Test
    void blocksCountOnceAndHolesAndLinksNotAtAll() throws IOException {
        Path file =
                Files.write(Files.createDirectories(work.resolve("a/.b/..c")).resolve("f"), megabytes(5));
        Files.createLink(work.resolve("hard"), file);
        Files.createLink(work.resolve("a/hard"), file);
        Files.createSymbolicLink(work.resolve("cached"), Files.write(folder.resolve("outside"), megabytes(2)));
        Files.createSymbolicLink(work.resolve("up"), folder);
        try (RandomAccessFile sparse =
                new RandomAccessFile(work.resolve("sparse").toFile(), "rw")) {
            sparse.setLength(1L << 30);
        }

        assertThat(meter(0).walk(List.of(), 0).ownBytes() >> 20).isEqualTo(5);
    }

    @Test
    void aDeletedFileCountsWhileItIsOpenAndAnOpenOneCountsOnce() throws IOException {
        try (OutputStream deleted = Files.newOutputStream(work.resolve("deleted"));
                OutputStream kept = Files.newOutputStream(work.resolve("kept"))) {
            deleted.write(megabytes(2));
            kept.write(megabytes(1));
            Files.delete(work.resolve("deleted"));

            assertThat(meter(0).walk(SELF, 0).ownBytes() >> 20).isEqualTo(3);
        }
        assertThat(meter(0).walk(SELF, 0).ownBytes() >> 20).isEqualTo(1);
    }

    @Test
    void ofASharedFolderOnlyWhatIsCertainlyItsOwnCounts() throws IOException {
        DiskMeter meter = meter(0);
        Files.write(shared.resolve("anybody's"), megabytes(2));
        try (OutputStream own = Files.newOutputStream(shared.resolve("own"))) {
            own.write(megabytes(1));
            meter.openFiles(SELF);
        }

        DiskMeter.Usage withOthers = meter.walk(List.of(), Long.MAX_VALUE);
        assertThat(withOthers.ownBytes() >> 20).isEqualTo(1);
        assertThat(withOthers.on(Disk.of(folder).orElseThrow()) >> 20).isEqualTo(3);
        assertThat(meter.walk(List.of(), 0).ownBytes() >> 20).as("alone").isEqualTo(3);
        assertThat(meter(Long.MAX_VALUE).walk(List.of(), 0).ownBytes() >> 20)
                .as("started later")
                .isZero();
    }

    @Test
    void anExemptFileTakesRoomOnItsDiskAndNoneOfTheLimit() throws IOException {
        DiskMeter meter = new DiskMeter(new WrittenFolders(List.of(), List.of(), List.of(work)), 0, Set.of(), List::of);
        try (OutputStream layer = Files.newOutputStream(work.resolve("layer"))) {
            layer.write(megabytes(2));

            assertThat(meter.openFiles(SELF)).singleElement().matches(file -> !file.own());
            DiskMeter.Usage usage = meter.walk(SELF, 0);
            assertThat(usage.ownBytes()).isZero();
            assertThat(usage.on(Disk.of(folder).orElseThrow()) >> 20).isEqualTo(2);
        }
    }

    @Test
    void aSilentDiskIsNotReadAndKeepsItsLastFigure() throws IOException {
        Disk disk = Disk.of(folder).orElseThrow();
        List<Disk> silent = new ArrayList<>();
        DiskMeter meter =
                new DiskMeter(new WrittenFolders(List.of(work), List.of(), List.of()), 0, Set.of(), () -> silent);
        Files.write(work.resolve("old"), megabytes(1));
        meter.walk(List.of(), 0);

        silent.add(disk);
        Files.write(work.resolve("new"), megabytes(2));

        assertThat(meter.walk(List.of(), 0).on(disk) >> 20).isEqualTo(1);
    }

    @Test
    void anotherUsersDeletedFileIsSeenByARootThatMayNotTraceProcesses() throws Exception {
        assumeTrue(
                Capability.SETUID.isHeld() && SystemPrograms.find("setpriv").isPresent(), "it needs root and setpriv");
        Path file = Files.write(work.resolve("deleted"), megabytes(2));
        Process holder = new ProcessBuilder(
                        "setpriv",
                        "--reuid=65534",
                        "--regid=65534",
                        "--clear-groups",
                        "sh",
                        "-c",
                        "echo; exec sleep 300")
                .redirectError(Redirect.appendTo(file.toFile()))
                .start();
        try {
            assertThat(holder.getInputStream().read()).isEqualTo('\n');
            Files.delete(file);
            List<String> command =
                    new ArrayList<>(List.of("setpriv", "--bounding-set=-sys_ptrace", "--inh-caps=-sys_ptrace"));
            command.addAll(JavaCommand.of(Measure.class, List.of("-XX:TieredStopAtLevel=1")));
            command.addAll(List.of(work.toString(), String.valueOf(holder.pid())));

            assertThat(SystemPrograms.run(command, Duration.ofMinutes(1)).output())
                    .contains("2 MiB, and root again");
        } finally {
            holder.destroyForcibly().waitFor();
        }
    }

    static final class Measure {
        public static void main(String[] args) throws IOException {
            Path work = Path.of(args[0]);
            Libc.load(work.getParent());
            long bytes = new DiskMeter(new WrittenFolders(List.of(work), List.of(), List.of()), 0, Set.of(), List::of)
                    .walk(List.of(Long.valueOf(args[1])), 0)
                    .ownBytes();
            Object uid = Files.getAttribute(Files.createFile(work.resolve("later")), "unix:uid");
            System.out.println((bytes >> 20) + " MiB, and " + (uid.equals(0) ? "root again" : "still " + uid));
        }
    }

    private DiskMeter meter(long startedMs) {
        return new DiskMeter(
                new WrittenFolders(List.of(work), List.of(shared), List.of()), startedMs, Set.of(), List::of);
    }

    private static byte[] megabytes(int count) {
        byte[] bytes = new byte[count << 20];
        new Random(1).nextBytes(bytes);
        return bytes;
    }
}
