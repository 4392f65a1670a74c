package dev.heddle.agent.monitor;

import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.image.ImageProcesses;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.limit.Disk;
import dev.heddle.agent.limit.DiskMonitor;
import dev.heddle.agent.limit.Limit;
import dev.heddle.agent.limit.NodeLimits;
import dev.heddle.agent.limit.WrittenFolders;
import dev.heddle.agent.posix.InodeCount;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.UsageSample;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.ExitReason;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures one container, and kills it if it passes a limit. Its peaks are saved to survive a restart. */
final class MonitoredContainer implements DiskMonitor.Writer, PodMemoryGuard.Tenant {
    private static final Logger LOG = LoggerFactory.getLogger(MonitoredContainer.class);
    private static final String FILE = "usage";
    private static final int KILLED = 128 + 9;

    private final ContainerProcess process;
    private final ContainerDirs dirs;
    private final InstantSource clock;
    private final UsageTracker tracker;
    private final DiskMonitor.Watch disk;
    private final long watchedSinceNanos = System.nanoTime();
    private UsageTracker.Saved onDisk;

    MonitoredContainer(
            ContainerInfo info,
            ContainerProcess process,
            ContainerDirs dirs,
            List<Path> shared,
            DiskMonitor.Past past,
            NodeLimits limits,
            DiskMonitor disks,
            InstantSource clock) {
        this.process = process;
        this.dirs = dirs;
        this.clock = clock;
        boolean adopted = past != DiskMonitor.Past.NONE;
        this.onDisk = adopted ? load(dirs.control().resolve(FILE)) : UsageTracker.Saved.NOTHING;
        Limit diskLimit = limits.disk(info.limits());
        this.tracker = new UsageTracker(
                info.resources().memoryMb(),
                diskLimit,
                limits.processes(info.limits()),
                onDisk,
                adopted,
                clock.millis());
        // An image is kept for later containers, so the one that happens to pull it is not charged for it.
        WrittenFolders folders =
                new WrittenFolders(List.of(dirs.work(), dirs.logs()), shared, List.of(ImageProcesses.scratchOf(dirs)));
        synchronized (this) {
            this.disk = disks.watch(this, folders, diskLimit.value(), past);
        }
    }

    /** Empty once the container has ended. */
    synchronized Optional<ContainerUsage> measure(ProcessSnapshot snapshot) {
        Optional<UsageSample> reading = process.measure(snapshot);
        if (reading.isEmpty()) {
            return Optional.empty();
        }
        tracker.add(reading.get(), clock.millis());
        enforce();
        return Optional.of(tracker.usage());
    }

    synchronized Optional<CompletableFuture<?>> exitIfKilled() {
        return tracker.verdict().map(verdict -> process.exit());
    }

    synchronized void limitMemory(long limitMb) {
        tracker.limitMemory(limitMb);
    }

    @Override
    public Collection<Long> pids(ProcessSnapshot snapshot) {
        return process.pids(snapshot);
    }

    @Override
    public void overLimit(long usedBytes) {
        killFor(() -> tracker.overDiskLimit(usedBytes));
    }

    @Override
    public void fillsDisk(Disk full, long grownBytes, long freeBytes) {
        killFor(() -> tracker.fillsDisk(full.folder(), grownBytes, freeBytes));
    }

    @Override
    public void usesUpInodes(Disk full, InodeCount left) {
        killFor(() -> tracker.usesUpInodes(full.folder(), left));
    }

    @Override
    public synchronized long measureMemory(ProcessSnapshot snapshot) {
        return process.measure(snapshot).map(UsageSample::memoryBytes).orElse(0L);
    }

    @Override
    public CompletableFuture<?> evict(String why) {
        killFor(() -> tracker.decide(ExitReason.OUT_OF_MEMORY, why));
        return process.exit();
    }

    long watchedSinceNanos() {
        return watchedSinceNanos;
    }

    @Override
    public String toString() {
        return String.valueOf(dirs.work().getFileName());
    }

    /** Adds the final usage. A limit that it passed overrides the exit code, even 0, but not the server's stop reason. */
    synchronized ContainerStatus finalStatus(ContainerStatus status) {
        disk.end(true);
        tracker.addDisk(disk.peakBytes());
        tracker.end(process.lastReading(), clock.millis());
        Integer code = status.exitCode();
        ExitReason reason = status.exitReason();
        String diagnostics = status.diagnostics();
        if (tracker.verdict().isPresent() && (reason == ExitReason.EXITED || reason == ExitReason.NODE_LOST)) {
            code = KILLED;
            reason = tracker.reason();
            diagnostics = tracker.verdict().get();
        }
        return new ContainerStatus(status.containerId(), status.state(), code, reason, diagnostics, tracker.usage());
    }

    /** A container that has ended keeps its own exit reason. */
    private synchronized void killFor(Runnable verdict) {
        if (!process.exit().isDone()) {
            verdict.run();
            enforce();
        }
    }

    private void enforce() {
        tracker.addDisk(disk.peakBytes());
        save();
        if (tracker.verdict().isPresent()) {
            process.kill();
        }
    }

    /** A change of CPU time alone is not saved, since most of it can be read from the processes again. */
    private void save() {
        UsageTracker.Saved now = tracker.saved();
        if (now.peakMemoryMb() > onDisk.peakMemoryMb()
                || now.peakVcores() > onDisk.peakVcores()
                || now.peakDiskMb() > onDisk.peakDiskMb()
                || now.peakProcesses() > onDisk.peakProcesses()
                || !Objects.equals(now.verdict(), onDisk.verdict())) {
            onDisk = now;
            try {
                dirs.writeControlFile(FILE, Json.write(now));
            } catch (IOException e) {
                LOG.debug("Cannot save a container's peak usage: {}", SafeFiles.describe(e));
            }
        }
    }

    private static UsageTracker.Saved load(Path file) {
        try {
            return SafeFiles.readLine(file)
                    .map(text -> Json.read(text.getBytes(StandardCharsets.UTF_8), UsageTracker.Saved.class))
                    .orElse(UsageTracker.Saved.NOTHING);
        } catch (IOException | ProblemException e) {
            return UsageTracker.Saved.NOTHING;
        }
    }
}
