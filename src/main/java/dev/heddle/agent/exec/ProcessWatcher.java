package dev.heddle.agent.exec;

import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.process.ProcessTable;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.dispatch.SteadyClock;
import java.time.InstantSource;
import java.util.LinkedHashSet;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Polls the containers' processes that have ended, are being stopped, or were adopted and so cannot be waited for. Each
 * round reads the process table once for all of them.
 */
final class ProcessWatcher implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProcessWatcher.class);
    private static final long FIRST_PAUSE_MS = 2;
    private static final long LONGEST_PAUSE_MS = 100;

    private final ProcessTable table;
    private final InstantSource clock = SteadyClock.steadyClock();
    private final TimerThread thread = new TimerThread("processes");
    private final Queue<ContainerProcess> arrived = new ConcurrentLinkedQueue<>();
    private final Set<ContainerProcess> watched = new LinkedHashSet<>();
    private TimerThread.@Nullable Scheduled nextRound;

    ProcessWatcher(ProcessTable table) {
        this.table = table;
    }

    ProcessTable table() {
        return table;
    }

    /** Checks the process now, and keeps polling until its {@code check} returns false. Any thread may call. */
    void watch(ContainerProcess process) {
        arrived.add(process);
        thread.execute(() -> {
            if (!arrived.isEmpty()) {
                round(FIRST_PAUSE_MS);
            }
        });
    }

    @Override
    public void close() {
        thread.close();
    }

    private void round(long pauseMs) {
        for (ContainerProcess process = arrived.poll(); process != null; process = arrived.poll()) {
            watched.add(process);
        }
        // Liveness is noted before the table is read, so the table has any children that ended wrappers left.
        watched.forEach(ContainerProcess::noteWhetherRunning);
        ProcessSnapshot snapshot = new ProcessSnapshot(table);
        watched.removeIf(process -> !check(process, snapshot));
        if (nextRound != null) {
            nextRound.cancel();
        }
        if (!watched.isEmpty()) {
            long longerMs = Math.min(LONGEST_PAUSE_MS, 2 * pauseMs);
            nextRound = thread.after(pauseMs, () -> round(longerMs));
        }
    }

    private boolean check(ContainerProcess process, ProcessSnapshot snapshot) {
        try {
            return process.check(clock.millis(), snapshot);
        } catch (RuntimeException e) {
            LOG.warn("Cannot check a container's processes", e);
            return true;
        }
    }
}
