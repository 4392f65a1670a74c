package dev.heddle.agent.limit;

import dev.heddle.agent.posix.FileScanner;
import dev.heddle.agent.posix.FileStatus;
import dev.heddle.agent.posix.InodeCount;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * A file system that holds containers' files.
 *
 * @param folder the agent's folder on it
 */
public record Disk(Path folder, long device, long sizeBytes) {
    /** What the fastest disks take in a few tenths of a second. */
    private static final long MAX_RESERVE_BYTES = 1L << 30;

    /** Empty if the folder is missing, or this system cannot measure files. */
    public static Optional<Disk> of(Path folder) {
        try (FileScanner scanner = new FileScanner()) {
            FileStatus status = scanner.statusOfTarget(folder);
            return Optional.ofNullable(status)
                    .map(found ->
                            new Disk(folder, found.device(), folder.toFile().getTotalSpace()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    public long freeBytes() {
        return folder.toFile().getUsableSpace();
    }

    /** The JDK reports an error as a disk of no size, with nothing free. */
    boolean hasFailed() {
        return sizeBytes > 0 && folder.toFile().getTotalSpace() == 0;
    }

    InodeCount inodes() {
        return InodeCount.of(folder);
    }

    /** With less than this free, the disk is nearly full. */
    public long reserveBytes() {
        return Math.min(MAX_RESERVE_BYTES, sizeBytes / 8);
    }
}
