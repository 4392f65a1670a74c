package dev.heddle.manager.state;

import dev.heddle.api.AttemptId;
import dev.heddle.api.Launch;
import dev.heddle.api.Resources;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a master's ask that must survive a restart; the master sends the rest again. Keyed by attempt and id.
 *
 * @param launch for grants not yet sent to their nodes; it holds secrets
 */
public record AskRecord(
        AttemptId attempt,
        String id,
        Resources resources,
        int priority,
        int granted,
        @Nullable Launch launch) {

    public AskRecord {
        Objects.requireNonNull(attempt, "attempt is missing");
    }

    public AskRecord withLaunch(@Nullable Launch other) {
        return new AskRecord(attempt, id, resources, priority, granted, other);
    }
}
