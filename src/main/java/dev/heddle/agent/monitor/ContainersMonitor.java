package dev.heddle.agent.monitor;

import dev.heddle.agent.container.ContainerHook;
import dev.heddle.agent.disk.AgentDataDir;
import dev.heddle.agent.disk.ContainerDirs;
import dev.heddle.agent.exec.ContainerExecutor;
import dev.heddle.agent.exec.ContainerProcess;
import dev.heddle.agent.journal.ContainerInfo;
import dev.heddle.agent.journal.RecoveredNodeState;
import dev.heddle.agent.limit.DiskMonitor;
import dev.heddle.agent.limit.DiskMonitor.Past;
import dev.heddle.agent.process.ProcessSnapshot;
import dev.heddle.agent.thread.TimerThread;
import dev.heddle.api.AppId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures all running containers at each interval, from one process snapshot. It is idle without containers. */
public final class ContainersMonitor implements ContainerHook, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ContainersMonitor.class);

    private final ContainerExecutor executor;
    private final DiskMonitor disks;
    private final AgentDataDir dataDir;
    private final Duration interval;
    private final InstantSource clock;
    private final Map<ContainerId, MonitoredContainer> running = new ConcurrentHashMap<>();
    private final TimerThread thread = new TimerThread("monitor");
    private final AtomicBoolean tickDue = new AtomicBoolean();
    private volatile BiConsumer<ContainerId, ContainerUsage> listener = (id, usage) -> {};
    private volatile boolean recovering = true;
    private volatile Set<AppId> withOneContainer = Set.of();

    public ContainersMonitor(
            ContainerExecutor executor,
            DiskMonitor disks,
            AgentDataDir dataDir,
            Duration interval,
            InstantSource clock) {
        this.interval = interval;
        this.executor = executor;
        this.disks = disks;
        this.dataDir = dataDir;
        this.clock = clock;
    }

    /** Call it after recovery: containers started before count as adopted. The listener must not block. */
    public void reportTo(BiConsumer<ContainerId, ContainerUsage> listener) {
        this.listener = listener;
        recovering = false;
    }

    @Override
    public void beforeRecovery(RecoveredNodeState found) {
        withOneContainer = found.appsWithOneContainer();
    }

    @Override
    public void afterStart(ContainerInfo container, ContainerProcess process) {
        ContainerDirs dirs = dataDir.dirsOf(container.id());
        Past earlier = withOneContainer.contains(container.id().app()) ? Past.ADOPTED_ALONE : Past.ADOPTED;
        running.put(
                container.id(),
                new MonitoredContainer(
                        container,
                        process,
                        dirs,
                        dataDir.foldersOf(container.id().app()),
                        recovering ? earlier : Past.NONE,
                        executor.enforcement().limits(),
                        disks,
                        clock));
        scheduleTick();
    }

    @Override
    public void afterResize(ContainerInfo container) {
        MonitoredContainer monitored = running.get(container.id());
        if (monitored != null) {
            monitored.limitMemory(container.resources().memoryMb());
        }
    }

    @Override
    public ContainerStatus afterEnd(ContainerInfo container, ContainerDirs dirs, ContainerStatus status) {
        MonitoredContainer ended = running.remove(container.id());
        return ended == null ? status : ended.finalStatus(status);
    }

    /** Measures at once. The result is done when the containers that are out of memory have ended. */
    public Future<?> enforceLimits() {
        // It takes two measurements to find a container out of memory.
        return CompletableFuture.runAsync(this::measureAll, thread)
                .thenRunAsync(this::measureAll, thread)
                .thenCompose(measured -> CompletableFuture.allOf(running.values().stream()
                        .flatMap(container -> container.exitIfKilled().stream())
                        .toArray(CompletableFuture[]::new)));
    }

    /** The running containers, the newest first. */
    public List<PodMemoryGuard.Tenant> tenants() {
        return running.values().stream()
                .sorted(Comparator.comparingLong(MonitoredContainer::watchedSinceNanos)
                        .reversed())
                .map(PodMemoryGuard.Tenant.class::cast)
                .toList();
    }

    @Override
    public void afterApp(AppId app) {
        disks.forget(dataDir.folderOf(app));
    }

    @Override
    public void close() {
        thread.close();
    }

    private void scheduleTick() {
        if (!running.isEmpty() && tickDue.compareAndSet(false, true)) {
            thread.after(interval.toMillis(), this::tick);
        }
    }

    private void tick() {
        measureAll();
        tickDue.set(false);
        scheduleTick();
    }

    private void measureAll() {
        ProcessSnapshot snapshot = executor.snapshot();
        running.forEach((id, container) -> {
            try {
                container.measure(snapshot).ifPresent(usage -> listener.accept(id, usage));
            } catch (RuntimeException e) {
                LOG.warn("Cannot measure {}", id, e);
            }
        });
    }
}
