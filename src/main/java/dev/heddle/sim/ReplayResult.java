package dev.heddle.sim;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/**
 * What a replay found; docs/simulate.md defines the figures. Times count from the first submission.
 *
 * @param spanMs until the last task ended
 * @param resource the one of which the largest part was used, by its name in JSON; utilization is measured in it
 * @param stepMs the time that each point of a series covers; all series have the same length, at most 256
 * @param all the whole cluster, under the name {@code root}
 * @param queues the leaves that took a job, by path
 * @param finished in the order of their starts
 * @param unfinished in the order in which they were given up
 * @param failedTries how often a failing node failed a task
 * @param suspensions how often a node was taken out of service for that
 */
public record ReplayResult(
        long spanMs,
        String resource,
        long stepMs,
        Figures all,
        List<Figures> queues,
        List<Finished> finished,
        List<Unfinished> unfinished,
        long failedTries,
        long suspensions) {

    /**
     * The figures of a queue, or of all. Waits, slowdowns and fairness are of the jobs that finished.
     *
     * @param jobs how many finished
     * @param refused how many were refused at submission; they have no queue, so they count only in {@code all}
     * @param stuck how many were accepted, but failed or could never run to their end
     * @param waitSeconds from submission to the first container
     * @param slowdown time in the system over the time without any wait, the latter counted as at least 10 s
     * @param utilization the part of the cluster that it held, from 0 to 1
     * @param fairness Jain's index of the jobs' speeds, which are 1 over their slowdowns: 1 if all were slowed alike
     * @param preemptedVcoreSeconds the work that preempted tasks had done, and lost
     * @param utilizationSeries the mean in each step
     * @param waitingSeries the mean number of jobs that had not started, in each step
     */
    public record Figures(
            String queue,
            int jobs,
            int refused,
            int stuck,
            Spread waitSeconds,
            Spread slowdown,
            double utilization,
            double fairness,
            long preemptedTasks,
            double preemptedVcoreSeconds,
            List<Double> utilizationSeries,
            List<Double> waitingSeries) {}

    /** Percentiles are by nearest rank. All are 0 if there are no values. */
    public record Spread(double mean, double median, double p95, double p99, double max) {
        public static Spread of(DoubleStream values) {
            double[] sorted = values.sorted().toArray();
            if (sorted.length == 0) {
                return new Spread(0, 0, 0, 0, 0);
            }
            return new Spread(
                    Arrays.stream(sorted).sum() / sorted.length,
                    percentile(sorted, 50),
                    percentile(sorted, 95),
                    percentile(sorted, 99),
                    percentile(sorted, 100));
        }

        private static double percentile(double[] sorted, long percent) {
            return sorted[(int) ((percent * sorted.length + 99) / 100) - 1];
        }
    }

    /** @param vcoreSeconds what its tasks held, preempted ones included */
    public record Finished(
            String id,
            String queue,
            String user,
            long submitMs,
            long startMs,
            long endMs,
            double slowdown,
            double vcoreSeconds) {
        public long waitMs() {
            return startMs - submitMs;
        }
    }

    /**
     * A job that was refused, failed, or could never run to its end.
     *
     * @param queue null if it was refused
     * @param code {@link #REFUSED}, {@link #FAILED}, or the code of its reason for waiting
     */
    public record Unfinished(String id, @Nullable String queue, String code, String message) {
        public static final String REFUSED = "REFUSED";
        public static final String FAILED = "FAILED";
    }
}
