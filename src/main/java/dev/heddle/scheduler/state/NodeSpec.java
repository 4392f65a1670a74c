package dev.heddle.scheduler.state;

import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import java.util.Map;

/**
 * A node as the scheduler is told of it.
 *
 * @param available whether it takes new work and counts towards the cluster's size; if not, it keeps what it runs
 * @param why why it takes no new work, or will take none, for {@code why}'s messages; otherwise empty
 * @param drainAtMs when it is to be drained, or {@link #NO_DRAIN}. Until then it takes only work that ends in time
 */
public record NodeSpec(
        NodeId id,
        String rack,
        Resources resources,
        Map<String, String> labels,
        boolean available,
        String why,
        long drainAtMs) {
    public static final long NO_DRAIN = Long.MAX_VALUE;
}
