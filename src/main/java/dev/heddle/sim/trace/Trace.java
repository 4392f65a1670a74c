package dev.heddle.sim.trace;

import dev.heddle.sim.WorkloadJob;
import java.util.List;

/**
 * A workload as it was read. Its jobs are in the order of submission, and the first comes at time zero.
 *
 * @param format what it was read from, for people
 * @param warnings what was left out, and why
 */
public record Trace(String format, List<WorkloadJob> jobs, List<String> warnings) {
    public Trace {
        warnings = List.copyOf(warnings);
    }
}
