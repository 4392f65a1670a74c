package dev.heddle.manager;

import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.ManualClock;
import dev.heddle.manager.app.AppRegistry;
import dev.heddle.manager.app.MemoryBudget;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.master.MasterDriver;
import dev.heddle.manager.master.MasterImage;
import dev.heddle.manager.node.NodeRegistry;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.schedule.StoredSchedules;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.scheduler.Carryover;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The live state at one moment, as the records that a restart would read. It is taken on the dispatcher and never
 * changes, so any thread may recover a copy of the manager from it. It holds none of the cluster's keys.
 */
public final class ClusterImage {
    /** How many copies may be in use at once. Together they may take as much memory as the live applications may. */
    public static final int MAX_COPIES = 2;

    /** The epoch of a copy, by which the containers that it grants are told from the cluster's own. */
    public static final int COPY_EPOCH = ClusterRecord.MAX_ID_EPOCH;

    // Estimated bytes for each item, in an image and its copy together. Specs are shared with the live state.
    private static final long NODE_BYTES = 4000;
    private static final long APP_BYTES = 3000;
    private static final long GROUP_OR_ASK_BYTES = 1200;
    private static final long CONTAINER_BYTES = 1200;

    private final List<SettingRecord> settings;
    private final List<NodeRecord> nodes;
    private final List<Supplier<RecoveredState.App>> snapshots;
    private final List<MasterImage> masters;
    private final Carryover carryover;
    private final long steadyMs;
    private final Instant takenAt;
    private final Duration heartbeatInterval;
    private final long spareBytes;
    private @Nullable List<RecoveredState.App> apps;

    ClusterImage(RMContext context, NodeRegistry nodes, AppRegistry apps) {
        long maxBytes = context.settings().appMemoryBytes() / MAX_COPIES;
        long bytes = NODE_BYTES * nodes.all().size()
                + CONTAINER_BYTES * context.scheduler().containers()
                + apps.live().mapToLong(ClusterImage::bytesOf).sum();
        if (bytes > maxBytes) {
            throw ProblemException.tooLarge("a dry run of this cluster would take " + MemoryBudget.size(bytes)
                    + " of the server's memory, and may have " + MemoryBudget.size(maxBytes)
                    + "; give the server a larger heap");
        }
        spareBytes = maxBytes - bytes;
        steadyMs = context.nowMs();
        takenAt = context.clock().toWallTime(steadyMs);
        long liveNodes = nodes.all().stream().filter(node -> !node.isGone()).count();
        heartbeatInterval = Duration.ofMillis(context.settings().heartbeatIntervalMs(liveNodes));
        carryover = new Carryover(context.scheduler());

        // A forecast is about the work that is there, so a copy has no schedules to add more.
        settings = context.storedSettings().records().stream()
                .filter(setting -> !StoredSchedules.owns(setting.name()))
                .toList();
        this.nodes = carryover.knownNodes().stream()
                .map(id -> nodes.get(id).record())
                .toList();
        snapshots = apps.live().map(RMApp::snapshot).toList();
        masters = apps.live()
                .map(app -> app.driver() instanceof MasterDriver master
                        ? master.workers().image()
                        : null)
                .filter(Objects::nonNull)
                .toList();
    }

    private static long bytesOf(RMApp app) {
        return app.driver() instanceof MasterDriver master
                ? APP_BYTES + GROUP_OR_ASK_BYTES * master.workers().openAsks()
                : APP_BYTES
                        + app.spec().tasks().stream()
                                .mapToLong(group -> GROUP_OR_ASK_BYTES + group.count() / 4)
                                .sum();
    }

    /** A manual clock, set to the time of the image. */
    public ManualClock newClock() {
        ManualClock clock = new ManualClock(steadyMs);
        clock.stepWallTime(Duration.ofMillis(takenAt.toEpochMilli() - steadyMs));
        return clock;
    }

    /**
     * Recovers a manager that shares nothing with the live one, has its own keys, and expires no node or master.
     *
     * @param reconnect registers the nodes and the masters; nothing is scheduled until it has returned
     */
    public ResourceManager recover(
            Dispatcher dispatcher, ManagerListener listener, Consumer<ResourceManager> reconnect) {
        ResourceManager copy = new ResourceManager(
                ManagerSettings.simulated(heartbeatInterval),
                dispatcher,
                new Random(0),
                new RecoveredState(COPY_EPOCH, null, settings, nodes, apps(), List.of()),
                listener,
                carryover::restoreQueues);
        SchedulingLoop scheduling = copy.scheduling();
        carryover.restoreAdmissionsAndClocks(scheduling.scheduler());
        scheduling.suspendDuring(() -> reconnect.accept(copy));
        carryover.restoreProgress(scheduling.scheduler());
        return copy;
    }

    /** The records are built on first use, so that the dispatcher does not pause for that. */
    public synchronized List<RecoveredState.App> apps() {
        if (apps == null) {
            apps = snapshots.stream().map(Supplier::get).toList();
        }
        return apps;
    }

    /** The nodes whose agents are connected, in the order in which they must register. */
    public List<NodeRecord> connectedNodes() {
        Map<NodeId, Integer> order = new HashMap<>();
        carryover.availableNodes().forEach(id -> order.put(id, order.size()));
        return nodes.stream()
                .filter(record -> record.node().state() != Node.State.RECONNECTING)
                .sorted(Comparator.comparing(
                        record -> order.getOrDefault(record.node().id(), order.size())))
                .toList();
    }

    public List<MasterImage> masters() {
        return masters;
    }

    public Instant takenAt() {
        return takenAt;
    }

    public Duration heartbeatInterval() {
        return heartbeatInterval;
    }

    /** How many more containers a copy has memory for. */
    public long spareContainers() {
        return spareBytes / CONTAINER_BYTES;
    }
}
