package dev.heddle.api;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A change to a live application; null fields stay unchanged. The fields from {@code held} on are for jobs.
 *
 * @param timeout of the whole application, from its submission
 * @param held whether no more of its tasks may start; those that run carry on
 * @param task the group that {@code taskTimeout} and {@code maxParallel} are for; every group if null
 * @param taskTimeout the longest that one try may run, also one that has started
 * @param maxParallel the most tasks of a group that run at once; none is stopped for it
 * @param count how many tasks a service has; {@code task} names it if the job has several
 */
public record AppChange(
        @Nullable String queue,
        @Nullable Integer priority,
        @Nullable Duration timeout,
        @Nullable Boolean held,
        @Nullable String task,
        @Nullable Duration taskTimeout,
        @Nullable Integer maxParallel,
        @Nullable Integer count) {
    public AppChange {
        Checks.range("count", count, 1, TaskSpec.MAX_SERVICE_COUNT);
        Checks.name("queue", queue);
        Checks.positive("timeout", timeout);
        Checks.name("task", task);
        Checks.positive("taskTimeout", taskTimeout);
        Checks.range("maxParallel", maxParallel, 1, Integer.MAX_VALUE);
        if (task != null && taskTimeout == null && maxParallel == null && count == null) {
            throw new IllegalArgumentException("task names a group, so give taskTimeout, maxParallel or count for it");
        }
    }

    /** Of the application as a whole. */
    public AppChange(@Nullable String queue, @Nullable Integer priority, @Nullable Duration timeout) {
        this(queue, priority, timeout, null, null, null, null, null);
    }

    public static AppChange ofHold(boolean held) {
        return new AppChange(null, null, null, held, null, null, null, null);
    }

    public static AppChange ofTasks(@Nullable String task, @Nullable Duration timeout, @Nullable Integer maxParallel) {
        return new AppChange(null, null, null, null, task, timeout, maxParallel, null);
    }

    public static AppChange ofCount(@Nullable String task, int count) {
        return new AppChange(null, null, null, null, task, null, null, count);
    }
}
