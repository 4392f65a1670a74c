package dev.heddle.api;

import java.util.HashMap;
import java.util.Map;

/**
 * Counts what each user holds of a limited total. A user may take only a fraction of what the others leave free, so
 * some always remains for the next user. Not thread-safe.
 */
@Internal
public final class UserShares {
    private final long total;
    private final Map<String, Long> byUser = new HashMap<>();
    private long used;

    public UserShares(long total) {
        this.total = total;
    }

    /** Never refuses. A negative amount gives some back. */
    public void add(String user, long amount) {
        if (amount != 0) {
            used += amount;
            byUser.merge(user, amount, (before, added) -> before + added == 0 ? null : before + added);
        }
    }

    /** How much more the user may take; negative if they hold too much. */
    public long room(String user, double share) {
        long held = held(user);
        return (long) (Math.max(0, total - (used - held)) * share) - held;
    }

    public long held(String user) {
        return byUser.getOrDefault(user, 0L);
    }

    public long free() {
        return total - used;
    }

    public long total() {
        return total;
    }
}
