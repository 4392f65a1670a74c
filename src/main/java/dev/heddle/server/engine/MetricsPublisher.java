package dev.heddle.server.engine;

import dev.heddle.api.Waiting;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.manager.ClusterSnapshot;
import dev.heddle.manager.ClusterViews;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Collects the cluster's metrics on the dispatcher. The pause after each collection is proportional to its cost, so a
 * large cluster gets older figures instead of slower scheduling.
 */
final class MetricsPublisher {
    private static final Logger LOG = LoggerFactory.getLogger(MetricsPublisher.class);
    private static final long INTERVAL_MS = 1000;
    private static final long AFTER_FAILURE_MS = 5000;
    private static final int SNAPSHOT_ONE_PART_IN = 50;
    private static final int WAITING_SCAN_ONE_PART_IN = 33;
    private static final long WAITING_SCAN_SLICE_NANOS = 3_000_000;

    private final Dispatcher dispatcher;
    private final ClusterViews views;
    private final EngineListener listener;
    private final BooleanSupplier serving;
    private long workedNanos;
    private long otherThreadsNanos;
    private volatile long lastTickMs;

    MetricsPublisher(Dispatcher dispatcher, ClusterViews views, EngineListener listener, BooleanSupplier serving) {
        this.dispatcher = dispatcher;
        this.views = views;
        this.listener = listener;
        this.serving = serving;
        this.lastTickMs = dispatcher.nowMs();
    }

    void start() {
        repeat(this::tick);
        repeat(this::snapshot);
        repeat(this::scanWaiting);
    }

    /** How long the dispatcher's once-a-second timer is overdue. Any thread may call it. */
    long stalledMs(long nowMs) {
        return Math.max(0, nowMs - lastTickMs - INTERVAL_MS);
    }

    /** Runs dispatcher work on the calling thread, and adds its time to the dispatcher's CPU metric. */
    void counting(Runnable work) {
        // Uses wall time, since reading the thread's CPU time costs more than handling a heartbeat.
        long start = System.nanoTime();
        work.run();
        otherThreadsNanos += System.nanoTime() - start;
    }

    private void repeat(LongSupplier workThenPauseMs) {
        if (serving.getAsBoolean()) {
            dispatcher.schedule(attempt(workThenPauseMs), () -> repeat(workThenPauseMs));
        }
    }

    /** Collecting changes nothing, so after a failure the previous figures simply remain. */
    private static long attempt(LongSupplier workThenPauseMs) {
        try {
            return workThenPauseMs.getAsLong();
        } catch (RuntimeException | AssertionError | StackOverflowError bug) {
            LOG.error("Cannot read the cluster for the metrics", bug);
            return AFTER_FAILURE_MS;
        }
    }

    private long tick() {
        lastTickMs = dispatcher.nowMs();
        long total = ThreadCpuTime.nanos() + otherThreadsNanos;
        listener.worked(total - workedNanos);
        workedNanos = total;
        return INTERVAL_MS;
    }

    private long snapshot() {
        long start = ThreadCpuTime.nanos();
        ClusterSnapshot snapshot = views.snapshot();
        views.loadHistory()
                .add(snapshot.cluster(), dispatcher.clock().wallTime().toEpochMilli());
        listener.published(snapshot);
        return Math.max(INTERVAL_MS, ThreadCpuTime.pauseMs(start, SNAPSHOT_ONE_PART_IN));
    }

    private long scanWaiting() {
        long start = ThreadCpuTime.nanos();
        long sliceStart = System.nanoTime();
        Optional<Waiting> result =
                views.waitingScan().advance(() -> System.nanoTime() - sliceStart < WAITING_SCAN_SLICE_NANOS);
        result.ifPresent(listener::counted);
        return Math.max(result.isPresent() ? INTERVAL_MS : 1, ThreadCpuTime.pauseMs(start, WAITING_SCAN_ONE_PART_IN));
    }
}
