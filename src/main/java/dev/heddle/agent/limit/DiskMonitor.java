package dev.heddle.agent.limit;

import dev.heddle.agent.limit.DiskTracker.Moment;
import dev.heddle.agent.posix.InodeCount;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.agent.thread.TimerThread;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the containers and fetchers that pass their limit of disk, or are using up a disk's space or inodes. It reads
 * what is free several times a second, which is cheap, and measures files when a {@link DiskTracker} calls for it.
 */
public final class DiskMonitor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DiskMonitor.class);
    private static final int WALKERS = 4;
    private static final long SHORTEST_PAUSE_MS = 5;
    private static final long LONGEST_PAUSE_MS = 100;

    /** Several times what the fastest disk takes. */
    private static final long BYTES_PER_MS = 16L << 20;

    /** Likewise. */
    private static final long INODES_PER_MS = 2000;

    /** A container's end waits for a last walk only if it is this quick. */
    private static final long LAST_WALK_MS = 100;

    /** A process can create files a moment before it is watched. */
    private static final long HEAD_START_MS = 1000;

    /** A container or a fetcher. At most one of its callbacks is called, once. */
    public interface Writer {
        Collection<Long> pids(ProcessSnapshot snapshot);

        void overLimit(long usedBytes);

        void fillsDisk(Disk disk, long grownBytes, long freeBytes);

        void usesUpInodes(Disk disk, InodeCount left);
    }

    /** @param lastLeftMs when a writer last stopped sharing the folder, by the wall clock */
    private record Sharers(int count, long lastLeftMs) {}

    private final List<Disk> disks;
    private final Set<Long> devices;
    private final long intervalMs;
    private final Supplier<ProcessSnapshot> processes;
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final Map<Path, Sharers> sharers = new ConcurrentHashMap<>();
    private final TimerThread thread = new TimerThread("disk-monitor");
    private final ExecutorService walkers = ThreadPools.pool("disk-walk", WALKERS);
    private final AtomicBoolean pollDue = new AtomicBoolean();
    private final long[] freeBytes;
    private final InodeCount[] inodes;
    private volatile Moment latest = new Moment(nowMs(), 0, Long.MAX_VALUE, 0, Long.MAX_VALUE, false);
    private volatile long pauseMs = SHORTEST_PAUSE_MS;
    private long routineAtMs = nowMs();

    /** Without {@code disks} it measures nothing. */
    public DiskMonitor(List<Disk> disks, Duration interval, Supplier<ProcessSnapshot> processes) {
        this.disks = disks;
        this.devices = disks.stream().map(Disk::device).collect(Collectors.toSet());
        this.intervalMs = interval.toMillis();
        this.processes = processes;
        this.freeBytes = disks.stream().mapToLong(Disk::freeBytes).toArray();
        this.inodes = disks.stream().map(Disk::inodes).toArray(InodeCount[]::new);
    }

    /**
     * Makes no system call.
     *
     * @param own its files and folders
     * @param shared the folders that others write to as well; the first stands for them all
     * @param adopted whether it has run under an earlier agent
     */
    public Watch watch(Writer writer, List<Path> own, List<Path> shared, long limitMb, boolean adopted) {
        Watch watch = new Watch(writer, own, shared, Math.min(limitMb, Long.MAX_VALUE >> 21) << 20, adopted);
        if (watch.shared != null) {
            sharers.merge(
                    watch.shared, new Sharers(1, 0), (old, one) -> new Sharers(old.count() + 1, old.lastLeftMs()));
        }
        watches.add(watch);
        schedulePoll();
        return watch;
    }

    /** The shared folder is about to be removed. */
    public void forget(Path shared) {
        sharers.remove(shared);
    }

    @Override
    public void close() {
        thread.close();
        walkers.shutdownNow();
    }

    private void schedulePoll() {
        if (!watches.isEmpty() && !disks.isEmpty() && pollDue.compareAndSet(false, true)) {
            thread.after(pauseMs, this::poll);
        }
    }

    private void poll() {
        Moment now = readDisks();
        boolean routine = now.nowMs() - routineAtMs >= intervalMs;
        routineAtMs = routine ? now.nowMs() : routineAtMs;
        ProcessSnapshot snapshot = processes.get();
        for (Watch watch : watches) {
            try {
                if (!watch.reported && (routine || watch.tracker.isSuspect(now))) {
                    watch.measure(now, snapshot);
                }
            } catch (IOException | RuntimeException e) {
                LOG.warn("Cannot measure the files of {}", watch.writer, e);
            }
        }
        judge();
        long safeMs = Math.min(Arrays.stream(freeBytes).min().orElse(0) / BYTES_PER_MS, LONGEST_PAUSE_MS);
        safeMs = Math.min(safeMs, now.freeInodes() / INODES_PER_MS);
        pauseMs = Math.max(Math.max(SHORTEST_PAUSE_MS, Math.min(safeMs, intervalMs)), nowMs() - now.nowMs());
        pollDue.set(false);
        schedulePoll();
    }

    private Moment readDisks() {
        long consumed = latest.consumedBytes();
        long scarceBytes = Long.MAX_VALUE;
        long consumedInodes = latest.consumedInodes();
        long freeInodes = Long.MAX_VALUE;
        for (int i = 0; i < freeBytes.length; i++) {
            long free = disks.get(i).freeBytes();
            consumed += Math.max(0, freeBytes[i] - free);
            freeBytes[i] = free;
            scarceBytes = free < disks.get(i).reserveBytes() ? Math.min(scarceBytes, free) : scarceBytes;
            InodeCount now = disks.get(i).inodes();
            consumedInodes += inodes[i].total() == 0 ? 0 : Math.max(0, inodes[i].free() - now.free());
            inodes[i] = now;
            freeInodes = Math.min(freeInodes, now.free());
        }
        latest = new Moment(
                nowMs(),
                consumed,
                scarceBytes,
                consumedInodes,
                freeInodes,
                Arrays.stream(inodes).anyMatch(InodeCount::areScarce));
        return latest;
    }

    private void judge() {
        for (Watch watch : watches) {
            if (!watch.reported && watch.tracker.peakBytes() > watch.limitBytes) {
                watch.reported = true;
                watch.writer.overLimit(watch.tracker.peakBytes());
            }
        }
        for (int i = 0; i < freeBytes.length; i++) {
            Disk disk = disks.get(i);
            long free = freeBytes[i];
            InodeCount left = inodes[i];
            if (free < disk.reserveBytes()) {
                stopWhoFills(
                        Math.max(free, disk.reserveBytes() / 32),
                        tracker -> tracker.growthOn(disk),
                        (writer, grown) -> writer.fillsDisk(disk, grown, free));
            }
            if (left.areScarce()) {
                stopWhoFills(
                        Math.max(left.free(), left.reserve() / 32),
                        tracker -> tracker.inodeGrowthOn(disk, latest),
                        (writer, grown) -> writer.usesUpInodes(disk, left));
            }
        }
    }

    /** Only a writer that has lately taken more than is left is to blame. One that is merely large runs on. */
    private void stopWhoFills(long left, ToLongFunction<DiskTracker> growth, ObjLongConsumer<Writer> stop) {
        Watch worst = watches.stream()
                .filter(watch -> !watch.reported)
                .max(Comparator.comparingLong(watch -> growth.applyAsLong(watch.tracker)))
                .orElse(null);
        long grown = worst == null ? 0 : growth.applyAsLong(worst.tracker);
        if (worst != null && grown > left) {
            worst.reported = true;
            stop.accept(worst.writer, grown);
            watches.forEach(watch -> watch.tracker.forgiveGrowth());
        }
    }

    private static long nowMs() {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
    }

    /** The measuring of one writer. */
    public final class Watch {
        private final Writer writer;
        private final @Nullable Path shared;
        private final long limitBytes;
        private final DiskMeter meter;
        private final DiskTracker tracker;
        private boolean reported;

        private Watch(Writer writer, List<Path> own, List<Path> shared, long limitBytes, boolean adopted) {
            this.writer = writer;
            this.shared = shared.isEmpty() ? null : shared.get(0);
            this.limitBytes = limitBytes;
            this.meter =
                    new DiskMeter(own, shared, System.currentTimeMillis() - (adopted ? 0 : HEAD_START_MS), devices);
            this.tracker = new DiskTracker(limitBytes, intervalMs, adopted, latest.calmAt(nowMs()));
        }

        public long peakBytes() {
            return tracker.peakBytes();
        }

        /** Call it once, when the writer has ended. With {@code lastWalk} it may block for a moment. */
        public void end(boolean lastWalk) {
            watches.remove(this);
            if (lastWalk && tracker.walksWithin(LAST_WALK_MS)) {
                walk(List.of(), latest.calmAt(nowMs()));
            }
            if (shared != null) {
                sharers.computeIfPresent(
                        shared, (same, old) -> new Sharers(old.count() - 1, System.currentTimeMillis()));
            }
        }

        private void measure(Moment now, ProcessSnapshot snapshot) throws IOException {
            long beganMs = nowMs();
            if (tracker.scanIsDue(now)) {
                tracker.scanned(meter.openFiles(writer.pids(snapshot)), now, nowMs() - beganMs);
            }
            if (tracker.beginWalk(now, Math.max(1, sharing().count()))) {
                Collection<Long> pids = writer.pids(snapshot);
                walkers.execute(() -> {
                    walk(pids, now);
                    if (now.nearlyFull() || now.inodesScarce() || tracker.peakBytes() > limitBytes) {
                        thread.execute(DiskMonitor.this::judge);
                    }
                });
            }
        }

        private void walk(Collection<Long> pids, Moment began) {
            long beganMs = nowMs();
            Sharers others = sharing();
            DiskMeter.Usage usage = DiskMeter.Usage.NOTHING;
            try {
                usage = meter.walk(pids, others.count() > 1 ? Long.MAX_VALUE : others.lastLeftMs() + 1);
            } catch (IOException | RuntimeException e) {
                LOG.warn("Cannot measure the files of {}", writer, e);
            }
            // A container that has come or gone meanwhile may have written what the walk took for this one's.
            if (!sharing().equals(others) && others.count() == 1) {
                usage = new DiskMeter.Usage(0, usage.byDevice(), usage.inodesByDevice());
            }
            tracker.walked(usage, began, nowMs() - beganMs);
        }

        private Sharers sharing() {
            Sharers alone = new Sharers(1, 0);
            return shared == null ? alone : sharers.getOrDefault(shared, alone);
        }
    }
}
