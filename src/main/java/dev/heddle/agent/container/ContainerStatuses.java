package dev.heddle.agent.container;

import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.Footprint;
import dev.heddle.api.Heartbeat;
import dev.heddle.api.Utilization;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The containers' statuses, and which are still to be reported to the server. Thread-safe. */
public final class ContainerStatuses {
    /** What kind of changes wait to be reported, which decides how soon the next heartbeat goes. */
    public enum Changes {
        NONE,
        /** Some containers are still starting, so more changes will follow soon. */
        GROWING,
        /** The changes include a live container, which may end soon. */
        WITH_STARTS,
        ONLY_ENDS
    }

    /** The server forgets a container within milliseconds of its end, but its master may still ask about it. */
    private static final int FORGOTTEN_KEPT = 512;

    private final Map<ContainerId, ContainerStatus> current = new LinkedHashMap<>();
    private final Map<ContainerId, ContainerStatus> forgotten = new LinkedHashMap<>();
    private final Set<ContainerId> changed = new LinkedHashSet<>();
    private final Set<ContainerId> completed = new LinkedHashSet<>();
    private final Set<ContainerId> arriving = new HashSet<>();
    private final Set<ContainerId> remeasured = new LinkedHashSet<>();
    private final List<Heartbeat.Resized> resized = new ArrayList<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    /** The listener runs on the dispatcher's thread when there is something new to report, and must not block. */
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    public synchronized Optional<ContainerStatus> find(ContainerId id) {
        return Optional.ofNullable(current.getOrDefault(id, forgotten.get(id)));
    }

    /** Whether the container is here and has not completed. */
    public synchronized boolean isLive(ContainerId id) {
        return current.containsKey(id) && !completed.contains(id);
    }

    public synchronized int liveCount() {
        return current.size() - completed.size();
    }

    /** Every container that has not been forgotten. */
    public synchronized List<ContainerStatus> all() {
        return List.copyOf(current.values());
    }

    /**
     * Every container, for a registration. Completed ones beyond {@code maxBytes} are listed as {@code LOCALIZING},
     * which only tells the server that they exist; their real status goes with a later heartbeat.
     */
    public synchronized List<ContainerStatus> takeAll(long maxBytes) {
        changed.clear();
        List<ContainerStatus> listed = new ArrayList<>();
        long bytes = 0;
        for (ContainerStatus status : current.values()) {
            ContainerId id = status.containerId();
            if (completed.contains(id) && bytes >= maxBytes) {
                listed.add(ContainerStatus.of(id, ContainerStatus.State.LOCALIZING));
                changed.add(id);
            } else {
                listed.add(status);
                bytes += Footprint.of(status);
            }
        }
        return listed;
    }

    /**
     * The statuses for a heartbeat, up to {@code maxBytes}: first those that changed since the last call, then
     * completed ones that the server has not acknowledged, then if wanted those with new usage.
     */
    public synchronized List<ContainerStatus> takeChanges(long maxBytes, boolean withUsage) {
        Map<ContainerId, ContainerStatus> report = new LinkedHashMap<>();
        long bytes = 0;
        for (Set<ContainerId> ids : List.of(changed, completed, withUsage ? remeasured : Set.<ContainerId>of())) {
            for (Iterator<ContainerId> each = ids.iterator(); each.hasNext() && bytes < maxBytes; ) {
                ContainerStatus status = Objects.requireNonNull(current.get(each.next()));
                bytes += report.putIfAbsent(status.containerId(), status) == null ? Footprint.of(status) : 0;
            }
        }
        report.keySet().forEach(changed::remove);
        report.keySet().forEach(remeasured::remove);
        return List.copyOf(report.values());
    }

    /** What came of commands to resize since the last call. */
    public synchronized List<Heartbeat.Resized> takeResized() {
        List<Heartbeat.Resized> reports = List.copyOf(resized);
        resized.clear();
        return reports;
    }

    public synchronized Changes changes() {
        if (changed.isEmpty()) {
            return resized.isEmpty() ? Changes.NONE : Changes.WITH_STARTS;
        }
        if (!arriving.isEmpty()) {
            return Changes.GROWING;
        }
        return completed.containsAll(changed) ? Changes.ONLY_ENDS : Changes.WITH_STARTS;
    }

    /** Records new usage. It goes with a later heartbeat, and does not trigger one. */
    public synchronized void measured(ContainerId id, ContainerUsage usage) {
        ContainerStatus known = current.get(id);
        if (known != null && known.state() == ContainerStatus.State.RUNNING && !usage.equals(known.usage())) {
            current.put(
                    id,
                    new ContainerStatus(id, known.state(), null, null, known.diagnostics(), usage)
                            .withPorts(known.ports()));
            remeasured.add(id);
        }
    }

    /** Sets what a running container's status says of its health; null for nothing. It goes with the next heartbeat. */
    public synchronized void noteHealth(ContainerId id, @Nullable String note) {
        ContainerStatus known = current.get(id);
        if (known != null
                && known.state() == ContainerStatus.State.RUNNING
                && !Objects.equals(note, known.diagnostics())) {
            current.put(id, known.withDiagnostics(note));
            changed.add(id);
        }
    }

    /** What the running containers use together. */
    public synchronized Utilization utilization() {
        long memoryMb = 0;
        double vcores = 0;
        for (ContainerStatus status : current.values()) {
            if (status.usage() != null) {
                memoryMb += status.usage().memoryMb();
                vcores += status.usage().vcores();
            }
        }
        return new Utilization(memoryMb, Math.round(vcores * 100) / 100.0);
    }

    /** Records a short-lived status that can be read, but is not worth a heartbeat. */
    synchronized void show(ContainerStatus status) {
        current.put(status.containerId(), status);
        arriving.add(status.containerId());
    }

    void report(ContainerStatus status) {
        synchronized (this) {
            current.put(status.containerId(), status);
            arriving.remove(status.containerId());
            changed.add(status.containerId());
            if (status.state() == ContainerStatus.State.COMPLETED) {
                completed.add(status.containerId());
            }
        }
        listeners.forEach(Runnable::run);
    }

    void report(Heartbeat.Resized report) {
        synchronized (this) {
            resized.add(report);
        }
        listeners.forEach(Runnable::run);
    }

    synchronized void forget(ContainerId id) {
        changed.remove(id);
        completed.remove(id);
        remeasured.remove(id);
        forgotten.put(id, current.remove(id));
        if (forgotten.size() > FORGOTTEN_KEPT) {
            forgotten.remove(forgotten.keySet().iterator().next());
        }
    }
}
