package dev.heddle.api;

import java.time.Instant;
import java.util.List;

/**
 * Use and demand over time.
 *
 * @param samples oldest first; a step in which no server led has none
 */
@Experimental
public record ClusterHistory(long stepMs, List<Sample> samples) {
    /** The means over the step that begins {@code at}. */
    public record Sample(Instant at, Resources resources, Resources used, Resources pending) {}

    public ClusterHistory {
        samples = Checks.list("samples", samples);
    }
}
