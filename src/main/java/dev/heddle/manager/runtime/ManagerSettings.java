package dev.heddle.manager.runtime;

import java.time.Duration;

/**
 * The manager's intervals, timeouts and limits.
 *
 * @param nodeExpiry how long a node may be silent before it is lost
 * @param masterExpiry how long a master may be silent, or take to register
 * @param grantExpiry how long a master may hold a grant without starting it
 * @param finishGrace how long a master may take to exit after it has finished
 * @param keyRollover how often the nodes' master key is replaced
 * @param maxLiveTasks the tasks of all live jobs together
 * @param maxParkedCalls how many long polls may wait at once; further ones are answered at once
 * @param appMemoryBytes the memory limit for all live applications together
 * @param maxSuspendedPercent how many of the nodes may be suspended at once for the work that they fail
 */
public record ManagerSettings(
        Duration heartbeatInterval,
        Duration nodeExpiry,
        Duration masterExpiry,
        Duration grantExpiry,
        Duration finishGrace,
        Duration keyRollover,
        int maxLiveApps,
        int maxLiveAppsOfUser,
        int maxLiveTasks,
        int maxParkedCalls,
        long appMemoryBytes,
        int maxSuspendedPercent) {
    /** Added to the expiry of nodes and masters after a restart: the server is slow then, and all return at once. */
    public static final long RESTART_GRACE_MS = 10_000;

    public static final int DEFAULT_MAX_SUSPENDED_PERCENT = 20;

    private static final int HEARTBEATS_PER_SECOND = 5000;
    private static final long MAX_STRETCHED_INTERVAL_MS = 5000;

    /** A large cluster gets a longer interval, so that idle heartbeats do not take the server's processors. */
    public long heartbeatIntervalMs(long liveNodes) {
        long longestMs = Math.min(MAX_STRETCHED_INTERVAL_MS, nodeExpiry.toMillis() / 4);
        return Math.max(heartbeatInterval.toMillis(), Math.min(liveNodes * 1000 / HEARTBEATS_PER_SECOND, longestMs));
    }

    /** For a manager on a virtual clock. It has no limits or expiry, since simulated callers send no keep-alives. */
    public static ManagerSettings simulated(Duration heartbeatInterval) {
        Duration never = Duration.ofMillis(Long.MAX_VALUE / 4);
        return new ManagerSettings(
                heartbeatInterval,
                never,
                never,
                never,
                never,
                never,
                Integer.MAX_VALUE,
                Integer.MAX_VALUE,
                Integer.MAX_VALUE,
                Integer.MAX_VALUE,
                Long.MAX_VALUE,
                DEFAULT_MAX_SUSPENDED_PERCENT);
    }

    /**
     * The part of a heap that applications get. The server needs some for itself, and the rest is for requests, for the
     * store, and for a recovery, during which the old state may still be in memory.
     */
    public static long appMemoryOf(long heapBytes) {
        return Math.max(heapBytes / 16, (heapBytes - (128 << 20)) / 3);
    }
}
