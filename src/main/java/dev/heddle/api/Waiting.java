package dev.heddle.api;

import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * A summary of the waiting applications. Each application is counted once, under its most binding reason, and each
 * container under its own.
 *
 * @param at when the count began
 * @param reasons that with the most applications first
 */
@Experimental
public record Waiting(Instant at, List<Group> reasons) {
    /** Every reason for waiting, the most binding first. */
    @Internal
    public static final List<String> CODES = List.of(
            "NO_NODES",
            "TOO_LARGE",
            "NO_MATCHING_NODE",
            "NODES_UNHEALTHY",
            "MAX_RUNNING_APPS",
            "MASTER_SHARE",
            "QUEUE_MAX",
            "USER_LIMIT",
            "PREEMPTION_PENDING",
            "RESERVED",
            "LOWER_PRIORITY",
            "USER_SHARE",
            "GANG_WAIT",
            "CLUSTER_FULL",
            "LOCALITY_WAIT",
            "IN_LINE",
            "AVOIDS_NODE",
            "MAX_PARALLEL",
            "DEPENDENCY",
            "AFTER_APP",
            "HELD",
            "TOKEN_RENEWAL",
            "MASTER_STARTING");

    /**
     * @param code as in {@link Reason}
     * @param containers asked for and not yet granted, also of applications that are counted under another reason
     * @param queues how many of the applications are in each leaf, the most first
     * @param examples the oldest few
     */
    public record Group(
            String code,
            int apps,
            long containers,
            Resources resources,
            Map<String, Integer> queues,
            List<AppId> examples) {}

    public Waiting {
        reasons = Checks.list("reasons", reasons);
    }
}
