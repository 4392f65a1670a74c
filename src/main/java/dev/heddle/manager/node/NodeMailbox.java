package dev.heddle.manager.node;

import dev.heddle.api.AppId;
import dev.heddle.api.AttemptId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Footprint;
import dev.heddle.api.Launch;
import dev.heddle.api.LaunchLimits;
import dev.heddle.api.LogLease;
import dev.heddle.api.NodeReply;
import dev.heddle.api.Resources;
import dev.heddle.manager.container.ContainerHost;
import dev.heddle.manager.container.RMContainer;
import dev.heddle.manager.journal.Journal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Queues the commands for a node's next heartbeat reply, and keeps those sent until the reply is acknowledged. */
public final class NodeMailbox implements ContainerHost.Mailbox {
    /** Launches can be large, so a reply carries at most this many, and asks for the next heartbeat at once. */
    private static final int MAX_LAUNCHES_PER_REPLY = 256;

    /** A reply takes no further launch once it has this many bytes. */
    private static final int MAX_LAUNCH_BYTES_PER_REPLY = 512 << 10;

    private static final int MAX_TOMBSTONES_PER_REPLY = 5000;

    private final Journal journal;
    private final Runnable nudge;
    private final BooleanSupplier confirmsStops;
    private final Set<RMContainer> launches = new LinkedHashSet<>();
    private final Map<ContainerId, ExitReason> stops = new LinkedHashMap<>();
    private final Queue<Tombstone> tombstones = new ArrayDeque<>();
    private final Set<ContainerId> forget = new LinkedHashSet<>();
    private final Set<AppId> finishedApps = new LinkedHashSet<>();
    private final Map<AppId, AttemptId> attempts = new LinkedHashMap<>();
    private final Map<Reader, LogLease> logLeases = new LinkedHashMap<>();
    private final Map<ContainerId, NodeReply.Resize> resizes = new LinkedHashMap<>();
    private final Set<NodeReply.Signalling> signals = new LinkedHashSet<>();
    private final Map<AppId, NodeReply.SystemCredentials> credentials = new LinkedHashMap<>();

    /** The containers that were told to stop while they may have run, until the node reports their end. */
    private final Set<ContainerId> stopping = new HashSet<>();

    private Commands unacknowledged = Commands.NONE;
    private @Nullable Resources size;
    private boolean heartbeatDue;

    /**
     * The commit that the newest command waits for; each tombstone has its own. Queuing a command again does not
     * advance it, or a node that repeats an exit would delay its own reply with every heartbeat.
     */
    private long commitSequence;

    private record Reader(AppId app, String id) {}

    private record Tombstone(NodeReply.Stop stop, long commitSequence) {}

    /**
     * The commands of one reply.
     *
     * @param durable whether the changes behind them are already stored
     */
    record Commands(
            List<NodeReply.Start> launch,
            List<NodeReply.Stop> stop,
            List<ContainerId> forget,
            List<AppId> finishedApps,
            List<AttemptId> currentAttempts,
            List<LogLease> logLeases,
            List<NodeReply.Resize> resize,
            List<NodeReply.Signalling> signal,
            List<NodeReply.SystemCredentials> systemCredentials,
            @Nullable Resources size,
            long launchBytes,
            boolean durable) {
        static final Commands NONE = new Commands(
                List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), List.of(), null,
                0, true);
    }

    /** @param confirmsStops whether the node reports an end even for a container that it never had */
    NodeMailbox(Journal journal, Runnable nudge, BooleanSupplier confirmsStops) {
        this.confirmsStops = confirmsStops;
        this.journal = journal;
        this.nudge = nudge;
    }

    public void launch(RMContainer container) {
        launches.add(container);
        commitSequence = journal.commitSequence();
        nudgeOnce();
    }

    void cancelLaunch(RMContainer container) {
        launches.remove(container);
    }

    /** A stop that is not {@code urgent} waits for the node's next regular heartbeat. */
    @Override
    public void stop(ContainerId id, ExitReason reason, boolean urgent) {
        addStop(id, reason);
        if (urgent) {
            if (confirmsStops.getAsBoolean()) {
                stopping.add(id);
            }
            nudgeOnce();
        }
    }

    boolean isStopping(ContainerId id) {
        return stopping.contains(id);
    }

    private void addStop(ContainerId id, ExitReason reason) {
        if (stops.putIfAbsent(id, reason) == null) {
            commitSequence = journal.commitSequence();
        }
    }

    /** Forbids the start of a grant that ended unused. It is sent once that is stored, so it delays no heartbeat. */
    @Override
    public void tombstone(ContainerId id, ExitReason reason) {
        tombstones.add(new Tombstone(new NodeReply.Stop(id, reason), journal.commitSequence()));
    }

    void forget(ContainerId id) {
        stops.remove(id);
        stopping.remove(id);
        if (forget.add(id)) {
            commitSequence = journal.commitSequence();
        }
    }

    void resize(Resources size) {
        this.size = size;
        commitSequence = journal.commitSequence();
        nudgeOnce();
    }

    /** One that is lost needs no requeuing, since it is sent again at each registration. */
    @Override
    public void resizeContainer(NodeReply.Resize command) {
        resizes.put(command.containerId(), command);
        commitSequence = journal.commitSequence();
        nudgeOnce();
    }

    /** One whose reply may have been lost is sent again, so a container can get it twice. */
    @Override
    public void signal(NodeReply.Signalling command) {
        signals.add(command);
        nudgeOnce();
    }

    void appFinished(AppId id) {
        if (finishedApps.add(id)) {
            commitSequence = journal.commitSequence();
        }
    }

    /** One that is lost needs no requeuing, since each registration is told the current attempts. */
    @Override
    public void attemptBegan(AttemptId id) {
        attempts.put(id.app(), id);
        commitSequence = journal.commitSequence();
        nudgeOnce();
    }

    /** It goes with the next reply, and so no later than any launch that is queued after it. */
    public void logLease(LogLease lease) {
        logLeases.put(new Reader(lease.appId(), lease.reader()), lease);
    }

    /** One that is lost needs no requeuing, since each registration is sent those of its applications. */
    public void systemCredentials(NodeReply.SystemCredentials given, boolean urgent) {
        credentials.put(given.appId(), given);
        if (urgent) {
            nudgeOnce();
        }
    }

    /** Commands queued from now until {@link #take} go in this heartbeat's reply, so they need no nudge. */
    void heartbeatArrived() {
        heartbeatDue = true;
        unacknowledged = Commands.NONE;
    }

    /** Requeues the last reply, which may have been lost. {@link MissingContainers} resends the launches. */
    void registeredAgain() {
        unacknowledged.stop.forEach(stop -> addStop(stop.containerId(), stop.reason()));
        finishedApps.addAll(unacknowledged.finishedApps);
        signals.addAll(unacknowledged.signal);
        unacknowledged.logLeases.forEach(
                lease -> logLeases.putIfAbsent(new Reader(lease.appId(), lease.reader()), lease));
        unacknowledged = Commands.NONE;
        forget.clear();
        // Those that the registration lists as live are stopped again.
        stopping.clear();
        size = null;
        heartbeatDue = false;
    }

    /** A node that returns lists what it has, and is then told what to stop and what has finished. */
    void clear() {
        unacknowledged = Commands.NONE;
        tombstones.clear();
        stopping.clear();
        clearWhatOneReplyTakes();
    }

    private void clearWhatOneReplyTakes() {
        stops.clear();
        forget.clear();
        finishedApps.clear();
        attempts.clear();
        logLeases.clear();
        resizes.clear();
        signals.clear();
        credentials.clear();
    }

    /** Leaves everything for a later heartbeat. */
    Commands takeNothing() {
        heartbeatDue = false;
        return Commands.NONE;
    }

    /** Unless {@code large} is set, takes at most {@link LargeReplyLimiter#SMALL_BYTES} of launches. */
    Commands take(boolean large) {
        heartbeatDue = false;
        if (hasNoCommandsButTombstones() && tombstones.isEmpty()) {
            return Commands.NONE;
        }
        boolean durable = isDurable();
        List<NodeReply.Stop> stop = new ArrayList<>();
        while (!tombstones.isEmpty()
                && stop.size() < MAX_TOMBSTONES_PER_REPLY
                && (!durable || journal.isDurable(tombstones.element().commitSequence))) {
            stop.add(tombstones.remove().stop);
        }
        stops.forEach((id, reason) -> stop.add(new NodeReply.Stop(id, reason)));
        List<NodeReply.Start> starts = new ArrayList<>();
        long bytes = takeLaunches(starts, large);
        unacknowledged = new Commands(
                starts,
                stop,
                List.copyOf(forget),
                List.copyOf(finishedApps),
                List.copyOf(attempts.values()),
                List.copyOf(logLeases.values()),
                List.copyOf(resizes.values()),
                List.copyOf(signals),
                List.copyOf(credentials.values()),
                size,
                bytes,
                durable);
        size = null;
        clearWhatOneReplyTakes();
        return unacknowledged;
    }

    /** Whether {@link #take} would give commands that can be sent at once. */
    boolean isDurable() {
        return hasNoCommandsButTombstones() || journal.isDurable(commitSequence);
    }

    private boolean hasNoCommandsButTombstones() {
        return launches.isEmpty()
                && stops.isEmpty()
                && forget.isEmpty()
                && finishedApps.isEmpty()
                && attempts.isEmpty()
                && logLeases.isEmpty()
                && resizes.isEmpty()
                && signals.isEmpty()
                && credentials.isEmpty()
                && size == null;
    }

    boolean hasLaunches() {
        return !launches.isEmpty();
    }

    /** Returns the bytes of the launches that it added to {@code starts}. */
    private long takeLaunches(List<NodeReply.Start> starts, boolean large) {
        long bytes = 0;
        for (Iterator<RMContainer> waiting = launches.iterator();
                waiting.hasNext() && starts.size() < MAX_LAUNCHES_PER_REPLY && bytes < MAX_LAUNCH_BYTES_PER_REPLY; ) {
            RMContainer container = waiting.next();
            Launch launch = container.launch();
            long launchBytes = Footprint.of(launch);
            if (!large && bytes + launchBytes > LargeReplyLimiter.SMALL_BYTES) {
                break;
            }
            waiting.remove();
            container.acquire();
            if (container.state() == Container.State.ACQUIRED) {
                bytes += launchBytes;
                // Check the limits again: a gang's host list is known only now, and a stored launch may predate them.
                Launch sent = LaunchLimits.objectionToSent(launch, launchBytes)
                        .map(LaunchLimits::failing)
                        .orElse(launch);
                starts.add(new NodeReply.Start(
                        container.id(),
                        container.app().user(),
                        container.resources(),
                        sent,
                        container.avoidedGpus(),
                        container.staging(),
                        container.app().yarnOptions()));
            }
        }
        return bytes;
    }

    private void nudgeOnce() {
        if (!heartbeatDue) {
            heartbeatDue = true;
            nudge.run();
        }
    }
}
