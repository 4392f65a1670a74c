package dev.heddle.manager.forecast;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.manager.ClusterImage;
import dev.heddle.manager.state.ContainerRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The containers that a dry run grants and preempts, read from the rows that its manager would store. */
final class ContainerChanges {
    record Gain(int containers, Duration firstAfter) {
        Gain plus(Gain other) {
            return new Gain(
                    containers + other.containers,
                    firstAfter.compareTo(other.firstAfter) < 0 ? firstAfter : other.firstAfter);
        }
    }

    record Loss(Duration after, String why) {}

    private final Instant startedAt;
    private final Map<ContainerId, Duration> granted = new HashMap<>();
    private final Map<ContainerId, Loss> losses = new HashMap<>();
    private Duration lastChange = Duration.ZERO;
    private Duration lastOtherEnd = Duration.ZERO;
    private boolean empty = true;

    ContainerChanges(ClusterImage image) {
        startedAt = image.takenAt();
    }

    /** Reads the rows of one commit, made {@code after} the start. */
    void note(List<ContainerRecord> rows, Duration after) {
        empty &= rows.isEmpty();
        Set<AppId> lostMaster = new HashSet<>();
        for (ContainerRecord row : rows) {
            if (row.container().master() && row.container().exitReason() == ExitReason.PREEMPTED) {
                lostMaster.add(row.container().id().app());
            }
        }
        for (ContainerRecord row : rows) {
            Container container = row.container();
            ContainerId id = container.id();
            if (container.state() == Container.State.COMPLETED) {
                // One that ran until its timeout has had its start, as all backfilled work does.
                if (container.exitReason() != ExitReason.TIMEOUT) {
                    granted.remove(id);
                }
            } else if (id.epoch() == ClusterImage.COPY_EPOCH
                    && granted.putIfAbsent(id, Duration.between(startedAt, container.grantedAt())) == null) {
                lastChange = after;
            }
            if (container.exitReason() == ExitReason.PREEMPTED) {
                noteLoss(id, after, container.diagnostics());
            } else if (container.exitReason() == ExitReason.KILLED && lostMaster.contains(id.app())) {
                noteLoss(id, after, "its master is preempted");
            } else if (container.exitReason() != null) {
                lastOtherEnd = after;
            }
        }
    }

    private void noteLoss(ContainerId id, Duration after, String why) {
        if (id.epoch() == ClusterImage.COPY_EPOCH || losses.putIfAbsent(id, new Loss(after, why)) == null) {
            lastChange = after;
        }
    }

    /** How many more containers there are than at the start, at most. */
    int growth() {
        return granted.size() - losses.size();
    }

    /** The containers that were granted, and are still held or ran until their timeouts. */
    Map<AppId, Gain> gains() {
        Map<AppId, Gain> gains = new HashMap<>();
        granted.forEach((id, after) -> gains.merge(id.app(), new Gain(1, after), Gain::plus));
        return gains;
    }

    /** Null unless it was there at the start, and has been preempted. */
    @Nullable
    Loss lossOf(ContainerId id) {
        return losses.get(id);
    }

    /** How long after the start the last container was granted or preempted. */
    Duration lastChange() {
        return lastChange;
    }

    /** How long after the start the last container ended without being preempted, such as by its timeout. */
    Duration lastOtherEnd() {
        return lastOtherEnd;
    }

    boolean isEmpty() {
        return empty;
    }
}
