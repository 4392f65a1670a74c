package dev.heddle.agent.aggregation;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A site's settings for log aggregation.
 *
 * @param rollInterval between the writes for a running application that asks for them; null for none
 * @param retryFor how long after an application's end a failed write is tried again
 */
public record AggregationOptions(@Nullable Duration rollInterval, Duration retryFor) {}
