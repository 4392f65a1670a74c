package dev.heddle.sim;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One job of a workload.
 *
 * @param submitMs from any origin: the replay counts from the first submission
 * @param queue the one that it names; the queue file's placement rules decide where it goes
 */
public record WorkloadJob(
        String id, long submitMs, String user, @Nullable String queue, int priority, List<Stage> stages) {
    /** A thousand years, so that times can be added without overflow. */
    private static final long MAX_SUBMIT_MS = 100 * Stage.MAX_DURATION_MS;

    public WorkloadJob {
        stages = List.copyOf(stages);
        if (stages.isEmpty()) {
            throw new IllegalArgumentException("job " + id + " has no tasks");
        }
        if (submitMs < -MAX_SUBMIT_MS || submitMs > MAX_SUBMIT_MS) {
            throw new IllegalArgumentException(
                    "job " + id + " is submitted at " + submitMs + " ms, over 1,000 years off");
        }
    }

    /** How long it takes if it never waits for room. */
    public long idealMs() {
        long[] endsMs = new long[stages.size()];
        for (int place = 0; place < endsMs.length; place++) {
            long startMs = before(place).stream()
                    .mapToLong(earlier -> endsMs[earlier])
                    .max()
                    .orElse(0);
            endsMs[place] = startMs + stages.get(place).idealMs();
        }
        return Arrays.stream(endsMs).max().orElseThrow();
    }

    /** The places of the stages that must end before this one starts. */
    List<Integer> before(int place) {
        return Objects.requireNonNullElse(stages.get(place).after(), place == 0 ? List.of() : List.of(place - 1));
    }
}
