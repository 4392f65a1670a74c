package dev.heddle.sim.report;

import dev.heddle.api.Resources;
import dev.heddle.sim.ReplayResult;
import dev.heddle.sim.ReplayResult.Figures;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One workload and its replays. It is also the document of {@code heddle simulate --json}.
 *
 * @param warnings what was left out of the trace
 * @param runs one, or two to compare
 */
public record SimulationReport(
        String source, String format, int jobs, long tasks, long seed, List<String> warnings, List<Run> runs) {

    /**
     * A replay on one cluster under one queue file.
     *
     * @param name A or B
     * @param capacity of all nodes together
     * @param queueFile where it came from
     */
    public record Run(String name, int nodes, Resources capacity, String queueFile, ReplayResult outcome) {
        public String setting() {
            return count(nodes, "node") + " (" + capacity + " in all), queue file: " + queueFile;
        }

        public String result() {
            return "The last task ends after " + ReportMetric.time(outcome.spanMs() / 1000.0) + ". Utilization is of "
                    + (outcome.resource().equals(Resources.MEMORY_MB) ? "memory" : outcome.resource()) + "."
                    + (outcome.failedTries() == 0
                            ? ""
                            : " The failing nodes failed a task " + count(outcome.failedTries(), "time")
                                    + ", and were suspended " + count(outcome.suspensions(), "time") + ".");
        }

        /** Empty if no job went to that queue in this run. */
        public Optional<Figures> figures(String queue) {
            return Stream.concat(Stream.of(outcome.all()), outcome.queues().stream())
                    .filter(figures -> figures.queue().equals(queue))
                    .findFirst();
        }

        /** A line for each reason why jobs did not finish, with the first such job. */
        public List<String> problems() {
            Map<String, List<ReplayResult.Unfinished>> byCode = outcome.unfinished().stream()
                    .collect(Collectors.groupingBy(ReplayResult.Unfinished::code, TreeMap::new, Collectors.toList()));
            return byCode.values().stream()
                    .map(jobs -> count(jobs.size(), "job") + " did not finish ("
                            + jobs.get(0).code() + "), such as " + jobs.get(0).id() + ": "
                            + jobs.get(0).message())
                    .toList();
        }
    }

    public String summary() {
        return source + " (" + format + "): " + count(jobs, "job") + ", " + count(tasks, "task") + ", seed " + seed;
    }

    public boolean compares() {
        return runs.size() > 1;
    }

    /** The root, and then the leaves of all runs; a lone leaf would only repeat the root. */
    public List<String> queues() {
        List<String> leaves = runs.stream()
                .flatMap(run -> run.outcome.queues().stream())
                .map(Figures::queue)
                .distinct()
                .sorted()
                .toList();
        String root = runs.get(0).outcome.all().queue();
        return leaves.size() < 2
                ? List.of(root)
                : Stream.concat(Stream.of(root), leaves.stream()).toList();
    }

    /** What starts a line that is about one run. */
    public String prefix(Run run) {
        return compares() ? run.name + ": " : "";
    }

    private static String count(long count, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", count, noun, count == 1 ? "" : "s");
    }
}
