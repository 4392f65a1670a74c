package dev.heddle.manager;

import dev.heddle.api.Cluster;
import dev.heddle.api.ClusterHistory;
import dev.heddle.api.ClusterHistory.Sample;
import dev.heddle.api.Resources;
import dev.heddle.json.Json;
import dev.heddle.manager.journal.StoredSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The cluster's totals over the last day. Each minute's steps are stored as one setting, which is replaced about a day
 * later, so a crash loses a minute at most.
 */
public final class LoadHistory {
    public static final Duration MAX_SPAN = Duration.ofHours(24);

    private static final String SETTING = "loadHistory.";
    private static final long STEP_MS = 10_000;
    private static final long MINUTE_MS = 60_000;
    private static final long MINUTES_KEPT = MAX_SPAN.toMinutes() + 10;
    private static final long MAX_STEPS_SHOWN = 360;

    private final StoredSettings settings;
    private final List<Sample> unsaved = new ArrayList<>();
    private final List<Sample> stepUnderWay = new ArrayList<>();

    LoadHistory(StoredSettings settings) {
        this.settings = settings;
    }

    public void add(Cluster totals, long nowMs) {
        Instant at = floor(nowMs, STEP_MS);
        if (!stepUnderWay.isEmpty() && !stepUnderWay.get(0).at().equals(at)) {
            unsaved.add(mean(stepUnderWay.get(0).at(), stepUnderWay));
            stepUnderWay.clear();
            long beganMs = unsaved.get(0).at().toEpochMilli();
            if (Math.abs(nowMs - beganMs) >= MINUTE_MS) {
                settings.set(settingOf(beganMs), Json.text(unsaved));
                unsaved.clear();
            }
        }
        List<String> shown = TrackedResources.of(totals);
        stepUnderWay.add(new Sample(
                at,
                only(shown, totals.resources()),
                only(shown, totals.used().minus(totals.usedOutOfService())),
                only(shown, totals.pending())));
    }

    /** The supplier does the work, and may be called on any thread. */
    public Supplier<ClusterHistory> last(Duration span, long nowMs) {
        long stepMs = STEP_MS * (1 + (span.toMillis() - 1) / (STEP_MS * MAX_STEPS_SHOWN));
        Instant from = floor(nowMs - span.toMillis(), stepMs);
        List<String> stored = LongStream.iterate(
                        nowMs, ms -> ms > from.toEpochMilli() - 2 * MINUTE_MS, ms -> ms - MINUTE_MS)
                .mapToObj(ms -> settings.get(settingOf(ms)))
                .flatMap(Optional::stream)
                .toList();
        List<Sample> recent = new ArrayList<>(unsaved);
        if (!stepUnderWay.isEmpty()) {
            recent.add(mean(stepUnderWay.get(0).at(), stepUnderWay));
        }
        return () -> inSteps(
                stepMs,
                Stream.concat(
                                stored.stream()
                                        .flatMap(text -> Stream.of(Json.mapper().readValue(text, Sample[].class))),
                                recent.stream())
                        .filter(sample -> !sample.at().isBefore(from)));
    }

    private static ClusterHistory inSteps(long stepMs, Stream<Sample> samples) {
        Map<Instant, List<Sample>> byStep = samples.collect(Collectors.groupingBy(
                sample -> floor(sample.at().toEpochMilli(), stepMs), TreeMap::new, Collectors.toList()));
        return new ClusterHistory(
                stepMs,
                byStep.entrySet().stream()
                        .map(step -> mean(step.getKey(), step.getValue()))
                        .toList());
    }

    private static String settingOf(long timeMs) {
        return SETTING + Math.floorMod(Math.floorDiv(timeMs, MINUTE_MS), MINUTES_KEPT);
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
