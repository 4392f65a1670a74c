package dev.heddle.agent.stream;

import dev.heddle.agent.account.Account;
import dev.heddle.agent.account.RunAs;
import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.container.ContainerService;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.thread.ThreadPools;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.Durations;
import dev.heddle.api.ExitReason;
import dev.heddle.api.HealthCheck;
import dev.heddle.api.Launch;
import dev.heddle.api.ProblemException;
import dev.heddle.json.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats the health checks that launches have, and stops the containers that fail them. A check is kept in its
 * container's control folder, and the next agent begins it anew.
 */
public final class HealthChecks implements ContainerHook, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(HealthChecks.class);
    private static final String FILE = "health.json";
    private static final String STARTING = "has not passed its health check yet";

    /** Until a check has passed it is repeated this soon, so that a service is seen to be up when it is. */
    private static final long STARTING_PAUSE_MS = 1000;

    private final AgentDataDir dataDir;
    private final RunningContainers running;
    private final NamedPorts ports;
    private final RunAs runAs;
    private final String host;
    private final Map<ContainerId, Watch> watches = new ConcurrentHashMap<>();
    private final TimerThread timer = new TimerThread("health-timer");

    /** A container has one check under way at most. */
    private final ExecutorService checkers = ThreadPools.unbounded("health-check");

    private volatile @Nullable ContainerService service;

    public HealthChecks(AgentDataDir dataDir, RunningContainers running, NamedPorts ports, RunAs runAs, String host) {
        this.dataDir = dataDir;
        this.running = running;
        this.ports = ports;
        this.runAs = runAs;
        this.host = host;
    }

    /** The service needs its hooks first, so it comes later. */
    public void reportTo(ContainerService containerService) {
        service = containerService;
    }

    @Override
    public void beforeStart(ContainerInfo container, ContainerDirs dirs, Launch launch) throws IOException {
        if (launch.health() != null) {
            dirs.writeControlFile(FILE, Json.write(launch.health()));
            watches.put(container.id(), new Watch(container, launch.health()));
        }
    }

    @Override
    public void afterStart(ContainerInfo container, ContainerProcess process) {
        // Once the agent is up it adopts nothing, and so need not look for a file.
        Watch watch = service == null
                ? watches.computeIfAbsent(container.id(), id -> recover(container))
                : watches.get(container.id());
        if (watch != null) {
            watch.begin();
        }
    }

    @Override
    public ContainerStatus whenRunning(ContainerStatus status) {
        return watches.containsKey(status.containerId()) ? status.withDiagnostics(STARTING) : status;
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        watches.remove(container.id());
        return status;
    }

    @Override
    public void close() {
        watches.clear();
        timer.close();
        checkers.shutdownNow();
    }

    private @Nullable Watch recover(ContainerInfo container) {
        Path file = dataDir.dirsOf(container.id()).control().resolve(FILE);
        try {
            return Files.exists(file)
                    ? new Watch(container, Json.read(Files.readAllBytes(file), HealthCheck.class))
                    : null;
        } catch (IOException | ProblemException e) {
            LOG.warn("{} is damaged, so the health of {} is no longer checked", file, container.id());
            return null;
        }
    }

    /** One container's checks, which follow each other. */
    private final class Watch {
        private final ContainerInfo container;
        private final HealthCheck check;
        private long beganNanos;
        private boolean hasPassed;
        private int failures;

        Watch(ContainerInfo container, HealthCheck check) {
            this.container = container;
            this.check = check;
        }

        void begin() {
            beganNanos = System.nanoTime();
            scheduleNext();
        }

        private void scheduleNext() {
            long intervalMs = check.interval().toMillis();
            timer.after(
                    hasPassed ? intervalMs : Math.min(intervalMs, STARTING_PAUSE_MS),
                    () -> checkers.execute(this::run));
        }

        private void run() {
            ContainerService containers = service;
            if (!isWatched()) {
                return;
            }
            if (containers == null) {
                scheduleNext();
                return;
            }
            String problem = problem();
            hasPassed |= problem == null;
            failures = problem == null ? 0 : failures + 1;
            if (!isWatched()) {
                return;
            }
            if (hasPassed && failures >= check.failures()) {
                containers.stop(
                        container.id(),
                        ExitReason.UNHEALTHY,
                        "failed its health check" + (failures == 1 ? "" : " " + failures + " times in a row") + ": "
                                + problem);
            } else if (!hasPassed
                    && System.nanoTime() - beganNanos > check.startup().toNanos()) {
                containers.stop(
                        container.id(),
                        ExitReason.UNHEALTHY,
                        "failed its health check for all of its startup of " + Durations.format(check.startup()) + ": "
                                + problem);
            } else {
                containers
                        .statuses()
                        .noteHealth(
                                container.id(),
                                problem == null
                                        ? null
                                        : (hasPassed ? "failed its last health check" : STARTING) + ": " + problem);
                scheduleNext();
            }
        }

        private boolean isWatched() {
            return equals(watches.get(container.id()));
        }

        /** Null if the check passes. */
        private @Nullable String problem() {
            try {
                RunningContainer target = running.require(container.id());
                Account account = runAs.accountFor(container.user());
                if (check.command() != null) {
                    ExecSession.check(target, account, check.command(), check.timeout());
                } else {
                    int port = ports.require(container.id(), Objects.requireNonNull(check.port()));
                    new PortSession(target, account, host, port).check(check.path(), check.timeout());
                }
                return null;
            } catch (IOException | RuntimeException e) {
                return Objects.requireNonNullElse(e.getMessage(), e.toString());
            }
        }
    }
}
