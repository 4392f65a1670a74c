package dev.heddle.api;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Why an application waits, or why it failed.
 *
 * @param reasons empty when it has all that it asked for, or succeeded
 * @param estimatedStartAt when its next container or gang should start, if the running tasks use their whole timeouts;
 *     null where that would be a guess
 */
public record Why(List<Reason> reasons, @Nullable Instant estimatedStartAt) {
    public Why {
        reasons = Checks.list("reasons", reasons);
    }

    /** With no estimate. */
    public Why(List<Reason> reasons) {
        this(reasons, null);
    }
}
