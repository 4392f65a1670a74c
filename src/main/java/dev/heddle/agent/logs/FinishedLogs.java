package dev.heddle.agent.logs;

import dev.heddle.agent.container.ContainerService;
import dev.heddle.agent.deletion.DeletionService;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.LogBatch;
import dev.heddle.client.NodeClient;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Offers finished containers' logs to the {@link LogHandler}, and removes those that it has handled. The log folders on
 * disk are the queue, so a restart loses nothing, and a server outage costs no memory.
 */
public final class FinishedLogs implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FinishedLogs.class);
    private static final long MIN_PAUSE_MS = 1000;
    private static final long MAX_PAUSE_MS = 60_000;
    private static final long MAX_RETRY_MS = 16_000;

    private final AgentDataDir dataDir;
    private final LocalLogs logs;
    private final LogHandler handler;
    private final ContainerService containers;
    private final DeletionService deletion;
    private final Path root;
    private final Path trash;
    private final TimerThread thread = new TimerThread("finished-logs");
    private long retryMs;

    public FinishedLogs(
            AgentDataDir dataDir,
            LocalLogs logs,
            LogHandler handler,
            ContainerService containers,
            DeletionService deletion)
            throws IOException {
        this.dataDir = dataDir;
        this.logs = logs;
        this.handler = handler;
        this.containers = containers;
        this.deletion = deletion;
        this.root = dataDir.logs();
        this.trash = AgentDataDir.makePassable(root.resolve(".removed"));
        try (DirectoryStream<Path> left = Files.newDirectoryStream(trash)) {
            left.forEach(deletion::delete);
        }
        schedule(MIN_PAUSE_MS);
    }

    /** The handler that the options name. Throws {@link IllegalArgumentException} if there is none such. */
    public static LogHandler handler(LogHandler.Context context, NodeClient client) {
        String name = context.options().handler();
        try {
            return switch (name) {
                case LogOptions.COLLECT -> new LogUploader(context, client, InstantSource.system());
                case LogOptions.LOCAL -> new LocalLogHandler(context.options().retention());
                default ->
                    Class.forName(name)
                            .asSubclass(LogHandler.class)
                            .getConstructor(LogHandler.Context.class)
                            .newInstance(context);
            };
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException("the log handler " + name + " cannot start: " + e.getCause(), e);
        } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
            throw new IllegalArgumentException(
                    "--log-handler is " + name + "; give collect, local, or a class on the class path that implements"
                            + " LogHandler and has a public constructor that takes its Context (" + e + ")",
                    e);
        }
    }

    /** Offers the logs one last time, for a few seconds at most, since the node may never come back. */
    @Override
    public void close() {
        thread.execute(this::round);
        thread.close();
    }

    private void schedule(long pauseMs) {
        thread.after(pauseMs, () -> schedule(round()));
    }

    /** Offers all logs that are due, and returns the pause until the next round. */
    private long round() {
        try {
            offerAll();
            retryMs = 0;
            return Math.max(MIN_PAUSE_MS, Math.min(MAX_PAUSE_MS, handler.delay().toMillis() / 10));
        } catch (IOException | RuntimeException | LinkageError e) {
            if (retryMs == 0) {
                LOG.warn(
                        "Finished logs stay on this node until the log handler accepts them: {}",
                        SafeFiles.describe(e));
            }
            retryMs = Math.min(MAX_RETRY_MS, Math.max(MIN_PAUSE_MS, 2 * retryMs));
            return ThreadLocalRandom.current().nextLong(retryMs / 2, retryMs + 1);
        }
    }

    private void offerAll() throws IOException {
        List<ContainerId> due = new ArrayList<>();
        List<Path> emptyApps = new ArrayList<>();
        try (DirectoryStream<Path> apps = Files.newDirectoryStream(root, "application_*")) {
            for (Path app : apps) {
                if (Files.isDirectory(app) && !gather(app, due)) {
                    emptyApps.add(app);
                }
            }
        }
        offer(due);
        removeIfOver(emptyApps);
    }

    /** False if the application's folder is empty. */
    private boolean gather(Path app, List<ContainerId> due) throws IOException {
        Instant latest = Instant.now().minus(handler.delay());
        boolean any = false;
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(app)) {
            for (Path folder : folders) {
                any = true;
                ContainerId id =
                        ContainerDirs.ownerOf(folder.getFileName().toString()).orElse(null);
                if (id != null
                        && !containers.statuses().isLive(id)
                        && folder.equals(logs.folderOf(id))
                        && (handler.delay().isZero() || logs.endedBefore(id, latest))) {
                    due.add(id);
                }
                if (due.size() == LogBatch.MAX_CONTAINERS) {
                    offer(due);
                }
            }
        }
        return any;
    }

    /** Repeats the offer for as long as the handler takes some logs, and leaves the list empty. */
    private void offer(List<ContainerId> due) throws IOException {
        due.sort(null);
        while (!due.isEmpty()) {
            Collection<ContainerId> taken = new HashSet<>(handler.handle(List.copyOf(due)));
            due.stream().filter(taken::contains).forEach(this::remove);
            if (!due.removeAll(taken)) {
                due.clear();
            }
        }
    }

    /** The folder is renamed first, so that a reader sees all of a container's logs or none. */
    private void remove(ContainerId id) {
        ContainerDirs dirs = dataDir.dirsOf(id);
        try {
            deletion.deleteLogs(
                    id.app(),
                    dirs,
                    Files.move(dirs.logs(), trash.resolve(id.toString()), StandardCopyOption.ATOMIC_MOVE));
        } catch (IOException readOnlyOrFull) {
            deletion.delete(dirs.logs());
        }
        logs.gaps().set(id, Map.of());
    }

    /** While its application runs, a container may be about to make its folder in there. */
    private void removeIfOver(List<Path> emptyApps) {
        if (emptyApps.isEmpty()) {
            return;
        }
        List<String> running =
                containers.runningApps().stream().map(AppId::toString).toList();
        for (Path app : emptyApps) {
            if (!running.contains(Objects.toString(app.getFileName()))
                    && !app.toFile().delete()) {
                LOG.debug("{} is in use again", app);
            }
        }
    }
}
