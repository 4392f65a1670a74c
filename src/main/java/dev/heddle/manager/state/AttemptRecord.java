package dev.heddle.manager.state;

import dev.heddle.api.Attempt;
import java.util.Objects;

/**
 * An attempt as of its last durable change.
 *
 * @param counted whether its failure counts against {@code maxAttempts}
 */
public record AttemptRecord(Attempt attempt, boolean counted) {
    public AttemptRecord {
        Objects.requireNonNull(attempt, "attempt is missing");
    }
}
