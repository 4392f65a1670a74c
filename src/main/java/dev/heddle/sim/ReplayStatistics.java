package dev.heddle.sim;

import dev.heddle.api.Reason;
import dev.heddle.api.Resources;
import dev.heddle.sim.ReplayResult.Finished;
import dev.heddle.sim.ReplayResult.Unfinished;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Records each event of a replay, for its queue and for the whole cluster. */
final class ReplayStatistics {
    /** Without a floor, the slowdown of the shortest jobs would drown that of all others. */
    private static final long SHORTEST_JOB_MS = 10_000;

    private final Resources capacity;
    private final QueueStatistics all = new QueueStatistics();
    private final Map<String, QueueStatistics> queues = new TreeMap<>();
    private final List<Unfinished> unfinished = new ArrayList<>();
    private long spanMs;
    private long failedTries;

    ReplayStatistics(Resources capacity) {
        this.capacity = capacity;
    }

    void held(LiveJob job, Resources size, long fromMs, long toMs) {
        spanMs = Math.max(spanMs, toMs);
        job.vcoreSeconds += size.vcores() * (double) (toMs - fromMs) / 1000;
        talliesOf(job).forEach(tally -> tally.held(size, fromMs, toMs));
    }

    void preempted(LiveJob job, Resources size, long fromMs, long toMs) {
        held(job, size, fromMs, toMs);
        talliesOf(job).forEach(tally -> tally.preempted(size, toMs - fromMs));
    }

    void failed(LiveJob job, Resources size, long fromMs, long toMs) {
        held(job, size, fromMs, toMs);
        failedTries++;
    }

    void finished(LiveJob job, long startMs, long endMs) {
        double slowdown =
                Math.max(1, (double) (endMs - job.submitMs) / (double) Math.max(SHORTEST_JOB_MS, job.job.idealMs()));
        Finished finished = new Finished(
                job.job.id(), job.queue, job.job.user(), job.submitMs, startMs, endMs, slowdown, job.vcoreSeconds);
        talliesOf(job).forEach(tally -> tally.finished(finished));
    }

    void refused(WorkloadJob job, String why) {
        all.refused++;
        unfinished.add(new Unfinished(job.id(), null, Unfinished.REFUSED, why));
    }

    void unfinished(LiveJob job, Reason reason) {
        talliesOf(job).forEach(tally -> tally.stuck++);
        unfinished.add(new Unfinished(job.job.id(), job.queue, reason.code(), reason.message()));
    }

    ReplayResult outcome(long suspensions) {
        String resource = busiestResource();
        double amount = (double) Math.max(1, capacity.amount(resource));
        return new ReplayResult(
                spanMs,
                resource,
                TimeSeries.stepMsFor(spanMs),
                all.figures("root", spanMs, resource, amount),
                queues.entrySet().stream()
                        .map(queue -> queue.getValue().figures(queue.getKey(), spanMs, resource, amount))
                        .toList(),
                all.finished.stream()
                        .sorted(Comparator.comparingLong(Finished::startMs).thenComparingLong(Finished::submitMs))
                        .toList(),
                List.copyOf(unfinished),
                failedTries,
                suspensions);
    }

    /** Cores, unless a larger part of another resource was used. */
    private String busiestResource() {
        String busiest = Resources.VCORES;
        for (String resource : capacity.amounts().keySet()) {
            if (load(resource) > load(busiest) * (1 + 1e-9)) {
                busiest = resource;
            }
        }
        return busiest;
    }

    private double load(String resource) {
        return all.held(resource).total() / (double) Math.max(1, capacity.amount(resource));
    }

    private List<QueueStatistics> talliesOf(LiveJob job) {
        return List.of(all, queues.computeIfAbsent(job.queue, unused -> new QueueStatistics()));
    }
}
