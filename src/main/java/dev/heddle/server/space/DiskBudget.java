package dev.heddle.server.space;

import dev.heddle.api.Sizes;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Divides the data directory's disk between the embedded store, files and logs, and keeps room on it for the store. */
public final class DiskBudget {
    private static final Logger LOG = LoggerFactory.getLogger(DiskBudget.class);
    private static final long GIB = 1L << 30;
    private static final long MAX_GROWTH_BYTES = GIB;
    private static final long MAX_LOW_BYTES = 128L << 20;

    /** Larger than any disk, yet small enough that sums do not overflow. */
    private static final long UNLIMITED = 1L << 55;

    /** A use of the disk. Its default limit is a percentage of the disk, up to a cap; with PostgreSQL it is the cap. */
    public enum Part {
        FILES(65, 100),
        LOGS(10, 100),
        LIVE_TASKS(10, 20),
        HISTORY(5, 10);

        private final int percent;
        private final long maxBytes;

        Part(int percent, int maxGib) {
            this.percent = percent;
            this.maxBytes = maxGib * GIB;
        }
    }

    private final long totalBytes;
    /** 0 if there is no limit. */
    private final long totalInodes;

    private final LongSupplier freeBytes;
    private final LongSupplier storeBytes;

    /** Space reserved by transfers that have not written it yet. */
    private final AtomicLong reservedBytes = new AtomicLong();

    public DiskBudget(long totalBytes, long totalInodes, LongSupplier freeBytes, LongSupplier storeBytes) {
        this.totalBytes = totalBytes;
        this.totalInodes = totalInodes;
        this.freeBytes = freeBytes;
        this.storeBytes = storeBytes;
    }

    public static DiskBudget of(Path dataDir, Path storeFile) {
        File folder = dataDir.toFile();
        return new DiskBudget(
                folder.getTotalSpace(), Inodes.of(folder), folder::getUsableSpace, storeFile.toFile()::length);
    }

    /** For PostgreSQL, whose disk the server cannot measure. */
    public static DiskBudget unlimited() {
        return new DiskBudget(UNLIMITED, 0, () -> UNLIMITED, () -> 0);
    }

    /** The size that a setting gives, or the default for this disk. */
    public long limit(Part part, @Nullable String setting) {
        return setting == null ? Math.min(totalBytes / 100 * part.percent, part.maxBytes) : Sizes.parseBytes(setting);
    }

    /**
     * What an inode must count as, so that a part within this limit stays within its percentage of the disk's inodes.
     * It is 0 if they are not limited.
     */
    long inodeBytes(Part part, long limitBytes) {
        return totalInodes == 0 ? 0 : (long) Math.ceil(limitBytes / (totalInodes / 100.0 * part.percent));
    }

    /** Whether the disk is so full that blobs must be evicted to keep the store working. */
    public boolean isNearlyFull() {
        return freeBytes.getAsLong() < Math.min(growthBytes() / 2, MAX_LOW_BYTES);
    }

    /**
     * Evicts from whoever holds the most under any of the quotas, until the disk is no longer nearly full or nothing
     * more may go.
     */
    public void freeForStore(List<Quota> quotas) throws IOException {
        if (!isNearlyFull()) {
            return;
        }
        quotas.forEach(Quota::scanIfPossible);
        int rounds = 0;
        while (isNearlyFull()) {
            Quota largest = quotas.stream()
                    .max(Comparator.comparingLong(Quota::largestEvictable))
                    .orElseThrow();
            if (!largest.evictForStore()) {
                break;
            }
            rounds++;
        }
        if (rounds > 0) {
            LOG.warn("The data directory's disk was nearly full, so {} uploads, outputs or logs were deleted", rounds);
        }
    }

    /** What blobs may still take. The rest lets the store grow, and be copied for a backup or a compaction. */
    long spareBytes() {
        return freeBytes.getAsLong() - reservedBytes.get() - storeBytes.getAsLong() - growthBytes();
    }

    void reserve(long bytes) {
        reservedBytes.addAndGet(bytes);
    }

    private long growthBytes() {
        return Math.min(totalBytes / 20, MAX_GROWTH_BYTES);
    }
}
