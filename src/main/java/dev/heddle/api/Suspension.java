package dev.heddle.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A time for which a node is out of service, because it failed work that succeeded elsewhere.
 *
 * @param number 1 for the first; it rises while each suspension follows within an hour of the last
 * @param users whose work failed there
 * @param gpus the devices that the work had
 * @param turnBeganAt if the work was of one user alone, when that user's failures began to suspend nodes
 */
public record Suspension(
        Instant since,
        Instant until,
        int number,
        List<String> users,
        List<String> gpus,
        @Nullable Instant turnBeganAt) {
    public Suspension {
        Checks.required("since", since);
        Checks.required("until", until);
        users = Checks.list("users", users);
        gpus = Checks.list("gpus", gpus);
    }
}
