package dev.heddle.agent.monitor;

import dev.heddle.agent.cgroup.PodCgroup;
import dev.heddle.agent.posix.Libc;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.process.ProcessTable.Row;
import dev.heddle.agent.process.SharedSegment;
import dev.heddle.agent.thread.TimerThread;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a pod from reaching its memory limit, at which the kernel would kill the agent and every container. A pod's
 * cgroup is read-only, so containers cannot have limits of their own, and measuring them is too slow to catch one that
 * allocates at full speed. Reading the pod's total is quick. Whenever the pod's free memory has halved, the guard pauses
 * all containers until they have been measured and those over their limits are dead.
 *
 * <p>Some memory shows in no measurement, such as closed files of a tmpfs or the buffers of sockets. If that is what
 * fills the pod, the guard lets the containers run one at a time, and kills the one under which it grows.
 */
public final class PodMemoryGuard implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(PodMemoryGuard.class);
    private static final long MIB = 1024 * 1024;

    /** About how fast all cores together can fill huge pages. */
    private static final long FASTEST_BYTES_PER_MS =
            8 * MIB * Runtime.getRuntime().availableProcessors();

    private static final long SHORTEST_INTERVAL_MS = 5;
    private static final long LONGEST_INTERVAL_MS = 250;
    private static final long LONGEST_PAUSE_NANOS = TimeUnit.MINUTES.toNanos(1);

    /** Each container runs alone for the first of these times, and for the next if that has shown nothing. */
    private static final List<Long> TURNS_MS = List.of(20L, 200L);

    /** Less growth than this in a turn may be an error of the kernel's counters. */
    private static final long TELLING_BYTES = 4 * MIB;

    /** A running container. */
    public interface Tenant {
        Collection<Long> pids(ProcessSnapshot snapshot);

        long measureMemory(ProcessSnapshot snapshot);

        /** Kills it as out of memory. The result is done when it has ended. */
        Future<?> evict(String why);
    }

    private final PodCgroup pod;
    private final ProcessTable table;
    private final Supplier<Future<?>> enforceLimits;
    private final Supplier<List<Tenant>> tenants;
    private final Supplier<List<SharedSegment>> segments;
    private final long agentSession;
    private final TimerThread thread = new TimerThread("pod-memory");

    private final Map<Long, Row> paused = new HashMap<>();
    private long pausedAtNanos;

    /** The most that has been free since the last pause. */
    private long mostFreeBytes;

    /**
     * @param enforceLimits is done once the containers that are over their limits have ended
     * @param tenants the newest first
     */
    public PodMemoryGuard(
            PodCgroup pod,
            ProcessTable table,
            Supplier<Future<?>> enforceLimits,
            Supplier<List<Tenant>> tenants,
            Supplier<List<SharedSegment>> segments) {
        this.tenants = tenants;
        this.segments = segments;
        this.pod = pod;
        this.table = table;
        this.enforceLimits = enforceLimits;
        agentSession = table.find(ProcessHandle.current().pid()).orElseThrow().session();
        mostFreeBytes = pod.freeBytes();
        LOG.info(
                "Containers share a limit of {} MiB with the agent, which keeps them below it", pod.limitBytes() / MIB);
        thread.execute(this::check);
    }

    @Override
    public void close() {
        thread.close();
    }

    private void check() {
        long freeBytes = pod.freeBytes();
        try {
            if (freeBytes < mostFreeBytes / 2) {
                mostFreeBytes = freeBytes;
                pausedAtNanos = System.nanoTime();
                enforceWhilePaused();
                LOG.warn(
                        "Paused the containers for {} ms to measure them, as only {} MiB were left of the shared limit",
                        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - pausedAtNanos),
                        freeBytes / MIB);
                mostFreeBytes = Math.max(freeBytes, pod.freeBytes());
            }
            mostFreeBytes = Math.max(mostFreeBytes, freeBytes);
        } finally {
            // At most a quarter of what is free can go before the next check.
            long intervalMs = Math.min(freeBytes / 4 / FASTEST_BYTES_PER_MS, LONGEST_INTERVAL_MS);
            thread.after(Math.max(intervalMs, SHORTEST_INTERVAL_MS), this::check);
        }
    }

    private void enforceWhilePaused() {
        try {
            pauseNew();
            await(enforceLimits.get());
            if (isFullOfUnmeasured()) {
                removeAbandonedSegments();
            }
            if (isFullOfUnmeasured()) {
                evictForUnmeasured();
            }
        } finally {
            resume(List.copyOf(paused.keySet()));
        }
    }

    /** Whether less than a quarter is free, and more than a quarter is neither the agent's nor a container's. */
    private boolean isFullOfUnmeasured() {
        long quarter = pod.limitBytes() / 4;
        long freeBytes = pod.freeBytes();
        if (freeBytes >= quarter) {
            return false;
        }
        ProcessSnapshot snapshot = new ProcessSnapshot(table);
        long measured = table.residentBytes(
                        table.find(ProcessHandle.current().pid()).stream().toList())
                + tenants.get().stream()
                        .mapToLong(tenant -> tenant.measureMemory(snapshot))
                        .sum();
        return pod.limitBytes() - freeBytes - measured > quarter;
    }

    /** A container that is killed leaves its segments behind, and no later kill would free them. */
    private void removeAbandonedSegments() {
        for (SharedSegment segment : segments.get()) {
            if (hasTime() && segment.bytes() > 0 && segment.isAbandoned() && segment.remove()) {
                LOG.warn(
                        "Removed the abandoned System V segment {} of uid {}, which took {} MiB",
                        segment.id(),
                        segment.uid(),
                        segment.bytes() / MIB);
            }
        }
    }

    private void evictForUnmeasured() {
        Tenant taker = findTaker();
        if (taker != null) {
            await(taker.evict(
                    "it was filling its node's pod with memory that is in none of its processes, such as files in"
                            + " a tmpfs or the buffers of pipes and sockets, and was killed when "
                            + pod.freeBytes() / MIB
                            + " MiB were left; use less of that"));
            removeAbandonedSegments();
            return;
        }
        for (Tenant newest : tenants.get()) {
            if (pod.freeBytes() < pod.limitBytes() / 16) {
                await(
                        newest.evict(
                                "its node's pod was about to run out of memory that no container was seen to take, such"
                                        + " as files left in a tmpfs, so the newest containers were killed; this one may not be the cause"));
            }
        }
    }

    private @Nullable Tenant findTaker() {
        for (long turnMs : TURNS_MS) {
            Tenant taker = null;
            long mostBytes = TELLING_BYTES;
            for (Tenant tenant : tenants.get()) {
                long takenBytes = hasTime() ? takenInTurn(tenant, turnMs) : 0;
                if (takenBytes > mostBytes) {
                    mostBytes = takenBytes;
                    taker = tenant;
                }
            }
            if (taker != null) {
                return taker;
            }
        }
        return null;
    }

    /** How much unmeasured memory the pod gains while only this container runs. It may take an eighth of what is free. */
    private long takenInTurn(Tenant tenant, long turnMs) {
        ProcessSnapshot snapshot = new ProcessSnapshot(table);
        long measuredBytes = tenant.measureMemory(snapshot);
        long freeBytes = pod.freeBytes();
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(turnMs);
        resume(tenant.pids(snapshot));
        while (System.nanoTime() < endNanos && pod.freeBytes() > freeBytes - freeBytes / 8) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        pauseNew();
        long grownBytes = tenant.measureMemory(new ProcessSnapshot(table)) - measuredBytes;
        return freeBytes - pod.freeBytes() - Math.max(0, grownBytes);
    }

    private void await(Future<?> step) {
        while (!step.isDone() && hasTime()) {
            pauseNew();
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(SHORTEST_INTERVAL_MS));
        }
    }

    private boolean hasTime() {
        return System.nanoTime() - pausedAtNanos < LONGEST_PAUSE_NANOS;
    }

    private void resume(Collection<Long> pids) {
        for (long pid : pids) {
            Row process = paused.remove(pid);
            if (process != null && table.refresh(process).isPresent()) {
                Libc.resume(pid);
            }
        }
    }

    /** The agent's session holds the agent, and the programs through which it measures. */
    private void pauseNew() {
        for (long pid : pod.pids()) {
            if (pid != 1 && !paused.containsKey(pid)) {
                table.find(pid).filter(row -> row.session() != agentSession).ifPresent(process -> {
                    Libc.pause(pid);
                    paused.put(pid, process);
                });
            }
        }
    }
}
