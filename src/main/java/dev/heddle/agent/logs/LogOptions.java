package dev.heddle.agent.logs;

import java.time.Duration;

/**
 * What a node does with containers' logs and folders.
 *
 * @param handler {@link #COLLECT}, {@link #LOCAL}, or the name of a class that implements {@link LogHandler}
 * @param maxBytes what is kept of all logs of one container together
 * @param retention how long the node keeps finished logs that go nowhere else
 * @param deleteDelay how long working folders stay after their containers have ended
 * @param unsentRetention how long a working folder stays if the server does not have all of its outputs
 */
public record LogOptions(
        String handler, long maxBytes, Duration retention, Duration deleteDelay, Duration unsentRetention) {
    public static final String COLLECT = "collect";
    public static final String LOCAL = "local";
    public static final LogOptions DEFAULT =
            new LogOptions(COLLECT, 128L << 20, Duration.ofDays(1), Duration.ZERO, Duration.ofDays(1));

    /** A {@code maxBytes} that no log reaches, and to which sizes can still be added. */
    public static final long KEEP_ALL = 1L << 60;

    private static final long MIN_BYTES = 1L << 20;

    public LogOptions {
        if (maxBytes < MIN_BYTES) {
            throw new IllegalArgumentException("--log-max-size is " + maxBytes + " bytes; it must be 1Mi or more");
        }
        if (retention.isNegative() || deleteDelay.isNegative() || unsentRetention.isNegative()) {
            throw new IllegalArgumentException(
                    "--log-retention, --delete-delay and --unsent-retention cannot be negative");
        }
    }
}
