package dev.heddle.api;

/**
 * A queue as users see it, with every share worked out for the cluster's present size.
 *
 * @param min its guarantee
 * @param fairShare what it is due, given what all queues want now
 * @param admittedApps those that have been admitted, here or below
 * @param heldApps those that a limit on running applications holds back
 * @param stopped whether it refuses new applications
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
        boolean stopped) {}
