package dev.heddle.agent.aggregation;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A site's settings for log aggregation.
 *
 * @param rollInterval between the writes for a running application that asks for them; null for none
 * @param retention after which the site deletes aggregated logs; null if it keeps them
 */
public record AggregationOptions(
        @Nullable Duration rollInterval, @Nullable Duration retention) {}
