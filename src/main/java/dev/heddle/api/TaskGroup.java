package dev.heddle.api;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a {@link TaskSpec} that any reader may see: all but its command, variables and files.
 * {@code after} includes the groups whose outputs it takes.
 *
 * @param tasks only where the counts were asked for
 */
public record TaskGroup(
        String name,
        int count,
        List<String> after,
        Resources resources,
        boolean gang,
        @Nullable Duration timeout,
        @Nullable Integer maxParallel,
        boolean service,
        @Nullable TaskCounts tasks) {
    public TaskGroup {
        after = Checks.list("after", after);
    }

    @Internal
    public static TaskGroup of(TaskSpec spec, @Nullable TaskCounts tasks) {
        return new TaskGroup(
                spec.name(),
                spec.count(),
                spec.dependencies(),
                spec.size(),
                spec.gang(),
                spec.timeout(),
                spec.maxParallel(),
                spec.service(),
                tasks);
    }
}
