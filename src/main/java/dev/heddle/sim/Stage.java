package dev.heddle.sim;

import dev.heddle.api.Resources;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A group of a job's tasks that have the same size.
 *
 * @param size of each task
 * @param gang whether they start all together or not at all
 * @param durationsMs one for each task
 * @param timeout the limit that was declared for each task, which backfill needs; a longer task is cut to it
 * @param maxParallel how many may run at once
 * @param after the places in the job of the earlier stages that must end first; if null, the one before it
 */
public record Stage(
        Resources size,
        boolean gang,
        List<Long> durationsMs,
        @Nullable Duration timeout,
        @Nullable Integer maxParallel,
        @Nullable List<Integer> after) {
    /** Ten years. */
    public static final long MAX_DURATION_MS = Duration.ofDays(3653).toMillis();

    public Stage {
        durationsMs = List.copyOf(durationsMs);
        if (durationsMs.isEmpty()) {
            throw new IllegalArgumentException("a stage has no tasks");
        }
        for (long durationMs : durationsMs) {
            if (durationMs < 0 || durationMs > MAX_DURATION_MS) {
                throw new IllegalArgumentException("a task runs for " + durationMs + " ms; the range is 0 to 10 years");
            }
        }
    }

    public Stage(Resources size, boolean gang, List<Long> durationsMs) {
        this(size, gang, durationsMs, null, null, null);
    }

    /** Tasks that all take the same time. */
    public static Stage of(Resources size, boolean gang, int tasks, long durationMs) {
        return new Stage(size, gang, Collections.nCopies(tasks, durationMs));
    }

    public Stage withTimeout(@Nullable Duration timeout) {
        return new Stage(size, gang, durationsMs, timeout, maxParallel, after);
    }

    public int tasks() {
        return durationsMs.size();
    }

    long runMs(int index) {
        return Math.min(durationsMs.get(index), timeout == null ? Long.MAX_VALUE : timeout.toMillis());
    }

    /** How long it takes if only {@code maxParallel} holds its tasks back. */
    long idealMs() {
        PriorityQueue<Long> endsMs = new PriorityQueue<>();
        long lastMs = 0;
        for (int index = 0; index < tasks(); index++) {
            long startMs = maxParallel != null && endsMs.size() >= maxParallel ? endsMs.remove() : 0;
            endsMs.add(startMs + runMs(index));
            lastMs = Math.max(lastMs, startMs + runMs(index));
        }
        return lastMs;
    }
}
