package dev.heddle.agent.limit;

import dev.heddle.agent.posix.FileScanner;
import dev.heddle.agent.posix.FileStatus;
import dev.heddle.agent.process.OpenDescriptors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Measures the blocks and inodes that a container's files take: those in its own folders, its part of the folders that it shares, and
 * deleted ones that it holds open. Thread-safe.
 */
final class DiskMeter {
    /** A file of this size is remembered during a walk, so that it counts once even if it is moved meanwhile. */
    private static final long LARGE_BYTES = 4L << 20;

    private static final int MAX_REMEMBERED = 20_000;

    record FileId(long device, long inode) {
        static FileId of(FileStatus file) {
            return new FileId(file.device(), file.inode());
        }
    }

    /** {@code own} is false for a file of the shared folder that is older than the container. */
    record OpenFile(FileId id, long bytes, boolean own, boolean deleted) {}

    /**
     * The result of a walk.
     *
     * @param ownBytes what is certainly the container's
     * @param byDevice that, and all else that has appeared in the shared folder since it started
     * @param inodesByDevice the number of those files
     */
    record Usage(long ownBytes, Map<Long, Long> byDevice, Map<Long, Double> inodesByDevice) {
        static final Usage NOTHING = new Usage(0, Map.of(), Map.of());

        long on(Disk disk) {
            return byDevice.getOrDefault(disk.device(), 0L);
        }

        long inodesOn(Disk disk) {
            return Math.round(inodesByDevice.getOrDefault(disk.device(), 0.0));
        }
    }

    private final List<Path> own;
    private final List<Path> shared;
    private final long startedMs;
    private final Set<Long> devices;

    /** The files that it has been seen to write in the shared folder. */
    private final Set<FileId> written = ConcurrentHashMap.newKeySet();

    /**
     * @param startedMs by the wall clock, as files' times are
     * @param devices the disks on which a deleted file counts
     */
    DiskMeter(List<Path> own, List<Path> shared, long startedMs, Set<Long> devices) {
        this.own = own;
        this.shared = shared;
        this.startedMs = startedMs;
        this.devices = devices;
    }

    /** The files that these processes are writing, or have deleted and hold. It costs nothing for closed files. */
    Collection<OpenFile> openFiles(Collection<Long> pids) throws IOException {
        Map<FileId, OpenFile> found = new HashMap<>();
        List<Path> realOwn = own.stream().map(DiskMeter::real).toList();
        List<Path> realShared = shared.stream().map(DiskMeter::real).toList();
        try (FileScanner scanner = new FileScanner()) {
            OpenDescriptors.visit(pids, (descriptor, target) -> {
                OpenFile file = describe(scanner, descriptor, target, realOwn, realShared);
                if (file != null) {
                    found.put(file.id(), file);
                }
            });
        }
        return found.values();
    }

    /**
     * Visits every file.
     *
     * @param aloneSinceMs since when nobody else has used the shared folder; what is newer there is the container's
     */
    Usage walk(Collection<Long> pids, long aloneSinceMs) throws IOException {
        Sum sum = new Sum();
        try (FileScanner scanner = new FileScanner()) {
            for (Path folder : own) {
                scanner.walk(folder, file -> sum.add(file, true));
            }
            for (OpenFile file : openFiles(pids)) {
                if (file.deleted()) {
                    sum.add(file.id(), file.bytes(), 1, true);
                }
            }
            for (Path folder : shared) {
                scanner.walk(folder, file -> {
                    if (file.createdMs() >= startedMs) {
                        sum.add(file, file.createdMs() >= aloneSinceMs || written.contains(FileId.of(file)));
                    }
                });
            }
        }
        return new Usage(sum.ownBytes, sum.byDevice, sum.inodesByDevice);
    }

    /** Only files on the agent's disks are looked at, since one on a network file system could block. */
    private @Nullable OpenFile describe(
            FileScanner scanner, Path descriptor, Path target, List<Path> realOwn, List<Path> realShared)
            throws IOException {
        boolean inOwn = realOwn.stream().anyMatch(target::startsWith);
        boolean inShared = realShared.stream().anyMatch(target::startsWith);
        if (!inOwn && !inShared && !OpenDescriptors.isDeleted(target)) {
            return null;
        }
        FileStatus link = scanner.status(descriptor);
        FileStatus file = scanner.statusOfTarget(descriptor);
        if (link == null || file == null || !file.isRegular()) {
            return null;
        }
        // The mode of the link in /proc tells how the file was opened.
        boolean writes = link.ownerMayWrite();
        boolean deleted = file.links() == 0;
        boolean isNew = file.createdMs() >= startedMs;
        FileId id = FileId.of(file);
        if (deleted) {
            boolean counts = inOwn || (writes && isNew && devices.contains(file.device()));
            return counts ? new OpenFile(id, file.bytes(), true, true) : null;
        }
        if (!writes || !(inOwn || inShared)) {
            return null;
        }
        if (inShared && isNew && written.size() < MAX_REMEMBERED) {
            written.add(id);
        }
        return new OpenFile(id, file.bytes() / file.links(), inOwn || isNew, false);
    }

    private static Path real(Path folder) {
        try {
            return folder.toRealPath();
        } catch (IOException e) {
            return folder;
        }
    }

    private static final class Sum {
        final Map<Long, Long> byDevice = new HashMap<>();
        final Map<Long, Double> inodesByDevice = new HashMap<>();
        private final Set<FileId> large = new HashSet<>();
        long ownBytes;

        void add(FileStatus file, boolean own) {
            add(FileId.of(file), file.bytes(), file.isFolder() ? 1 : Math.max(1, file.links()), own);
        }

        /** Each hard link counts its fraction of the file, which adds up to once and needs no memory. */
        void add(FileId id, long bytes, int links, boolean own) {
            if (links == 1 && bytes >= LARGE_BYTES && large.size() < MAX_REMEMBERED && !large.add(id)) {
                return;
            }
            byDevice.merge(id.device(), bytes / links, Long::sum);
            inodesByDevice.merge(id.device(), 1.0 / links, Double::sum);
            ownBytes += own ? bytes / links : 0;
        }
    }
}
