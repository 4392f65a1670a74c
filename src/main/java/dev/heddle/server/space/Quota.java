package dev.heddle.server.space;

import dev.heddle.api.ProblemException;
import dev.heddle.api.Sizes;
import dev.heddle.server.space.QuotaContents.Item;
import dev.heddle.server.space.QuotaUsage.Choice;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Keeps one kind of blob within its size limit and the disk's free space, and shares that space between users. Every
 * write first takes a {@link Claim}, which evicts old blobs if necessary, or is refused with 507. One user may hold
 * three quarters of the space that is not in use by others, so some is always left.
 *
 * <p>Inodes are shared in the same way: each file and folder counts as so many bytes that the limit is reached before
 * they run out.
 *
 * <p>The totals come from a scan of the blobs, plus the claims since. A write that fits needs no extra I/O.
 */
public final class Quota {
    private static final Logger LOG = LoggerFactory.getLogger(Quota.class);
    private static final double USERS_SHARE = 0.75;

    /** A scan is stale once its age is this many times its duration. */
    private static final int STALE_FACTOR = 10;

    /** A scan this quick is repeated before any write is refused. */
    private static final long QUICK_NANOS = Duration.ofMillis(200).toNanos();

    private final String setting;
    private final long limitBytes;
    private final long inodeBytes;
    private final DiskBudget disk;
    private final QuotaContents contents;

    /** Held while scanning or evicting. The fields below are guarded by {@code this}, which is never held for long. */
    private final Lock evicting = new ReentrantLock(true);

    private final Set<Claim> open = new HashSet<>();
    private QuotaUsage usage = new QuotaUsage();
    private @Nullable Scan running;
    private boolean scanned;
    private long scannedAtNanos;
    private long scanNanos;

    /** The claims that overlap a scan, and their keys. The scan skips those blobs, so that they count only once. */
    private record Scan(Set<Claim> claims, Set<String> keys) {}

    /** @param setting the name of the setting that gives the limit */
    public Quota(String setting, long limitBytes, DiskBudget disk, DiskBudget.Part part, QuotaContents contents) {
        this.setting = setting;
        this.limitBytes = limitBytes;
        this.inodeBytes = disk.inodeBytes(part, limitBytes);
        this.disk = disk;
        this.contents = contents;
    }

    public long limitBytes() {
        return limitBytes;
    }

    /** What a blob of this size counts as against the limit. */
    public long counted(long size) {
        return Math.max(Math.max(size, inodeBytes), Math.min(Inodes.USUAL_BYTES_EACH, limitBytes / 1024));
    }

    /** What a blob counts as that takes this many inodes, with its folders. */
    public long counted(long size, int inodes) {
        return Math.max(counted(size), inodes * inodeBytes);
    }

    /** What a file or folder counts as; 0 if the disk has no limit on them. */
    public long inodeBytes() {
        return inodeBytes;
    }

    /**
     * Reserves space for a blob. More is reserved as its content is {@linkplain Claim#meter read}.
     *
     * @param size as much of its size as is known
     * @param evictingShare the fraction of the quota up to which the owner may evict from owners who hold less
     */
    public Claim claim(String owner, String key, long size, double evictingShare) throws IOException {
        Claim claim = new Claim(owner, evictingShare);
        synchronized (this) {
            open.add(claim);
            claim.moveTo(key);
        }
        try {
            // The next scan gives back what was counted for folders that were there already.
            claim.growTo(counted(size, InodeCounter.atMost(key)));
            return claim;
        } catch (IOException | RuntimeException e) {
            claim.close();
            throw e;
        }
    }

    /** Refuses as {@link #claim} would, but reserves and evicts nothing. */
    public void check(String owner, long size, double evictingShare) throws IOException {
        evicting.lock();
        try {
            choose(new Claim(owner, evictingShare), counted(size));
        } finally {
            evicting.unlock();
        }
    }

    /** Gives back the space of a blob that its owner has replaced or deleted. */
    public synchronized void release(String owner, long size) {
        usage.add(owner, -counted(size));
    }

    /** Deletes what has expired, and what is over the limit. */
    public void sweep() throws IOException {
        evicting.lock();
        try {
            Choice choice;
            do {
                scan();
                synchronized (this) {
                    choice = usage.overLimit(usage.bytes() - limitBytes);
                }
            } while (evict(choice.items()) && choice.cutShort());
        } finally {
            evicting.unlock();
        }
    }

    /** Whether writes are refused because the disk is nearly full, and not because of any user's share. */
    public synchronized boolean isShortOfDisk() {
        return roomBytes() < limitBytes / 100;
    }

    /** The store may already have failed. The last scan's candidates are then used, which is safe. */
    void scanIfPossible() {
        evicting.lock();
        try {
            if (isStale()) {
                scan();
            }
        } catch (IOException | RuntimeException e) {
            LOG.debug("Cannot scan the blobs under {}: {}", setting, e.toString());
        } finally {
            evicting.unlock();
        }
    }

    synchronized long largestEvictable() {
        return usage.largestEvictable();
    }

    boolean evictForStore() throws IOException {
        evicting.lock();
        try {
            List<Item> items;
            synchronized (this) {
                items = usage.forStore(1).items();
            }
            evict(items);
            return !items.isEmpty();
        } finally {
            evicting.unlock();
        }
    }

    private void take(Claim claim, long bytes) throws IOException {
        if (tryTake(claim, bytes)) {
            return;
        }
        evicting.lock();
        try {
            while (!tryTake(claim, bytes)) {
                Choice choice = choose(claim, bytes);
                evict(choice.items());
                if (choice.cutShort()) {
                    scan();
                }
            }
        } finally {
            evicting.unlock();
        }
    }

    private synchronized boolean tryTake(Claim claim, long bytes) {
        long room = roomBytes();
        if (!scanned || usage.bytes() + bytes > room || ownExcess(claim.owner, bytes, room) > 0) {
            return false;
        }
        usage.add(claim.owner, bytes);
        claim.bytes += bytes;
        disk.reserve(bytes);
        return true;
    }

    /** Chooses what to evict for a write, or throws a 507. Nothing is evicted for a write that is refused anyway. */
    private Choice choose(Claim claim, long bytes) throws IOException {
        boolean fresh = isStale();
        if (fresh) {
            scan();
        }
        while (true) {
            synchronized (this) {
                long room = roomBytes();
                long ownExcess = ownExcess(claim.owner, bytes, room);
                long excess = usage.bytes() + bytes - room;
                Choice choice =
                        usage.forWrite(claim.owner, bytes, ownExcess, excess, (long) (room * claim.evictingShare));
                boolean mayFit = choice.cutShort()
                        && claim.bytes + bytes <= shareBytes(claim.owner, room)
                        && (!fresh || !choice.items().isEmpty());
                if (choice.enough() || mayFit) {
                    return choice;
                }
                if (fresh || scanNanos > QUICK_NANOS) {
                    throw refusal(claim, bytes, room);
                }
            }
            scan();
            fresh = true;
        }
    }

    private long roomBytes() {
        return Math.max(0, Math.min(limitBytes, usage.bytes() + disk.spareBytes()));
    }

    private long shareBytes(String owner, long room) {
        return Math.max(0, (long) (USERS_SHARE * (room - usage.neededByOthers(owner))));
    }

    private long ownExcess(String owner, long bytes, long room) {
        return usage.bytesOf(owner) + bytes - shareBytes(owner, room);
    }

    private ProblemException refusal(Claim claim, long bytes, long room) {
        String cause = room < limitBytes
                ? "its disk is so full that it has room for only " + text(room) + " in all"
                : "it keeps " + text(limitBytes) + " in all (" + setting + ")";
        String files = inodeBytes < 1024 ? "" : ". Each file and folder counts as at least " + text(inodeBytes);
        return ProblemException.noRoom("the server has no room for " + text(claim.bytes + bytes) + " more: " + cause
                + ", of which this user holds " + text(usage.bytesOf(claim.owner) - claim.bytes) + " and others "
                + text(usage.bytes() - usage.bytesOf(claim.owner))
                + files
                + ". What is new or in use cannot be deleted, and a user may hold three quarters of what others do not"
                + " need; try again later, or give the server more room");
    }

    private static String text(long bytes) {
        return bytes < 1 << 20 ? bytes + " bytes" : Sizes.formatMb(bytes >> 20);
    }

    /** Returns whether anything was deleted. */
    private boolean evict(List<Item> items) throws IOException {
        Set<Item> gone = new HashSet<>(contents.evict(items));
        synchronized (this) {
            items.forEach(item -> usage.drop(item, gone.contains(item)));
        }
        return !gone.isEmpty();
    }

    private synchronized boolean isStale() {
        return !scanned || System.nanoTime() - scannedAtNanos > STALE_FACTOR * scanNanos;
    }

    private void scan() throws IOException {
        long beganNanos = System.nanoTime();
        Scan scan = new Scan(new HashSet<>(), ConcurrentHashMap.newKeySet());
        synchronized (this) {
            running = scan;
            open.forEach(claim -> claim.moveTo(claim.key));
        }
        try {
            QuotaUsage found = new QuotaUsage();
            contents.scan(item -> {
                if (!scan.keys().contains(item.blob().key())) {
                    found.add(item);
                }
            });
            synchronized (this) {
                scan.claims().forEach(claim -> found.add(claim.owner, claim.bytes));
                usage = found;
                scanned = true;
                scannedAtNanos = System.nanoTime();
                scanNanos = scannedAtNanos - beganNanos;
            }
        } catch (DataAccessException e) {
            throw new IOException(e.toString(), ProblemException.unavailable("the store does not answer; try again"));
        } finally {
            synchronized (this) {
                running = null;
            }
        }
    }

    /** Space reserved for one blob. Closing releases it, unless {@link #keep} was called. For one thread. */
    public final class Claim implements AutoCloseable {
        private final String owner;
        private final double evictingShare;
        private String key = "";
        private long bytes;
        private long writtenBytes;
        private boolean kept;

        private Claim(String owner, double evictingShare) {
            this.owner = owner;
            this.evictingShare = evictingShare;
        }

        /** Wraps the content so that reading it reserves space, and throws a 507 if there is none. */
        public InputStream meter(InputStream content) {
            return new FilterInputStream(content) {
                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                    // A socket gives a few KiB at a time, and each write asks the disk for its free space.
                    int count = in.readNBytes(buffer, offset, length);
                    if (count == 0) {
                        return length == 0 ? 0 : -1;
                    }
                    write(count);
                    return count;
                }
            };
        }

        /** Called before the blob gets this key. */
        public void moveTo(String newKey) {
            synchronized (Quota.this) {
                key = newKey;
                if (running != null) {
                    running.claims().add(this);
                    running.keys().add(key);
                }
            }
        }

        public void keep() {
            kept = true;
        }

        @Override
        public void close() {
            synchronized (Quota.this) {
                if (open.remove(this)) {
                    disk.reserve(writtenBytes - bytes);
                    if (!kept) {
                        usage.add(owner, -bytes);
                        bytes = 0;
                    }
                }
            }
        }

        private void write(int count) throws IOException {
            growTo(writtenBytes + count);
            // Something else may have filled the disk since the space was reserved.
            if (disk.isNearlyFull()) {
                throw ProblemException.noRoom("the server's disk is full; try again when it has room");
            }
            writtenBytes += count;
            disk.reserve(-count);
        }

        private void growTo(long size) throws IOException {
            if (size > bytes) {
                take(this, size - bytes);
            }
        }
    }
}
