package dev.heddle.server.metrics;

import dev.heddle.api.Application;
import dev.heddle.api.ExitReason;
import dev.heddle.api.FinalStatus;
import dev.heddle.api.NodeId;
import dev.heddle.api.Waiting;
import dev.heddle.manager.ClusterSnapshot;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.server.agents.Nudger;
import dev.heddle.server.engine.EngineListener;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Meter.MeterProvider;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Counts what the engine does, keeps its latest readings, and passes its nudges on. */
@Component
final class EngineMetrics implements EngineListener {
    private static final Logger LOG = LoggerFactory.getLogger(EngineMetrics.class);
    static final List<Integer> CALL_BUCKETS_MS = List.of(1, 2, 5, 10, 25, 100, 250, 500, 1000, 2500, 10_000);
    private static final List<Integer> GRANT_BUCKETS_MS =
            List.of(1, 5, 25, 100, 1000, 10_000, 60_000, 600_000, 3_600_000);

    private final Nudger nudger;
    private final UnreadableAppsGauge unreadable;
    private final Timer grantWait;
    private final Timer commitTime;
    private final Counter committedRows;
    private final Counter nudges;
    private final Counter overloads;
    private final Counter dispatcherTime;
    private final Counter failures;
    private final Counter illegalEvents;
    private final Counter warnings;
    private final Counter preemptions;
    private final Counter succeededContainers;
    private final Map<ExitReason, Counter> otherEndedContainers = new EnumMap<>(ExitReason.class);
    private final MeterProvider<Counter> endedApps;
    private volatile @Nullable ClusterSnapshot snapshot;
    private volatile @Nullable Waiting waiting;

    EngineMetrics(MeterRegistry registry, Nudger nudger) {
        this.nudger = nudger;
        unreadable = new UnreadableAppsGauge(registry);
        grantWait = histogram(registry, "heddle.grant.wait", "Time from ask to grant", GRANT_BUCKETS_MS);
        commitTime = histogram(registry, "heddle.commit.duration", "Time of a group commit", CALL_BUCKETS_MS);
        committedRows = counter(registry, "heddle.commit.rows", "Rows written to the store");
        nudges = counter(registry, "heddle.nudges", "Times that a node was asked to heartbeat at once");
        overloads = counter(registry, "heddle.dispatcher.refusals", "Calls refused because the queue was full");
        dispatcherTime = Counter.builder("heddle.dispatcher.cpu")
                .description("Processor time of the dispatcher")
                .baseUnit("seconds")
                .register(registry);
        failures = counter(registry, "heddle.engine.failures", "Times that the state in memory was dropped");
        illegalEvents = counter(registry, "heddle.illegal.events", "Events that a life cycle did not allow");
        warnings = counter(registry, "heddle.preemption.warnings", "Containers warned of preemption");
        preemptions = counter(registry, "heddle.preemptions", "Containers preempted after their grace");
        // Registered up front, since Prometheus sees no increase in a series whose first value is 1.
        succeededContainers = endedContainers(ExitReason.EXITED, true).register(registry);
        for (ExitReason reason : ExitReason.values()) {
            if (reason != ExitReason.UNKNOWN) {
                otherEndedContainers.put(reason, endedContainers(reason, false).register(registry));
            }
        }
        endedApps = Counter.builder("heddle.apps.ended")
                .description("Applications that have ended")
                .withRegistry(registry);
        List.of(FinalStatus.SUCCEEDED, FinalStatus.FAILED, FinalStatus.KILLED).forEach(this::endedApps);
    }

    MetricSnapshots clusterGauges() {
        ClusterSnapshot latest = snapshot;
        return latest == null ? MetricSnapshots.of() : ClusterGauges.of(latest, waiting);
    }

    @Override
    public void nudge(NodeId node, String url) {
        nudges.increment();
        nudger.nudge(node, url);
    }

    @Override
    public void nodeFailed(NodeId node, String why) {
        // Only the first line: a health report is the node's own text, and could forge log entries.
        LOG.warn("Node {} is {}", node, why.lines().findFirst().orElse(""));
    }

    @Override
    public void setAside(List<UnreadableApp> apps) {
        unreadable.show(apps);
    }

    @Override
    public void granted(long waitedMs) {
        grantWait.record(waitedMs, TimeUnit.MILLISECONDS);
    }

    @Override
    public void warnedOfPreemption() {
        warnings.increment();
    }

    @Override
    public void preempted() {
        preemptions.increment();
    }

    @Override
    public void containerEnded(ExitReason reason, boolean succeeded) {
        Objects.requireNonNull(succeeded ? succeededContainers : otherEndedContainers.get(reason))
                .increment();
    }

    @Override
    public void appEnded(Application app) {
        endedApps(app.finalStatus()).increment();
    }

    @Override
    public void published(ClusterSnapshot latest) {
        snapshot = latest;
        illegalEvents.increment(latest.illegalEvents() - illegalEvents.count());
    }

    @Override
    public void counted(Waiting latest) {
        waiting = latest;
    }

    @Override
    public void worked(long nanos) {
        dispatcherTime.increment(nanos / 1e9);
    }

    @Override
    public void committed(int rows, long nanos) {
        committedRows.increment(rows);
        commitTime.record(nanos, TimeUnit.NANOSECONDS);
    }

    @Override
    public void overloaded() {
        overloads.increment();
    }

    @Override
    public void failed() {
        failures.increment();
        forgetReadings();
    }

    @Override
    public void deposed() {
        unreadable.show(List.of());
        forgetReadings();
    }

    private void forgetReadings() {
        snapshot = null;
        waiting = null;
    }

    private static Counter.Builder endedContainers(ExitReason reason, boolean succeeded) {
        return Counter.builder("heddle.containers.ended")
                .description("Containers that have ended")
                .tags("reason", GaugeCollector.label(reason), "succeeded", Boolean.toString(succeeded));
    }

    private Counter endedApps(FinalStatus status) {
        return endedApps.withTag("final_status", GaugeCollector.label(status));
    }

    private static Counter counter(MeterRegistry registry, String name, String description) {
        return Counter.builder(name).description(description).register(registry);
    }

    static Timer histogram(MeterRegistry registry, String name, String description, List<Integer> bucketsMs) {
        return Timer.builder(name)
                .description(description)
                .serviceLevelObjectives(
                        bucketsMs.stream().map(Duration::ofMillis).toArray(Duration[]::new))
                .register(registry);
    }
}
