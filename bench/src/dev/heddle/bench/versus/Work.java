package dev.heddle.bench.versus;

import java.util.Locale;

/** What both systems are given to do. One run of it may yield the figures of several rows. */
enum Work {
    CYCLE,
    GRANTS,
    LATENCY,
    LAUNCH,
    JOB,
    HEARTBEAT,
    IDLE,
    RESTART;

    /** Its name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
