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
import java.util.function.Supplier;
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

    /** {@code own} is false for an exempt file, and for one of the shared folder that is older than the container. */
    record OpenFile(FileId id, long bytes, boolean own, boolean deleted) {}

    /**
     * The result of a walk.
     *
     * @param ownBytes what is certainly the container's
     * @param byDevice that, its exempt files, and all else that has appeared in the shared folder since it started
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

    private final WrittenFolders all;
    private final long startedMs;
    private final Set<Long> devices;
    private final Supplier<List<Disk>> silent;

    /** The files that it has been seen to write in the shared folder. */
    private final Set<FileId> written = ConcurrentHashMap.newKeySet();

    private volatile Usage latest = Usage.NOTHING;

    /**
     * @param startedMs by the wall clock, as files' times are
     * @param devices the disks on which a deleted file counts
     * @param silent the disks that do not answer at the moment, which are left alone
     */
    DiskMeter(WrittenFolders all, long startedMs, Set<Long> devices, Supplier<List<Disk>> silent) {
        this.all = all;
        this.startedMs = startedMs;
        this.devices = devices;
        this.silent = silent;
    }

    /** The files that these processes are writing, or have deleted and hold. It costs nothing for closed files. */
    Collection<OpenFile> openFiles(Collection<Long> pids) throws IOException {
        Map<FileId, OpenFile> found = new HashMap<>();
        List<Disk> skipped = silent.get();
        WrittenFolders folders = all.without(skipped);
        WrittenFolders real = new WrittenFolders(real(folders.own()), real(folders.shared()), real(folders.exempt()));
        try (FileScanner scanner = new FileScanner()) {
            OpenDescriptors.visit(pids, (descriptor, target) -> {
                boolean skip = skipped.stream().anyMatch(disk -> target.startsWith(disk.folder()));
                OpenFile file = skip ? null : describe(scanner, descriptor, target, real);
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
        List<Disk> skipped = silent.get();
        WrittenFolders folders = all.without(skipped);
        try (FileScanner scanner = new FileScanner()) {
            for (Path folder : folders.exempt()) {
                scanner.walk(folder, file -> sum.add(file, false));
            }
            for (Path folder : folders.own()) {
                scanner.walk(folder, file -> sum.add(file, true));
            }
            for (OpenFile file : openFiles(pids)) {
                if (file.deleted()) {
                    sum.add(file.id(), file.bytes(), 1, true);
                }
            }
            for (Path folder : folders.shared()) {
                scanner.walk(folder, file -> {
                    if (file.createdMs() >= startedMs) {
                        sum.add(file, file.createdMs() >= aloneSinceMs || written.contains(FileId.of(file)));
                    }
                });
            }
        }
        // Otherwise its files there would seem to be new once the disk answers again.
        for (Disk disk : skipped) {
            sum.byDevice.put(disk.device(), latest.on(disk));
            sum.inodesByDevice.put(disk.device(), (double) latest.inodesOn(disk));
        }
        Usage usage = new Usage(sum.ownBytes, sum.byDevice, sum.inodesByDevice);
        latest = usage;
        return usage;
    }

    /** Only files on the agent's disks are looked at, since one on a network file system could block. */
    private @Nullable OpenFile describe(FileScanner scanner, Path descriptor, Path target, WrittenFolders real)
            throws IOException {
        boolean inOwn = real.own().stream().anyMatch(target::startsWith);
        boolean inShared = real.shared().stream().anyMatch(target::startsWith);
        boolean known = inOwn || inShared || real.exempt().stream().anyMatch(target::startsWith);
        if (!known && !OpenDescriptors.isDeleted(target)) {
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
        if (!writes || !known) {
            return null;
        }
        if (inShared && isNew && written.size() < MAX_REMEMBERED) {
            written.add(id);
        }
        return new OpenFile(id, file.bytes() / file.links(), inOwn || (inShared && isNew), false);
    }

    private static List<Path> real(List<Path> folders) {
        return folders.stream().map(DiskMeter::real).toList();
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
