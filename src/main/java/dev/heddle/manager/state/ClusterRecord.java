package dev.heddle.manager.state;

import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ContainerSeries;
import dev.heddle.api.MasterKey;
import java.util.List;

/**
 * The cluster's identity and counters, and the rule by which it numbers containers.
 *
 * <p>A restore cannot know which ids were issued after the backup, so it takes a new cluster id and a new epoch from the
 * clock. That epoch has 31 bits, and YARN's container ids have room for 23. So the ids of new applications count epochs
 * from the restore, and those of restored applications carry the epoch's low bits in their numbers.
 *
 * @param keys oldest first; the one with id 0 signs attempt tokens, and the others are the source of the nodes' keys
 * @param rolledAtMs when the newest key was made
 * @param epochBase the epoch in which the cluster got this id by a restore; otherwise 0
 * @param lastWideApp after a restore by 0.1.0, ids held the whole epoch. The applications up to this number go on so,
 *     since a task's latest outputs are found by the order of ids.
 */
public record ClusterRecord(
        long id, int lastAppNumber, List<MasterKey> keys, long rolledAtMs, int epochBase, int lastWideApp) {

    /** The highest epoch that fits YARN's container ids. */
    public static final int MAX_ID_EPOCH = (1 << 23) - 1;

    /** For a new cluster, whose id is the time of its creation. */
    public ClusterRecord(long id, int lastAppNumber, List<MasterKey> keys) {
        this(id, lastAppNumber, keys, id, 0, 0);
    }

    /** This record, with a base for {@code epoch} if the restore that raised it has left none. */
    public ClusterRecord fittedTo(int epoch) {
        return epoch - epochBase <= MAX_ID_EPOCH
                ? this
                : new ClusterRecord(id, lastAppNumber, keys, rolledAtMs, epoch - 1, lastAppNumber);
    }

    public ClusterRecord restoredAs(long newId, int newEpoch) {
        return new ClusterRecord(newId, lastAppNumber, keys, rolledAtMs, newEpoch, lastWideApp);
    }

    /** The id of the attempt's {@code count}th container in that epoch, counting from 1. */
    public ContainerId containerId(int epoch, AttemptId attempt, long count) {
        if (attempt.app().number() <= lastWideApp) {
            return new ContainerId(epoch, attempt, count);
        }
        if (attempt.app().cluster() == id) {
            return new ContainerId(epoch - epochBase, attempt, count);
        }
        return epoch <= MAX_ID_EPOCH
                ? new ContainerId(epoch, attempt, count)
                : ContainerSeries.id(epoch, attempt, count);
    }
}
