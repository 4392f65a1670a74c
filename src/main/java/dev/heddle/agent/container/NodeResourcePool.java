package dev.heddle.agent.container;

import dev.heddle.agent.journal.NodeContainerRecord;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the node's resources that live processes hold. The server frees a stopped container's resources at once, so
 * the next container may arrive while the old processes are still exiting.
 */
final class NodeResourcePool {
    private final List<String> gpus;
    private final Set<String> busyGpus = new HashSet<>();

    /** The GPUs that are not withdrawn. Null until the server has said which are, so that none is given out before. */
    private @Nullable List<String> usableGpus;

    private Resources size;
    private Resources used = Resources.NONE;

    /** A site's node is not told how the site counts, so it leaves vcores to the server. */
    private final YarnVcores vcores;

    NodeResourcePool(Resources size, List<String> gpus, YarnVcores vcores) {
        this.vcores = vcores;
        this.size = size;
        this.gpus = gpus;
    }

    void resize(Resources size) {
        this.size = size;
    }

    void withdrawOnly(List<String> withdrawn) {
        usableGpus = gpus.stream().filter(gpu -> !withdrawn.contains(gpu)).toList();
    }

    /** Whether so many GPUs have been withdrawn since its grant that a container could never start here. */
    boolean lacksGpusFor(Resources wanted) {
        return usableGpus != null && usableGpus.size() < gpusFor(wanted);
    }

    /**
     * An empty node accepts any size: it may have shrunk since the grant, and waiting would not help.
     *
     * @param avoided GPUs that count as busy, if the node has enough others
     */
    boolean fits(Resources wanted, List<String> avoided) {
        Resources counted = vcores.charged(wanted);
        return (used.isZero() || counted.fitsIn(size.minus(used).max(Resources.NONE)))
                && hasGpus(gpusFor(wanted), avoided);
    }

    private boolean hasGpus(long count, List<String> avoided) {
        if (count == 0 || usableGpus == null) {
            return count == 0;
        }
        List<String> others =
                usableGpus.stream().filter(gpu -> !avoided.contains(gpu)).toList();
        return free(others.size() >= count ? others : usableGpus).count() >= count;
    }

    /** A container that is alone may grow to any size, as an empty node accepts any. */
    boolean fitsGrowth(Resources held, Resources more) {
        return used.equals(held) || fits(more, List.of());
    }

    /** Changes what is in use by an amount of memory and vcores, which may be negative. */
    void adjust(Resources change) {
        used = used.plus(change);
    }

    /** The avoided ones are chosen last. */
    List<String> freeGpusFor(Resources wanted, List<String> avoided) {
        if (usableGpus == null || gpusFor(wanted) == 0) {
            return List.of();
        }
        return free(usableGpus)
                .sorted(Comparator.comparing(avoided::contains))
                .limit(gpusFor(wanted))
                .sorted(Comparator.comparing(gpus::indexOf))
                .toList();
    }

    private Stream<String> free(List<String> among) {
        return among.stream().filter(gpu -> !busyGpus.contains(gpu));
    }

    private long gpusFor(Resources wanted) {
        return Math.min(wanted.amount(Resources.GPU), gpus.size());
    }

    void take(NodeContainerRecord container) {
        used = used.plus(container.info().resources());
        busyGpus.addAll(container.gpus());
    }

    void giveBack(NodeContainerRecord container) {
        used = used.minus(container.info().resources());
        container.gpus().forEach(busyGpus::remove);
    }
}
