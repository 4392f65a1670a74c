package dev.heddle.agent.exec;

import dev.heddle.agent.cgroup.Cgroup;
import dev.heddle.agent.cgroup.Cgroup.OomKill;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.image.ImageProcesses;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.process.ProcessExit;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.process.ProcessTable.Row;
import dev.heddle.agent.process.ProcessTree;
import dev.heddle.agent.process.UsageSample;
import dev.heddle.agent.wrapper.ReusableWrapper;
import dev.heddle.agent.wrapper.Wrapper;
import dev.heddle.api.Resources;
import dev.heddle.api.Signal;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A container's tree of processes: its wrapper and the wrapper's descendants. Of the public methods, only
 * {@link #resize}, {@link #measure} and {@link #pids} block. {@link ProcessWatcher} signals and cleans up, in
 * {@link #check}.
 */
public final class ContainerProcess {
    private static final Logger LOG = LoggerFactory.getLogger(ContainerProcess.class);
    private static final int KILLED = 128 + 9;

    /** A process that is stuck in the kernel, or is another user's by now, must not hold its container for ever. */
    private static final long GIVE_UP_AFTER_KILL_MS = 30_000;

    /** After these, whole process groups are killed, which costs the wrapper too. */
    private static final int ROUNDS_ONE_BY_ONE = 3;

    private final ProcessWatcher watcher;
    private final ProcessTree tree;
    private final Wrapper wrapper;
    private final ContainerDirs dirs;
    private final Predicate<Cgroup> recycle;
    private final boolean hardCpu;
    private final CompletableFuture<ProcessExit> exit = new CompletableFuture<>();
    private final Set<Long> signalled = new HashSet<>();
    private final Queue<Runnable> dueSignals = new ConcurrentLinkedQueue<>();
    private volatile @Nullable Duration grace;
    private volatile boolean killRequested;
    private volatile boolean resized;
    private volatile @Nullable UsageSample last;
    private boolean running = true;
    private boolean terminated;
    private boolean inImage;
    private int killRounds;
    private long killAtMs = Long.MAX_VALUE;

    /** {@code recycle} takes the cgroup of a container that ended by itself, and is false while the group is busy. */
    ContainerProcess(
            ProcessWatcher watcher,
            ProcessTree tree,
            Wrapper wrapper,
            ContainerDirs dirs,
            Predicate<Cgroup> recycle,
            boolean hardCpu) {
        this.watcher = watcher;
        this.tree = tree;
        this.wrapper = wrapper;
        this.dirs = dirs;
        this.recycle = recycle;
        this.hardCpu = hardCpu;
    }

    /** Completes, never exceptionally, when the main process has ended and nothing of its tree is left. */
    public CompletableFuture<ProcessExit> exit() {
        return exit;
    }

    /** The files through which another process joins its cgroup, if it has one. */
    public List<Path> joinFiles() {
        return tree.cgroup().map(Cgroup::joinFiles).orElse(List.of());
    }

    /** SIGTERM to the whole tree, and SIGKILL to what is left of it after {@code grace}. */
    public void stop(Duration grace) {
        this.grace = grace;
        watcher.watch(this);
    }

    /** SIGKILL to the whole tree, even in the middle of a stop's grace. */
    public void kill() {
        killRequested = true;
        // A fork bomb without a cgroup may have left no process id for the watcher's thread.
        if (tree.cgroup().isEmpty() && !exit.isDone()) {
            tree.killGroupsOf(tree.liveWrapper().stream().toList());
        }
        watcher.watch(this);
    }

    /** Changes the limits that the kernel enforces, if it enforces any. */
    public void resize(Resources size) throws IOException {
        // In this order, release either sees the flag or has begun first, so a changed group is never recycled.
        resized = true;
        if (last != null) {
            throw new IOException("it has ended");
        }
        Cgroup group = tree.cgroup().orElse(null);
        if (group != null) {
            group.resize(size, hardCpu);
        }
    }

    /** What the tree uses now; empty once it has ended. */
    public Optional<UsageSample> measure(ProcessSnapshot snapshot) {
        return last == null ? Optional.of(tree.measure(snapshot)) : Optional.empty();
    }

    /** Empty once it has ended. */
    public Collection<Long> pids(ProcessSnapshot snapshot) {
        return last == null ? tree.pids(snapshot) : List.of();
    }

    /** After the exit: the total CPU time, and as memory the kernel's approximate peak, if it has one. */
    public UsageSample lastReading() {
        return Objects.requireNonNullElse(last, UsageSample.NOTHING);
    }

    /** Signals the command's processes that handle the signal. With {@code force}, if there are none, it signals all. */
    public void signal(Signal signal, boolean force) {
        if (signal == Signal.KILL) {
            kill();
        } else {
            dueSignals.add(() -> send(signal, force));
            watcher.watch(this);
        }
    }

    /** A shell that waits for the program, or a pipe's other end, would die of a signal that is meant for the program. */
    private void send(Signal signal, boolean force) {
        inImage = ImageProcesses.hasImage(dirs);
        long own = tree.liveWrapper().map(Row::pid).orElse(ProcessTable.UNKNOWN);
        List<Row> command = withoutRuntime(tree.members(new ProcessSnapshot(watcher.table()))).stream()
                .filter(process -> process.pid() != own)
                .toList();
        int number = Libc.numberOf(signal);
        List<Row> handlers = command.stream()
                .filter(process -> watcher.table().handles(process.pid(), number))
                .toList();
        for (Row process : handlers.isEmpty() && force ? command : handlers) {
            watcher.table().refresh(process).ifPresent(live -> Libc.signal(live.pid(), number));
        }
    }

    void noteWhetherRunning() {
        running = running && wrapper.isBusy();
    }

    /** Sends the signals that are due, and completes the exit. Returns whether to check again soon. */
    boolean check(long nowMs, ProcessSnapshot snapshot) {
        if (exit.isDone()) {
            return false;
        }
        while (running && !dueSignals.isEmpty()) {
            dueSignals.remove().run();
        }
        if (killRequested) {
            terminated = true;
            killAtMs = Math.min(killAtMs, nowMs);
        }
        Duration asked = grace;
        if (asked != null && !terminated) {
            terminate(nowMs, asked);
        }
        if (running && nowMs < killAtMs) {
            return !wrapper.announcesEnd() || terminated;
        }
        // After a stop, the rest of the tree keeps its grace even though the main process has gone.
        if (!running && !terminated) {
            killAtMs = Math.min(killAtMs, nowMs);
        }
        boolean cgroupEmpty = !running
                && !terminated
                && tree.cgroup().filter(group -> group.pids().isEmpty()).isPresent();
        List<Row> left = cgroupEmpty ? List.of() : running ? tree.members(snapshot) : tree.leftovers(snapshot);
        if (left.isEmpty() && !running) {
            if (!wrapper.flush()) {
                return true;
            }
            if (release()) {
                return finish(terminated);
            }
        }
        if (nowMs >= killAtMs) {
            tree.cgroup().ifPresent(Cgroup::kill);
            if (!left.isEmpty() && ++killRounds > ROUNDS_ONE_BY_ONE) {
                retireWrapper();
                tree.killGroupsOf(left);
            }
            left.forEach(process -> watcher.table().signal(process, true));
        } else {
            terminateOrphans(withoutRuntime(left));
        }
        if (nowMs - killAtMs > GIVE_UP_AFTER_KILL_MS) {
            LOG.warn(
                    "Giving up on the processes of {} that survived SIGKILL: {}",
                    dirs.work().getFileName(),
                    left);
            wrapper.flush();
            return finish(true);
        }
        return true;
    }

    /** In this order, the command either sees the stop file and never starts, or is listed and gets the signal. */
    private void terminate(long nowMs, Duration asked) {
        terminated = true;
        killAtMs = Math.min(killAtMs, nowMs + Math.min(asked.toMillis(), Long.MAX_VALUE / 2));
        tree.liveWrapper().ifPresent(this::terminateOnce);
        wrapper.noteStop();
        List<Row> members = tree.members(new ProcessSnapshot(watcher.table()));
        inImage = ImageProcesses.hasImage(dirs);
        List<Row> command = withoutRuntime(members);
        command.forEach(this::terminateOnce);
        if (inImage && command.isEmpty()) {
            // A runtime that is still starting has nothing to save, and Podman would answer SIGTERM with exit code 0.
            killAtMs = Math.min(killAtMs, nowMs);
        }
    }

    /** A runtime would pass SIGTERM on a second time, or take the image away from a command that still has its grace. */
    private List<Row> withoutRuntime(List<Row> processes) {
        return inImage
                ? processes.stream()
                        .filter(process -> ImageProcesses.isInsideImage(process.pid()))
                        .toList()
                : processes;
    }

    /** Signals orphans, which may have been forked too late for the first SIGTERM. A live parent stops its own. */
    private void terminateOrphans(List<Row> left) {
        Set<Long> pids = left.stream().map(Row::pid).collect(Collectors.toSet());
        left.stream().filter(process -> !pids.contains(process.parent())).forEach(this::terminateOnce);
    }

    private void terminateOnce(Row process) {
        if (signalled.add(process.pid())) {
            watcher.table().signal(process, false);
        }
    }

    /** Saves the final usage, then removes the cgroup. False if it is still busy, as it can be for a moment. */
    private boolean release() {
        Cgroup group = tree.cgroup().orElse(null);
        if (group == null) {
            last = new UsageSample(0, wrapper.cpuMs(), false, OomKill.NONE, 0);
            return true;
        }
        if (last != null) {
            return group.remove();
        }
        long cpuMs = wrapper.cpuMs();
        Cgroup.Remains remains = group.remains();
        last = new UsageSample(
                remains.roughPeakBytes(),
                group.cpuMs().orElse(cpuMs),
                true,
                saveOomKill(remains.oomKill()),
                group.peakProcesses());
        return (remains.asGoodAsNew() && !terminated && !resized) ? recycle.test(group) : group.remove();
    }

    /** Saves an OOM kill, since the cgroup is removed next. Returns {@code seen}, or what an earlier agent saved. */
    private OomKill saveOomKill(OomKill seen) {
        try {
            if (seen != OomKill.NONE) {
                dirs.writeControlFile("oom", seen.name().getBytes(StandardCharsets.UTF_8));
            } else if (!wrapper.announcesEnd()) {
                return SafeFiles.readLine(dirs.control().resolve("oom"))
                        .map(name -> name.equals(OomKill.AT_ITS_LIMIT.name())
                                ? OomKill.AT_ITS_LIMIT
                                : OomKill.BELOW_ITS_LIMIT)
                        .orElse(seen);
            }
        } catch (IOException e) {
            // The file is needed only if the agent crashes in the next moments.
        }
        return seen;
    }

    private void retireWrapper() {
        if (wrapper instanceof ReusableWrapper shell) {
            shell.doNotReuse();
        }
    }

    private boolean finish(boolean signalled) {
        // Without a cgroup a process can escape, and what it prints must not reach the next container's log.
        if (tree.cgroup().isEmpty() && wrapper instanceof ReusableWrapper shell && !shell.hasEndedItsOutput()) {
            shell.doNotReuse();
        }
        ProcessExit end = wrapper.finish(signalled);
        exit.complete(end.code() == null && terminated ? new ProcessExit(KILLED, false, end.lostOutput()) : end);
        return false;
    }
}
