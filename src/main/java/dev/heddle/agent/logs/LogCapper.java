package dev.heddle.agent.logs;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.relay.OutputRelay;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.logview.LogView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Applies the {@link LogCap} to running containers several times a second, and once more at their end. */
public final class LogCapper implements ContainerHook, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogCapper.class);
    private static final long PAUSE_MS = 250;
    private static final long SWEEP_MS = 30_000;

    private final LogCap cap;
    private final LogCompactor compactor;
    private final LocalLogs logs;
    private final LogLeases leases;
    private final Set<ContainerId> running = ConcurrentHashMap.newKeySet();
    private final Set<ContainerId> warned = ConcurrentHashMap.newKeySet();
    private final TimerThread thread = new TimerThread("log-cap");

    public LogCapper(LocalLogs logs, LogLeases leases, OutputRelay relay, long maxBytes) {
        this.logs = logs;
        this.leases = leases;
        cap = new LogCap(logs, leases, maxBytes);
        compactor = new LogCompactor(logs, cap, relay);
        thread.execute(compactor::removeScratchFile);
        thread.repeat(SWEEP_MS, SWEEP_MS, () -> leases.sweep(running::contains));
        thread.repeat(PAUSE_MS, PAUSE_MS, this::round);
    }

    @Override
    public void afterStart(ContainerInfo container, ContainerProcess process) {
        watch(container.id());
    }

    /** Caps a container's logs from now on. */
    public void watch(ContainerId id) {
        running.add(id);
        if (leases.hasReaders(id.app())) {
            LogView.STANDARD.forEach(name -> leases.noteSize(id, name, logs.size(id, name)));
        }
    }

    /** Caps them one last time. The gaps are fixed when this returns, and their space is freed later. */
    public void finish(ContainerId id) {
        List<LogCap.Cut> cuts = mark(id, true);
        running.remove(id);
        if (!cuts.isEmpty() || leases.hasReaders(id.app())) {
            // A round that is under way still needs the leases.
            thread.execute(() -> {
                leases.forget(id);
                free(cuts);
            });
        }
        warned.remove(id);
    }

    /** Gaps are fixed before the end is reported, so that all later reads agree. */
    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        finish(container.id());
        try {
            // Setting a time opens the file, which would wait on a FIFO put in the folder's place.
            if (Files.isDirectory(dirs.logs(), LinkOption.NOFOLLOW_LINKS)) {
                Files.setLastModifiedTime(dirs.logs(), FileTime.from(Instant.now()));
            }
        } catch (IOException e) {
            LOG.debug("Cannot note the time of the end on {}: {}", dirs.logs(), SafeFiles.describe(e));
        }
        return status;
    }

    @Override
    public void close() {
        thread.close();
    }

    private void round() {
        running.forEach(id -> free(mark(id, false)));
        compactor.tidy(running::contains);
    }

    private List<LogCap.Cut> mark(ContainerId id, boolean ended) {
        try {
            return cap.mark(id, ended);
        } catch (IOException | RuntimeException e) {
            warn(id, e);
            return List.of();
        }
    }

    private void free(List<LogCap.Cut> cuts) {
        for (LogCap.Cut cut : cuts) {
            try {
                if (!cap.free(cut)) {
                    compactor.compact(cut);
                }
            } catch (IOException | RuntimeException e) {
                warn(cut.id(), e);
            }
        }
    }

    private void warn(ContainerId id, Exception failure) {
        if (running.contains(id) && warned.add(id)) {
            LOG.warn("Cannot cap the logs of {}: {}", id, SafeFiles.describe(failure));
        }
    }
}
