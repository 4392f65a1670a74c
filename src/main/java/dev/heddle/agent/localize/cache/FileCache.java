package dev.heddle.agent.localize.cache;

import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.LocalDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.localize.fetch.FetchCancellation;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.api.UserShares;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's cache of fetched files. A file is fetched once, however many containers ask for it, and stays while any
 * container holds it. Unheld files are evicted, least recently used first, when the cache is over its size. Holders are
 * containers' ids. Thread-safe.
 */
public final class FileCache implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FileCache.class);

    private static final int FETCHERS = 16;
    private static final long FULL_BELOW_BYTES = 64 * 1024;

    private static final int MAX_IDLE = 10_000;

    /** The heap that a copy takes, however small it is on disk. */
    private static final int COPY_BYTES = 1024;

    /** The heap that each container's use of a copy takes. */
    private static final int HOLD_BYTES = 5;

    /** Each takes about 250 bytes. One that is forgotten only has its source asked again. */
    private static final int MAX_WANTS = 10_000;

    private static final double USER_SHARE = 3.0 / 4;

    /** Fetches into a new private folder. Returns empty if the source says that {@code cached} is current. */
    @FunctionalInterface
    public interface Loader {
        Optional<CacheEntry> load(Path folder, @Nullable CacheEntry cached, FetchCancellation cancellation)
                throws IOException;
    }

    /** Hits and misses count since the agent started. A request that joins a fetch under way is a hit. */
    public record Usage(long bytes, long hits, long misses) {}

    private static final class Slot {
        final String key;
        final FetchCancellation cancellation = new FetchCancellation();
        final CompletableFuture<Optional<CacheEntry>> ready = new CompletableFuture<>();

        @Nullable
        CacheEntry entry;

        /** How many times it appears in the lists of {@code held}. */
        int holds;

        /** Who is charged for it while it is held: the first to hold it. */
        String user = "";

        /** When it was last checked against its source, on the cache's {@code clock}; 0 if before a restart. */
        long checkedAt;

        Slot(String key) {
            this.key = key;
        }
    }

    /** {@code slots} is a list, since a set would take 40 bytes for each file. A slot may be in it twice. */
    private record Holder(String user, List<Slot> slots) {}

    private record Want(String app, String key) {}

    private final LocalDirs dirs;
    private final UserShares heap;
    private final ExecutorService fetchers = ThreadPools.pool("fetch", FETCHERS);
    private final CacheFolders folders;

    /** The copy that a new request gets. A damaged copy is removed from here at once, and deleted once unheld. */
    private final Map<String, Slot> current = new HashMap<>();

    private final Map<String, Slot> fetching = new HashMap<>();

    /** For sources that can change: when an application first wanted each. Least recently used first. */
    private final Map<Want, Long> firstWanted = new LinkedHashMap<>(16, 0.75f, true);

    /** The slots that nobody holds, least recently used first. */
    private final Set<Slot> idle = new LinkedHashSet<>();

    private final Map<String, Holder> held = new HashMap<>();

    /** Counts events, to tell which came first. */
    private long clock;

    private long maxBytes;
    private long bytes;
    private long hits;
    private long misses;

    /** Loads the entries on disk. Call {@link #keepOnly} once it is known which containers are alive. */
    public FileCache(LocalDirs dirs, long maxBytes, long heapBytes) {
        this.dirs = dirs;
        this.heap = new UserShares(heapBytes);
        this.maxBytes = maxBytes;
        this.folders = new CacheFolders(dirs);
        folders.recover().forEach(this::adopt);
    }

    /**
     * For a source that can change: the time since which it must have been asked, for a copy to serve this application.
     * That costs one request however many containers the application has.
     */
    public synchronized long firstWanted(String app, String key) {
        long since = firstWanted.computeIfAbsent(new Want(app, key), first -> ++clock);
        if (firstWanted.size() > MAX_WANTS) {
            firstWanted.remove(firstWanted.keySet().iterator().next());
        }
        return since;
    }

    /**
     * The future is shared, and must not be cancelled: {@link #release} is how a holder stops waiting. If it ends empty,
     * ask again. It fails at once if the user's containers hold their share of the heap.
     *
     * @param since 0 if any copy will do, or else from {@link #firstWanted}
     */
    public synchronized CompletableFuture<Optional<CacheEntry>> acquire(
            String key, long since, String user, String holder, Loader loader) {
        if (heap.room(user, USER_SHARE) < COPY_BYTES) {
            return CompletableFuture.failedFuture(new IOException("the containers on this node use too many files for"
                    + " its agent's memory; pack small files into an archive, or give the agent a larger heap"));
        }
        Slot copy = current.get(key);
        if (copy != null && copy.entry != null && dirs.usable().stream().noneMatch(copy.entry.folder()::startsWith)) {
            retire(copy);
            copy = null;
        }
        Slot slot = copy != null && copy.checkedAt >= since ? copy : fetching.get(key);
        if (slot == null) {
            slot = startFetch(key, copy == null ? null : copy.entry, loader);
        } else if (slot.checkedAt < since) {
            return slot.ready.handle((tooOld, failure) -> Optional.empty());
        } else {
            hits++;
        }
        hold(slot, user, holder);
        trim();
        return slot.ready;
    }

    /** Drops a damaged copy, so that the next request fetches it again. */
    public synchronized void discard(CacheEntry entry) {
        Slot slot = current.get(entry.manifest().key());
        if (slot != null && entry.equals(slot.entry)) {
            LOG.info("The cached copy in {} has been changed, and is fetched again", entry.folder());
            retire(slot);
        }
    }

    public synchronized void release(String holder) {
        Holder gone = Objects.requireNonNullElse(held.remove(holder), new Holder("", List.of()));
        heap.add(gone.user, -(long) HOLD_BYTES * gone.slots.size());
        for (Slot slot : gone.slots) {
            slot.holds--;
            if (slot.entry != null) {
                slot.entry.markReleased(holder);
            }
            if (slot.holds == 0) {
                heap.add(slot.user, -COPY_BYTES);
                makeIdle(slot);
            }
        }
        trim();
    }

    /** Drops the copies that only this application could use. */
    public synchronized void finish(String app) {
        firstWanted.keySet().removeIf(want -> want.app.equals(app));
        retireApps(app::equals);
    }

    /** Releases the holds of all containers and applications except those with these ids. */
    public synchronized void keepOnly(Set<String> ids) {
        List.copyOf(held.keySet()).stream().filter(id -> !ids.contains(id)).forEach(this::release);
        firstWanted.keySet().removeIf(want -> !ids.contains(want.app));
        retireApps(app -> !app.isEmpty() && !ids.contains(app));
        trim();
    }

    /** From now on, a copy is deleted as soon as nobody holds it. */
    public synchronized void keepNothing() {
        maxBytes = 0;
        trim();
    }

    public synchronized Usage usage() {
        return new Usage(bytes, hits, misses);
    }

    @Override
    public void close() {
        synchronized (this) {
            fetching.values().forEach(slot -> slot.cancellation.abort("the agent is stopping"));
        }
        // A read of an upload cannot be cut short. The next agent deletes what such a fetch leaves.
        fetchers.shutdown();
        folders.close();
    }

    private void adopt(CacheEntry entry) {
        Slot slot = new Slot(entry.manifest().key());
        slot.entry = entry;
        slot.ready.complete(Optional.of(entry));
        bytes += entry.manifest().contents().bytes();
        idle.add(slot);
        entry.holders().forEach(holder -> hold(slot, "", holder));
        Slot older = current.put(slot.key, slot);
        if (older != null) {
            retire(older);
        }
    }

    private void hold(Slot slot, String user, String holder) {
        idle.remove(slot);
        if (slot.holds++ == 0) {
            slot.user = user;
            heap.add(user, COPY_BYTES);
        }
        Holder holding = held.computeIfAbsent(holder, id -> new Holder(user, new ArrayList<>()));
        holding.slots.add(slot);
        heap.add(holding.user, HOLD_BYTES);
    }

    private void makeIdle(Slot slot) {
        if (slot.entry != null && slot.equals(current.get(slot.key))) {
            idle.add(slot);
        } else {
            slot.cancellation.abort("no container waits for it");
            retire(slot);
        }
    }

    private void retireApps(Predicate<String> over) {
        for (Slot slot : List.copyOf(current.values())) {
            if (slot.entry != null && over.test(slot.entry.manifest().app())) {
                retire(slot);
            }
        }
    }

    private void trim() {
        while (!idle.isEmpty() && (bytes > maxBytes || idle.size() > Math.min(MAX_IDLE, heap.free() / COPY_BYTES))) {
            retire(idle.iterator().next());
        }
    }

    private void retire(Slot slot) {
        current.remove(slot.key, slot);
        fetching.remove(slot.key, slot);
        CacheEntry entry = slot.entry;
        if (entry != null && slot.holds == 0) {
            idle.remove(slot);
            slot.entry = null;
            bytes -= entry.manifest().contents().bytes();
            folders.deleteLater(entry.folder());
        }
    }

    private Slot startFetch(String key, @Nullable CacheEntry cached, Loader loader) {
        Slot slot = new Slot(key);
        slot.checkedAt = ++clock;
        fetchers.execute(() -> fill(slot, cached, loader));
        fetching.put(key, slot);
        if (cached == null) {
            misses++;
        }
        return slot;
    }

    private synchronized void store(Slot slot, CacheEntry entry, boolean replaces) {
        slot.entry = entry;
        bytes += entry.manifest().contents().bytes();
        if (replaces) {
            misses++;
        }
        Slot older = fetching.remove(slot.key, slot) ? current.put(slot.key, slot) : null;
        if (older != null) {
            retire(older);
        }
        if (slot.holds == 0) {
            makeIdle(slot);
        }
        trim();
    }

    private synchronized void confirm(Slot check, @Nullable CacheEntry cached) {
        Slot copy = current.get(check.key);
        if (copy != null && Objects.equals(copy.entry, cached)) {
            copy.checkedAt = Math.max(copy.checkedAt, check.checkedAt);
        }
        retire(check);
    }

    /** Runs on a fetcher thread. The future is completed outside the lock. */
    private void fill(Slot slot, @Nullable CacheEntry cached, Loader loader) {
        try {
            Optional<CacheEntry> loaded = load(slot, cached, loader);
            loaded.ifPresentOrElse(entry -> store(slot, entry, cached != null), () -> confirm(slot, cached));
            slot.ready.complete(loaded);
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            synchronized (this) {
                retire(slot);
            }
            slot.ready.completeExceptionally(e);
        }
    }

    private Optional<CacheEntry> load(Slot slot, @Nullable CacheEntry cached, Loader loader) throws IOException {
        for (boolean first = true; ; first = false) {
            slot.cancellation.check();
            Path disk = folders.nextDisk();
            try {
                return loadInto(CacheFolders.createOn(disk), slot, cached, loader);
            } catch (IOException e) {
                if (!isFull(disk, e)) {
                    throw e;
                }
                if (!first || !(evictIdleFrom(disk) || dirs.usable().size() > 1)) {
                    throw new IOException("the disk of " + disk + " is full: " + SafeFiles.describe(e), e);
                }
            }
        }
    }

    private static Optional<CacheEntry> loadInto(Path folder, Slot slot, @Nullable CacheEntry cached, Loader loader)
            throws IOException {
        Optional<CacheEntry> entry = Optional.empty();
        try {
            entry = loader.load(folder, cached, slot.cancellation);
            return entry;
        } finally {
            slot.cancellation.finished();
            if (entry.isEmpty()) {
                TreeRemoval.removeOrWarn(folder);
            }
        }
    }

    public static boolean isFull(Path disk, IOException failure) {
        // The message is the C library's, and may be in another language.
        return SafeFiles.describe(failure).contains("No space left")
                || (Files.isDirectory(disk) && disk.toFile().getUsableSpace() < FULL_BELOW_BYTES);
    }

    /** Evicts the idle copies on the disk of {@code path}, and waits for their deletion. False if there were none. */
    public boolean makeRoomFor(Path path) {
        return dirs.all().stream().filter(path::startsWith).anyMatch(this::evictIdleFrom);
    }

    private boolean evictIdleFrom(Path disk) {
        boolean freed = false;
        synchronized (this) {
            for (Slot slot : List.copyOf(idle)) {
                if (slot.entry != null && slot.entry.folder().startsWith(disk)) {
                    freed = true;
                    retire(slot);
                }
            }
        }
        return folders.awaitDeletions() && freed;
    }
}
