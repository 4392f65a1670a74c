package dev.heddle.api;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the scheduler knows of a {@link TaskSpec}. It has no command, variable or file, so any reader may see it. */
public record TaskGroup(
        String name,
        int count,
        List<String> after,
        Resources resources,
        boolean gang,
        @Nullable Duration timeout,
        @Nullable Integer maxParallel) {
    public TaskGroup {
        after = Checks.list("after", after);
    }

    @Internal
    public static TaskGroup of(TaskSpec spec) {
        return new TaskGroup(
                spec.name(), spec.count(), spec.after(), spec.size(), spec.gang(), spec.timeout(), spec.maxParallel());
    }
}
