package dev.heddle.agent.process;

import dev.heddle.agent.posix.FileScanner;
import dev.heddle.agent.posix.FileStatus;
import dev.heddle.agent.posix.KernelFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Measures the shared memory that one container holds whether or not it has mapped it: its memfds, the deleted files of
 * a tmpfs that it has open for writing, and the System V segments that its processes have created. Thread-safe.
 */
final class HeldMemory {
    private static final long NEGLIGIBLE_BYTES = 1 << 20;

    /** A container can take what another frees, which leaves the machine's total as it was. */
    private static final int MOST_SKIPPED = 10;

    private long lastBytes;
    private long machineBytesThen;
    private int skipped;

    /** For a container that had none, it looks again only once the machine's shared memory has changed, or now and then. */
    synchronized long bytes(Collection<Long> pids) {
        try {
            long machineBytes = machineBytes();
            if (lastBytes < NEGLIGIBLE_BYTES
                    && Math.abs(machineBytes - machineBytesThen) < NEGLIGIBLE_BYTES
                    && ++skipped < MOST_SKIPPED) {
                return 0;
            }
            skipped = 0;
            machineBytesThen = machineBytes;
            lastBytes = inFiles(pids) + inSegments(pids);
            return lastBytes;
        } catch (IOException e) {
            return 0;
        }
    }

    /** No other file is looked at, since one on a network file system could block. */
    private static long inFiles(Collection<Long> pids) throws IOException {
        Map<List<Long>, Long> sizes = new HashMap<>();
        Map<String, Boolean> inMemory = new HashMap<>();
        try (FileScanner scanner = new FileScanner()) {
            OpenDescriptors.visit(pids, (descriptor, target) -> {
                boolean memfd = target.toString().startsWith("/memfd:");
                if (OpenDescriptors.isDeleted(target) && (memfd || isOnTmpfs(descriptor, inMemory))) {
                    FileStatus link = scanner.status(descriptor);
                    FileStatus file = scanner.statusOfTarget(descriptor);
                    if (link != null && file != null && file.links() == 0 && (memfd || link.ownerMayWrite())) {
                        sizes.put(List.of(file.device(), file.inode()), file.bytes());
                    }
                }
            });
        }
        return sizes.values().stream().mapToLong(Long::longValue).sum();
    }

    /** It asks the process's own mounts, which in an image are not the agent's. {@code known} is by the mount's id. */
    private static boolean isOnTmpfs(Path descriptor, Map<String, Boolean> known) {
        Path process = Path.of("/proc").resolve(descriptor.getName(1));
        Path info = process.resolve("fdinfo").resolve(descriptor.getName(3));
        String mount = KernelFiles.field(KernelFiles.read(info), "mnt_id");
        return known.computeIfAbsent(
                mount,
                id -> KernelFiles.read(process.resolve("mountinfo"))
                        .lines()
                        .anyMatch(line -> line.startsWith(id + " ") && line.contains(" - tmpfs ")));
    }

    private static long inSegments(Collection<Long> pids) {
        return SharedSegment.all().stream()
                .filter(segment -> pids.contains(segment.creator()) && segment.creatorLives())
                .mapToLong(SharedSegment::bytes)
                .sum();
    }

    private static long machineBytes() throws IOException {
        String kilobytes = KernelFiles.field(KernelFiles.read(Path.of("/proc/meminfo")), "Shmem");
        if (kilobytes.isEmpty()) {
            throw new IOException("this system does not tell its shared memory");
        }
        return Long.parseLong(kilobytes.replace(" kB", "")) << 10;
    }
}
