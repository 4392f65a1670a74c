package dev.heddle.agent.status;

import java.time.InstantSource;

/**
 * Decides which heartbeats carry the usage of running containers, which is most of what a large cluster's server would
 * otherwise have to read. It goes by time, so the extra heartbeats of a busy node do not carry it more often.
 */
final class UsageSchedule {
    private static final int INTERVALS_PER_USAGE = 3;

    private final InstantSource clock;
    private long intervalMs;
    private long sentMs;

    UsageSchedule(InstantSource clock) {
        this.clock = clock;
    }

    /** Zero asks for one heartbeat at once, and leaves the interval as it is. */
    void follow(long nextHeartbeatMs) {
        if (nextHeartbeatMs > 0) {
            intervalMs = nextHeartbeatMs;
        }
    }

    /** Whether the next heartbeat is to carry the usage, which then counts as sent. */
    boolean takeTurn() {
        long nowMs = clock.millis();
        boolean due = nowMs - sentMs >= INTERVALS_PER_USAGE * intervalMs;
        if (due) {
            sentMs = nowMs;
        }
        return due;
    }
}
