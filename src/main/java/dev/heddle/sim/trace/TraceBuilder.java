package dev.heddle.sim.trace;

import dev.heddle.sim.WorkloadJob;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers the jobs of a trace, and counts those that cannot be replayed. */
final class TraceBuilder {
    private record LeftOut(int count, String first) {}

    private final String format;
    private final List<WorkloadJob> jobs = new ArrayList<>();
    private final Map<String, LeftOut> leftOut = new LinkedHashMap<>();

    TraceBuilder(String format) {
        this.format = format;
    }

    void add(WorkloadJob job) {
        jobs.add(job);
    }

    /** The reason completes "left out 3 jobs ...". */
    void leaveOut(String where, String reason) {
        leftOut.merge(reason, new LeftOut(1, where), (old, one) -> new LeftOut(old.count + 1, old.first));
    }

    Trace build() {
        List<String> warnings = new ArrayList<>();
        leftOut.forEach((reason, left) -> warnings.add(
                left.count == 1
                        ? "left out 1 job " + reason + " (" + left.first + ")"
                        : "left out " + left.count + " jobs " + reason + " (first: " + left.first + ")"));
        if (jobs.isEmpty()) {
            warnings.add(0, "there is no job to replay");
            throw new IllegalArgumentException(String.join("; ", warnings));
        }
        jobs.sort(Comparator.comparingLong(WorkloadJob::submitMs));
        long firstMs = jobs.get(0).submitMs();
        return new Trace(format, jobs.stream().map(job -> earlier(job, firstMs)).toList(), warnings);
    }

    private static WorkloadJob earlier(WorkloadJob job, long ms) {
        return new WorkloadJob(job.id(), job.submitMs() - ms, job.user(), job.queue(), job.priority(), job.stages());
    }
}
