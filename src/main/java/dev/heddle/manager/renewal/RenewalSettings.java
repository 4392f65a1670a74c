package dev.heddle.manager.renewal;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A site's rules for its applications' tokens.
 *
 * @param callTimeout after this a call counts as failed
 * @param retryInterval the longest wait before a failed call is made again
 * @param patience how long a new application waits for a service that does not answer
 * @param keepAfterEnd how long tokens outlive their application, for the aggregation of its logs
 * @param alwaysCancel whether a submission's wish to keep its tokens is ignored
 * @param replaceBefore how long before an HDFS token's last day the server gets a new one; null if it may get none
 */
public record RenewalSettings(
        Duration callTimeout,
        Duration retryInterval,
        Duration patience,
        Duration keepAfterEnd,
        boolean alwaysCancel,
        @Nullable Duration replaceBefore) {
    private static final long FIRST_RETRY_MS = 1000;

    long retryMs(int failures) {
        return Math.max(
                FIRST_RETRY_MS, Math.min(FIRST_RETRY_MS << Math.min(failures - 1, 20), retryInterval.toMillis()));
    }

    /** Half of the time that is left, so that the other half can absorb an outage. */
    long halfOf(Duration left) {
        // Nothing is left if the service's clock is behind ours.
        return Math.max(FIRST_RETRY_MS, left.isNegative() ? retryInterval.toMillis() : left.toMillis() / 2);
    }
}
