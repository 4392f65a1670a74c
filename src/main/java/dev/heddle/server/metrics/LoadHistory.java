package dev.heddle.server.metrics;

import dev.heddle.api.Cluster;
import dev.heddle.api.ClusterHistory;
import dev.heddle.api.ClusterHistory.Sample;
import dev.heddle.api.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** The cluster's totals over the last day, in memory. */
@Component
public final class LoadHistory {
    public static final Duration MAX_SPAN = Duration.ofHours(24);

    private static final long STEP_MS = 10_000;
    private static final long MAX_STEPS_SHOWN = 360;

    // Guarded by this.
    private final Deque<Sample> steps = new ArrayDeque<>();
    private final List<Sample> stepUnderWay = new ArrayList<>();

    synchronized void add(Cluster totals, long nowMs) {
        Instant at = floor(nowMs, STEP_MS);
        if (!stepUnderWay.isEmpty() && !stepUnderWay.get(0).at().equals(at)) {
            steps.add(mean(stepUnderWay.get(0).at(), stepUnderWay));
            stepUnderWay.clear();
        }
        while (!steps.isEmpty() && steps.getFirst().at().isBefore(at.minus(MAX_SPAN))) {
            steps.removeFirst();
        }
        List<String> shown = TrackedResources.of(totals);
        stepUnderWay.add(new Sample(
                at,
                only(shown, totals.resources()),
                only(shown, totals.used().minus(totals.usedOutOfService())),
                only(shown, totals.pending())));
    }

    public ClusterHistory last(Duration span, long nowMs) {
        long stepMs = STEP_MS * (1 + (span.toMillis() - 1) / (STEP_MS * MAX_STEPS_SHOWN));
        Instant from = floor(nowMs - span.toMillis(), stepMs);
        Map<Instant, List<Sample>> byStep = all().stream()
                .filter(sample -> !sample.at().isBefore(from))
                .collect(Collectors.groupingBy(
                        sample -> floor(sample.at().toEpochMilli(), stepMs), TreeMap::new, Collectors.toList()));
        return new ClusterHistory(
                stepMs,
                byStep.entrySet().stream()
                        .map(step -> mean(step.getKey(), step.getValue()))
                        .toList());
    }

    private synchronized List<Sample> all() {
        List<Sample> all = new ArrayList<>(steps);
        if (!stepUnderWay.isEmpty()) {
            all.add(mean(stepUnderWay.get(0).at(), stepUnderWay));
        }
        return all;
    }

    private static Instant floor(long timeMs, long stepMs) {
        return Instant.ofEpochMilli(timeMs - Math.floorMod(timeMs, stepMs));
    }

    private static Resources only(List<String> countables, Resources all) {
        Map<String, Long> kept = new HashMap<>();
        countables.forEach(name -> kept.put(name, all.amount(name)));
        return new Resources(all.memoryMb(), all.milliVcores(), kept);
    }

    private static Sample mean(Instant at, List<Sample> samples) {
        return new Sample(
                at, mean(samples, Sample::resources), mean(samples, Sample::used), mean(samples, Sample::pending));
    }

    /** Summed as doubles, since what is pending may be as much as a long holds. */
    private static Resources mean(List<Sample> samples, Function<Sample, Resources> part) {
        Map<String, Double> sums = new HashMap<>();
        for (Sample sample : samples) {
            part.apply(sample).amounts().forEach((name, amount) -> sums.merge(name, (double) amount, Double::sum));
        }
        Map<String, Long> means = new HashMap<>();
        sums.forEach((name, sum) -> means.put(name, Math.round(sum / samples.size())));
        return Resources.ofAmounts(means);
    }
}
