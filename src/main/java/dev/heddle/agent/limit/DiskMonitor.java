package dev.heddle.agent.limit;

import dev.heddle.agent.limit.DiskTracker.Moment;
import dev.heddle.agent.posix.InodeCount;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.agent.thread.TimerThread;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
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
 * Its own thread touches no disk, so that one which hangs does not suspend the limits on the others.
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

    /** How long the other disks wait for one's free space, or the other writers for one's open files. */
    private static final long PATIENCE_MS = 250;

    /** A walk that takes longer goes on, but no longer keeps another from starting. */
    private static final long WALK_PATIENCE_MS = 2000;

    /** What a writer may have written before it is watched. */
    public enum Past {
        NONE,
        /** It has run under an earlier agent. Whose the older files of the shared folders are is not known. */
        ADOPTED,
        /** The same, but nobody else has ever used the shared folders. */
        ADOPTED_ALONE
    }

    /** A container or a fetcher. At most one of its callbacks is called, once. */
    public interface Writer {
        Collection<Long> pids(ProcessSnapshot snapshot);

        void overLimit(long usedBytes);

        void fillsDisk(Disk disk, long grownBytes, long freeBytes);

        void usesUpInodes(Disk disk, InodeCount left);
    }

    /** @param lastLeftMs when a writer last stopped sharing the folder, by the wall clock */
    private record Sharers(int count, long lastLeftMs) {}

    private record Room(long freeBytes, InodeCount inodes) {}

    private final List<Gauge> gauges;
    private final Set<Long> devices;
    private final long intervalMs;
    private final Supplier<ProcessSnapshot> processes;
    private final Set<Watch> watches = ConcurrentHashMap.newKeySet();
    private final Map<Path, Sharers> sharers = new ConcurrentHashMap<>();
    private final TimerThread thread = new TimerThread("disk-monitor");
    private final ExecutorService walkers = ThreadPools.pool("disk-walk", WALKERS);

    /** At most one for each disk, and two for each writer. */
    private final ExecutorService readers = ThreadPools.unbounded("disk-read");

    private final AtomicBoolean pollDue = new AtomicBoolean();
    private volatile List<Disk> silent = List.of();
    private volatile Moment latest = new Moment(nowMs(), 0, Long.MAX_VALUE, 0, Long.MAX_VALUE, false);
    private volatile long pauseMs = SHORTEST_PAUSE_MS;
    private long routineAtMs = nowMs();

    /** Without {@code disks} it measures nothing. */
    public DiskMonitor(List<Disk> disks, Duration interval, Supplier<ProcessSnapshot> processes) {
        this.gauges = disks.stream().map(Gauge::new).toList();
        this.devices = disks.stream().map(Disk::device).collect(Collectors.toSet());
        this.intervalMs = interval.toMillis();
        this.processes = processes;
    }

    /** Makes no system call. */
    public Watch watch(Writer writer, WrittenFolders folders, long limitMb, Past past) {
        Watch watch = new Watch(writer, folders, Math.min(limitMb, Long.MAX_VALUE >> 21) << 20, past);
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
        readers.shutdownNow();
    }

    private void schedulePoll() {
        if (!watches.isEmpty() && !gauges.isEmpty() && pollDue.compareAndSet(false, true)) {
            thread.after(pauseMs, () -> {
                try {
                    poll();
                } finally {
                    pollDue.set(false);
                    schedulePoll();
                }
            });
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
            } catch (RuntimeException e) {
                LOG.warn("Cannot measure the files of {}", watch.writer, e);
            }
        }
        judge();
        long leastFree = answering().stream()
                .mapToLong(gauge -> gauge.room.freeBytes())
                .min()
                .orElse(Long.MAX_VALUE);
        long safeMs = Math.min(leastFree / BYTES_PER_MS, LONGEST_PAUSE_MS);
        safeMs = Math.min(safeMs, now.freeInodes() / INODES_PER_MS);
        pauseMs = Math.max(Math.max(SHORTEST_PAUSE_MS, Math.min(safeMs, intervalMs)), nowMs() - now.nowMs());
    }

    private Moment readDisks() {
        long consumed = latest.consumedBytes();
        long scarceBytes = Long.MAX_VALUE;
        long consumedInodes = latest.consumedInodes();
        long freeInodes = Long.MAX_VALUE;
        boolean inodesScarce = false;
        for (Gauge gauge : gauges) {
            Room before = gauge.room;
            if (gauge.read()) {
                long free = gauge.room.freeBytes();
                consumed += Math.max(0, before.freeBytes() - free);
                scarceBytes = free < gauge.disk.reserveBytes() ? Math.min(scarceBytes, free) : scarceBytes;
                InodeCount now = gauge.room.inodes();
                consumedInodes += before.inodes().total() == 0
                        ? 0
                        : Math.max(0, before.inodes().free() - now.free());
                freeInodes = Math.min(freeInodes, now.free());
                inodesScarce |= now.areScarce();
            }
        }
        silent = gauges.stream()
                .filter(gauge -> !gauge.answers)
                .map(gauge -> gauge.disk)
                .toList();
        latest = new Moment(nowMs(), consumed, scarceBytes, consumedInodes, freeInodes, inodesScarce);
        return latest;
    }

    private List<Gauge> answering() {
        return gauges.stream().filter(gauge -> gauge.answers).toList();
    }

    /** Waits only so long for work that touches a disk. The work itself goes on. */
    private Future<?> attempt(long patienceMs, Runnable work) {
        Future<?> task = readers.submit(work);
        try {
            task.get(patienceMs, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
            // It records its own result, if it ever ends.
        } catch (ExecutionException e) {
            LOG.warn("Cannot measure a disk", e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return task;
    }

    private void judge() {
        for (Watch watch : watches) {
            if (!watch.reported && watch.tracker.peakBytes() > watch.limitBytes) {
                watch.reported = true;
                watch.writer.overLimit(watch.tracker.peakBytes());
            }
        }
        for (Gauge gauge : answering()) {
            Disk disk = gauge.disk;
            long free = gauge.room.freeBytes();
            InodeCount left = gauge.room.inodes();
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

    /** What is free on one disk. Only the monitor's thread uses it. */
    private final class Gauge {
        final Disk disk;
        Room room;
        boolean answers = true;
        private final AtomicReference<@Nullable Room> answer = new AtomicReference<>();
        private Future<?> asked = CompletableFuture.completedFuture(null);

        Gauge(Disk disk) {
            this.disk = disk;
            this.room = new Room(disk.freeBytes(), disk.inodes());
        }

        /** False if the disk hangs or has failed. */
        boolean read() {
            if (asked.isDone()) {
                asked = attempt(PATIENCE_MS, () -> {
                    long free = disk.freeBytes();
                    answer.set(free == 0 && disk.hasFailed() ? null : new Room(free, disk.inodes()));
                });
            }
            Room fresh = answer.getAndSet(null);
            answers = fresh != null;
            room = fresh == null ? room : fresh;
            return answers;
        }
    }

    /** The measuring of one writer. */
    public final class Watch {
        private final Writer writer;
        private final @Nullable Path shared;
        private final long limitBytes;
        private final DiskMeter meter;
        private final DiskTracker tracker;
        private boolean reported;
        private Future<?> scan = CompletableFuture.completedFuture(null);

        private Watch(Writer writer, WrittenFolders folders, long limitBytes, Past past) {
            this.writer = writer;
            this.shared = folders.shared().isEmpty() ? null : folders.shared().get(0);
            this.limitBytes = limitBytes;
            long startedMs = switch (past) {
                case NONE -> System.currentTimeMillis() - HEAD_START_MS;
                case ADOPTED -> System.currentTimeMillis();
                case ADOPTED_ALONE -> 0;
            };
            this.meter = new DiskMeter(folders, startedMs, devices, () -> silent);
            this.tracker = new DiskTracker(limitBytes, intervalMs, past != Past.NONE, latest.calmAt(nowMs()));
        }

        public long peakBytes() {
            return tracker.peakBytes();
        }

        /** Call it once, when the writer has ended. With {@code lastWalk} it may block for a moment. */
        public void end(boolean lastWalk) {
            watches.remove(this);
            if (lastWalk && tracker.walksWithin(LAST_WALK_MS)) {
                var unused = attempt(WALK_PATIENCE_MS, () -> walk(List.of(), latest.calmAt(nowMs())));
            }
            if (shared != null) {
                sharers.computeIfPresent(
                        shared, (same, old) -> new Sharers(old.count() - 1, System.currentTimeMillis()));
            }
        }

        private void measure(Moment now, ProcessSnapshot snapshot) {
            long beganMs = nowMs();
            if (scan.isDone() && tracker.scanIsDue(now)) {
                Collection<Long> pids = writer.pids(snapshot);
                scan = attempt(PATIENCE_MS, () -> scan(pids, now, beganMs));
            }
            if (tracker.beginWalk(now, Math.max(1, sharing().count()))) {
                Collection<Long> pids = writer.pids(snapshot);
                walkers.execute(() -> {
                    var unused = attempt(WALK_PATIENCE_MS, () -> {
                        walk(pids, now);
                        if (now.nearlyFull() || now.inodesScarce() || tracker.peakBytes() > limitBytes) {
                            thread.execute(DiskMonitor.this::judge);
                        }
                    });
                });
            }
        }

        private void scan(Collection<Long> pids, Moment began, long beganMs) {
            try {
                tracker.scanned(meter.openFiles(pids), began, nowMs() - beganMs);
            } catch (IOException e) {
                LOG.warn("Cannot measure the files of {}", writer, e);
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
