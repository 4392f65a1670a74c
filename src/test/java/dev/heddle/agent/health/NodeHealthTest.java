package dev.heddle.agent.health;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.api.Health;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NodeHealthTest {
    private static final Path DATA = Path.of("/data");
    private static final Path LOGS = Path.of("/logs");
    private static final long MIB = 1L << 20;
    private static final long GIB = 1L << 30;
    private static final Duration LONG = Duration.ofMinutes(1);

    private final LocalDirs dirs = new LocalDirs(
            IntStream.range(0, 5).mapToObj(i -> Path.of("/disk" + i)).toList());
    private final FakeDisks disks = new FakeDisks();
    private NodeHealth health = open(LONG);

    @AfterEach
    void close() {
        health.close();
    }

    @Test
    void aLaptopWithATerabyteThatIs92PercentFullIsHealthy() {
        assertThat(withSpace(920 * GIB, 80 * GIB)).isEqualTo(Health.HEALTHY);
    }

    @Test
    void aDiskOverItsPercentageMustFallAPointBelowItAndIsReportedOnceEachWay() {
        AtomicInteger changes = new AtomicInteger();
        health.onChange(changes::incrementAndGet);

        assertThat(withSpace(989 * GIB, 11 * GIB).healthy()).isTrue();
        assertThat(withSpace(991 * GIB, 9 * GIB).report()).contains("/data is full", "99%", "98%");
        assertThat(withSpace(985 * GIB, 15 * GIB).healthy()).isFalse();
        assertThat(withSpace(979 * GIB, 21 * GIB)).isEqualTo(Health.HEALTHY);
        assertThat(changes).hasValue(2);
    }

    @Test
    void aSmallDiskIsFullByItsFreeBytes() {
        assertThat(withSpace(GIB, 256 * MIB).healthy()).isTrue();
        assertThat(withSpace(GIB, 255 * MIB).report()).contains("below 256 MiB", "320 MiB");
        assertThat(withSpace(GIB, 319 * MIB).healthy()).isFalse();
        assertThat(withSpace(GIB, 320 * MIB).healthy()).isTrue();
    }

    @Test
    void aFullDiskOfLogsMakesTheNodeUnhealthy() {
        disks.space.put(LOGS, new DiskSpace(GIB, MIB));

        assertThat(check().healthy()).isFalse();
        assertThat(health.current().report()).contains("/logs is full");
    }

    @Test
    void aFileSystemThatTellsNoSizeIsNotFull() {
        assertThat(withSpace(0, 0)).isEqualTo(Health.HEALTHY);
    }

    @Test
    void badLocalDirsAreLeftOutUntilTooFewRemain() {
        disks.readOnly.addAll(dirs.all().subList(0, 3));
        assertThat(check().healthy()).isTrue();
        assertThat(health.current().report()).contains("/disk0 cannot be written: Read-only file system");
        assertThat(dirs.good()).isEqualTo(dirs.all().subList(3, 5));

        disks.readOnly.add(dirs.all().get(3));
        assertThat(check().healthy()).isFalse();

        disks.readOnly.clear();
        assertThat(check()).isEqualTo(Health.HEALTHY);
        assertThat(dirs.good()).isEqualTo(dirs.all());
    }

    @Test
    void aHungDiskIsBadUntilItAnswersAndHoldsUpNoOtherCheck() {
        health.close();
        health = open(Duration.ofMillis(50));
        disks.dataAnswers = new CompletableFuture<>();
        disks.readOnly.add(dirs.all().get(0));

        await().atMost(LONG).untilAsserted(() -> {
            var unused = health.checkDisks();
            assertThat(health.current().report()).contains("/data has not answered for 50ms", "/disk0 cannot");
        });
        assertThat(health.current().healthy()).isFalse();
        disks.dataAnswers.complete(null);
        await().atMost(LONG).until(() -> check().healthy());
    }

    @Test
    void aRealCheckWritesAndLeavesNothing(@TempDir Path folder) throws IOException {
        Path dir = folder.resolve("disk");
        HealthOptions options = new HealthOptions(new DiskLimits(100, 0), 25, LONG, LONG, null, LONG, LONG, List.of());
        health.close();
        health = new NodeHealth(options, List.of(dir), new LocalDirs(List.of(dir)));

        assertThat(check().report()).contains("no such file or folder");

        // Not even root can write below a plain file, though its file system can be measured.
        Files.createFile(dir);
        assertThat(check().report()).contains("cannot be written");
        assertThat(health.disks().get(0).space().sizeBytes()).isPositive();

        Files.delete(dir);
        Files.createDirectory(dir);
        assertThat(check()).isEqualTo(Health.HEALTHY);
        assertThat(dir).isEmptyDirectory();
    }

    private NodeHealth open(Duration timeout) {
        HealthOptions usual = HealthOptions.DEFAULT;
        return new NodeHealth(
                new HealthOptions(
                        usual.limits(), usual.minGoodDirsPercent(), LONG, timeout, null, LONG, LONG, List.of()),
                List.of(DATA, LOGS),
                dirs,
                disks);
    }

    private Health withSpace(long used, long free) {
        disks.space.put(DATA, new DiskSpace(used, free));
        return check();
    }

    private Health check() {
        health.checkDisks().join();
        return health.current();
    }

    private static final class FakeDisks implements DiskProbe {
        final Map<Path, DiskSpace> space = new ConcurrentHashMap<>();
        final Set<Path> readOnly = ConcurrentHashMap.newKeySet();
        volatile CompletableFuture<Void> dataAnswers = CompletableFuture.completedFuture(null);

        @Override
        public DiskSpace measure(Path dir) {
            if (dir.equals(DATA)) {
                dataAnswers.join();
            }
            return space.getOrDefault(dir, new DiskSpace(GIB, GIB));
        }

        @Override
        public void write(Path dir) throws IOException {
            if (readOnly.contains(dir)) {
                throw new IOException("Read-only file system");
            }
        }
    }
}
