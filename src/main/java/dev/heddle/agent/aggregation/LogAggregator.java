package dev.heddle.agent.aggregation;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.container.ContainerService;
import dev.heddle.agent.deletion.TreeRemoval;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.disk.SafeFiles;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.logs.LocalLogs;
import dev.heddle.agent.logs.LogHandler;
import dev.heddle.agent.status.LatestCredentials;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Durations;
import dev.heddle.api.Launch;
import dev.heddle.api.LogAggregationState;
import dev.heddle.api.LogAggregationState.Status;
import dev.heddle.api.NodeReply;
import dev.heddle.api.YarnOptions;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Aggregates the logs of each application that has had a launch of the yarn dialect here: once it is over, and also while
 * it runs if it asks for that. A file for each such application has its state, so a restart loses nothing.
 */
public final class LogAggregator implements ContainerHook, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogAggregator.class);
    private static final int THREADS = 4;
    private static final Duration FIRST_RETRY = Duration.ofSeconds(2);
    private static final Duration LONGEST_RETRY = Duration.ofHours(1);

    /** An application's writes take turns by its lock. */
    private static final class Pending {
        final ReentrantLock writing = new ReentrantLock();
        final AtomicBoolean ended = new AtomicBoolean();
        final AtomicBoolean rollQueued = new AtomicBoolean();

        /** Ended containers whose logs have all been written while the application runs. */
        volatile Set<ContainerId> rolledOut = Set.of();
    }

    private final AggregatedFiles remote;
    private final LocalLogs logs;
    private final AggregationOptions options;
    private final LatestCredentials tokens;
    private final Path states;
    private final Path scratch;
    private final AggregationReports reports;
    private final Map<AppId, Pending> pending = new ConcurrentHashMap<>();
    private final ExecutorService writers = ThreadPools.pool("log-aggregation", THREADS);
    private final TimerThread timer = new TimerThread("log-aggregation-timer");

    public LogAggregator(
            AggregatedFiles remote,
            AgentDataDir dataDir,
            LocalLogs logs,
            AggregationOptions options,
            LatestCredentials tokens,
            Consumer<List<LogAggregationState>> server)
            throws IOException {
        this.remote = remote;
        this.logs = logs;
        this.options = options;
        this.tokens = tokens;
        this.states = Files.createDirectories(dataDir.stateFile("aggregation"));
        this.scratch = dataDir.stateFile("aggregation-scratch");
        this.reports = new AggregationReports(server);
        TreeRemoval.removeOrWarn(scratch);
        try (DirectoryStream<Path> files = Files.newDirectoryStream(states, "application_*[0-9]")) {
            files.forEach(file -> pending.put(AppId.parse(String.valueOf(file.getFileName())), new Pending()));
        }
        pending.keySet().forEach(app -> reports.report(app, Status.PENDING));
        tokens.onRenewal(renewed -> timer.execute(() -> keep(renewed)));
    }

    /** After recovery: starts to roll, and takes up the applications that ended so long ago that the node forgot them. */
    public void resume(ContainerService containers) {
        Set<AppId> live = new HashSet<>(containers.runningApps());
        containers.statuses().all().stream()
                .filter(status -> status.state() != ContainerStatus.State.COMPLETED)
                .forEach(status -> live.add(status.containerId().app()));
        pending.keySet().stream().filter(app -> !live.contains(app)).forEach(this::afterApp);
        Duration interval = options.rollInterval();
        if (interval != null) {
            timer.repeat(interval.toMillis(), interval.toMillis(), () -> rollAll(containers.statuses()::isLive));
        }
    }

    /** A handler that passes logs to {@code next} as ever, but lets them go only once they are aggregated too. */
    public LogHandler before(LogHandler next) {
        return new HoldingHandler(next, id -> {
            Pending app = pending.get(id.app());
            return app != null && !app.rolledOut.contains(id);
        });
    }

    public void repeatReports() {
        reports.repeat();
    }

    @Override
    public synchronized void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch)
            throws IOException {
        AppId app = container.id().app();
        if (launch.dialect() == Launch.Dialect.YARN && !pending.containsKey(app)) {
            YarnOptions yarn = Objects.requireNonNullElse(container.yarn(), YarnOptions.NONE);
            SafeFiles.replace(
                    fileOf(app),
                    Json.write(
                            new AppLogState(container.user(), launch.credentials(), tokens.of(app), yarn, Map.of())));
            pending.put(app, new Pending());
            reports.report(app, Status.PENDING);
        }
    }

    @Override
    public void afterApp(AppId app) {
        Pending state = pending.get(app);
        if (state != null && state.ended.compareAndSet(false, true)) {
            Instant endedAt = Instant.now();
            timer.execute(() -> writers.execute(() -> finish(app, state, FIRST_RETRY, endedAt)));
        }
    }

    /** For a node that leaves with no container. It may never return, so running applications' logs are written now. */
    public void writeUnfinished() {
        pending.forEach((app, state) -> {
            if (state.ended.compareAndSet(false, true)) {
                writers.execute(() -> writeRest(app, state));
            }
        });
    }

    @Override
    public void close() {
        timer.close();
        ThreadPools.finish(writers);
        reports.close();
    }

    void rollAll(Predicate<ContainerId> live) {
        pending.forEach((app, state) -> {
            if (!state.ended.get() && state.rollQueued.compareAndSet(false, true)) {
                writers.execute(() -> {
                    write(app, state, false, live);
                    state.rollQueued.set(false);
                });
            }
        });
    }

    /** The logs stay until they are written, the time for retries is up, or an operator removes their state. */
    private void finish(AppId app, Pending state, Duration pause, Instant endedAt) {
        if (Files.notExists(fileOf(app))) {
            LOG.warn("The logs of {} are not aggregated, since {} has been removed", app, fileOf(app));
        } else if (!writeRest(app, state)) {
            if (Instant.now().isBefore(endedAt.plus(options.retryFor()))) {
                Duration next = Collections.min(List.of(pause.multipliedBy(2), LONGEST_RETRY));
                timer.after(pause.toMillis(), () -> writers.execute(() -> finish(app, state, next, endedAt)));
                return;
            }
            LOG.warn(
                    "The logs of {} are not aggregated, since every try has failed for {}",
                    app,
                    Durations.format(options.retryFor()));
        }
        synchronized (this) {
            TreeRemoval.removeOrWarn(fileOf(app));
            pending.remove(app);
        }
    }

    private boolean writeRest(AppId app, Pending state) {
        boolean written = write(app, state, true, id -> false);
        reports.report(app, written ? Status.SUCCEEDED : Status.FAILED);
        return written;
    }

    private boolean write(AppId app, Pending state, boolean last, Predicate<ContainerId> live) {
        Path folder = scratch.resolve(app.toString());
        state.writing.lock();
        try {
            if (last || !state.ended.get()) {
                writeRound(app, state, last, live, folder);
            }
            return true;
        } catch (IOException | RuntimeException | LinkageError e) {
            LOG.warn("Cannot aggregate the logs of {}, which stay on this node: {}", app, e.toString());
            return false;
        } finally {
            TreeRemoval.removeOrWarn(folder);
            state.writing.unlock();
        }
    }

    private void writeRound(AppId app, Pending state, boolean last, Predicate<ContainerId> live, Path folder)
            throws IOException {
        AppLogState stored = read(app);
        LogPatterns patterns = new LogPatterns(app, stored.yarn());
        boolean rolling = patterns.rolls()
                && (options.rollInterval() != null || !stored.rolled().isEmpty());
        if (!rolling && !last) {
            return;
        }
        LogRound round = new LogRound(logs, rolling, stored.rolled());
        Set<ContainerId> ended = new HashSet<>();
        for (ContainerId id : logs.containersOf(app)) {
            if (!live.test(id)) {
                ended.add(id);
            }
            round.add(id, name -> patterns.selects(name, rolling, ended.contains(id)));
        }
        if (!round.containers().isEmpty()) {
            remote.write(
                    new AggregatedFiles.NodeFile(
                            app, stored.owner(), stored.yarn().acls(), rolling),
                    round.containers(),
                    round,
                    folder);
        }
        if (rolling) {
            change(app, now -> now.withRolled(round.marks()));
            state.rolledOut = ended;
        }
    }

    /** The server stops sending an application's tokens at its end, and a write may come after that and a restart. */
    private void keep(NodeReply.SystemCredentials renewed) {
        try {
            change(renewed.appId(), now -> now.withSystemCredentials(renewed.credentials()));
        } catch (IOException | RuntimeException e) {
            LOG.warn("Cannot store {}: {}", renewed, e.toString());
        }
    }

    private synchronized void change(AppId app, UnaryOperator<AppLogState> change) throws IOException {
        if (pending.containsKey(app)) {
            SafeFiles.replace(fileOf(app), Json.write(change.apply(read(app))));
        }
    }

    private AppLogState read(AppId app) throws IOException {
        return Json.read(Files.readAllBytes(fileOf(app)), AppLogState.class);
    }

    private Path fileOf(AppId app) {
        return states.resolve(app.toString());
    }
}
