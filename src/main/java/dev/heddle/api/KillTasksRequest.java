package dev.heddle.api;

import org.jspecify.annotations.Nullable;

/**
 * Which tasks of a job to kill. Those that have ended stay as they are.
 *
 * @param task their group; may be null if the job has only one
 * @param indexes like {@code 3,5-9}; the whole group if null
 * @param reason ends up in the timeline and in the containers' diagnostics
 */
public record KillTasksRequest(
        @Nullable String task,
        @Nullable String indexes,
        @Nullable String reason) {
    public KillTasksRequest {
        Checks.name("task", task);
        if (task == null && indexes == null) {
            throw new IllegalArgumentException("give task, indexes or both");
        }
        if (indexes != null) {
            var unused = Indexes.parse(indexes);
        }
    }
}
