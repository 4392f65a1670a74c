package dev.heddle.server.retention;

import dev.heddle.api.AppId;
import dev.heddle.dispatch.DispatcherThread.Lane;
import dev.heddle.server.engine.ManagerEngine;
import dev.heddle.server.files.FileRetention;
import dev.heddle.server.logs.LogRetention;
import dev.heddle.server.space.DiskBudget;
import dev.heddle.store.retention.HistoryPurger;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.stereotype.Component;

/** Runs the periodic sweeps that delete old history, files and logs. They run only while this server leads. */
@Component
final class RetentionSweeper implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RetentionSweeper.class);

    /** After a full scan, a sweep pauses this many times as long as it ran. Sweeps that must keep up do not. */
    private static final int PAUSE_FACTOR = 20;

    private static final long MAX_PAUSE_MS = 3_600_000;
    private static final long STOP_SECONDS = 5;

    private interface Sweep {
        void run(int epoch) throws IOException, ExecutionException, InterruptedException;
    }

    private final ManagerEngine engine;
    private final DiskBudget disk;
    private final HistoryPurger purge;
    private final FileRetention files;
    private final LogRetention logs;
    private final HistorySettings settings;

    /** Enough threads that long scans of files and logs do not delay the other sweeps. */
    private final ScheduledExecutorService threads =
            Executors.newScheduledThreadPool(4, new CustomizableThreadFactory("heddle-sweep-"));

    RetentionSweeper(
            ManagerEngine engine,
            DiskBudget disk,
            HistoryPurger purge,
            FileRetention files,
            LogRetention logs,
            HistorySettings settings) {
        this.engine = engine;
        this.disk = disk;
        this.purge = purge;
        this.files = files;
        this.logs = logs;
        this.settings = settings;
        repeat("ended applications", this::sweepApps, 0, 0);
        repeat("the history of live applications", epoch -> purge.trimLive(epoch, settings.limits(disk)), 0, 0);
        repeat("the audit log", this::sweepAudit, PAUSE_FACTOR, 0);
        repeat("usage", this::sweepUsage, PAUSE_FACTOR, 0);
        repeat("nodes", epoch -> sweepNodes(), 0, 0);
        repeat("uploads and outputs", epoch -> files.quota().sweep(), PAUSE_FACTOR, 0);
        repeat("logs", epoch -> logs.quota().sweep(), PAUSE_FACTOR, 0);
        var unused = threads.scheduleWithFixedDelay(this::freeRoomForStore, 1, 1, TimeUnit.SECONDS);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        try {
            if (!threads.awaitTermination(STOP_SECONDS, TimeUnit.SECONDS)) {
                LOG.warn("Stopping although a sweep is still running");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void sweepApps(int epoch) throws IOException {
        purge.expire(epoch, settings.limits(disk), engine.now(), files::withUnneeded);
        for (List<AppId> apps = purge.expired(); !apps.isEmpty(); apps = purge.expired()) {
            // Blobs first: once the rows are deleted, nothing records that these applications had any.
            files.remove(apps);
            logs.remove(apps);
            purge.erase(epoch, apps);
        }
    }

    /** Runs even while the server is not serving, since a full disk may be the reason for that. */
    private void freeRoomForStore() {
        try {
            disk.freeForStore(List.of(files.quota(), logs.quota()));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot free room on the disk: {}", e.toString());
        }
    }

    private void sweepAudit(int epoch) {
        purge.trimAudit(
                epoch,
                engine.now().minus(settings.auditRetention()),
                settings.maxAuditEntries(),
                settings.maxAuditBytes(disk));
    }

    private void sweepUsage(int epoch) {
        purge.trimUsage(epoch, engine.now().minus(settings.usageRetention()));
        purge.trimUsageTags(epoch, settings.limits(disk).maxBytes());
    }

    private void sweepNodes() throws ExecutionException, InterruptedException {
        engine.call(
                        Lane.USER,
                        manager -> manager.nodeAdmin()
                                .forgetSilentSince(engine.nowMs()
                                        - settings.nodeRetention().toMillis()))
                .get();
    }

    private void repeat(String what, Sweep sweep, int pauseFactor, long workedMs) {
        long pauseMs = Math.max(settings.sweepInterval().toMillis(), Math.min(pauseFactor * workedMs, MAX_PAUSE_MS));
        try {
            var unused = threads.schedule(
                    () -> repeat(what, sweep, pauseFactor, timed(what, sweep)), pauseMs, TimeUnit.MILLISECONDS);
        } catch (RejectedExecutionException closed) {
            // The server is stopping.
        }
    }

    private long timed(String what, Sweep sweep) {
        long startMs = engine.nowMs();
        try {
            if (engine.serving()) {
                sweep.run(engine.read(Lane.USER, manager -> manager.views().cluster())
                        .get()
                        .epoch());
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
        } catch (IOException | ExecutionException | RuntimeException e) {
            if (!threads.isShutdown()) {
                LOG.warn("Cannot sweep {}; the next sweep tries again: {}", what, e.toString());
            }
        }
        return engine.nowMs() - startMs;
    }
}
