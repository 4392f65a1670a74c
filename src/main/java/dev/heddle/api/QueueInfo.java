package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;

/**
 * A queue as users see it, with every share worked out for the cluster's present size.
 *
 * @param min its guarantee
 * @param fairShare what it is due, given what all queues want now
 * @param admittedApps those that have been admitted, here or below
 * @param heldApps those that are not admitted, as through a hold, a dependency or a limit on running applications
 * @param stopped whether it refuses new applications
 * @param partitions those in which it has settings, a guarantee or work. Its own {@code min}, {@code max} and
 *     {@code fairShare} are of the ordinary nodes, while {@code used} and {@code pending} count all nodes
 */
public record QueueInfo(
        String path,
        boolean leaf,
        String policy,
        double weight,
        Resources min,
        Resources max,
        Resources used,
        Resources pending,
        Resources fairShare,
        int admittedApps,
        int heldApps,
        int containers,
        boolean stopped,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Partition> partitions) {

    public QueueInfo {
        partitions = List.copyOf(Objects.requireNonNullElse(partitions, List.of()));
    }

    /**
     * A queue's share of one partition.
     *
     * @param label the exclusive label of its nodes, as the queue file names it; {@code *} stands for the nodes with an
     *     exclusive label that the file names no partition for
     */
    public record Partition(
            String label, double weight, Resources min, Resources max, Resources used, Resources fairShare) {}
}
