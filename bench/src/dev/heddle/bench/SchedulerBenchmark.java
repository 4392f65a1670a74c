package dev.heddle.bench;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.api.Placement;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.InvariantChecker;
import dev.heddle.scheduler.Scheduler;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/**
 * The scheduler alone, on a full cluster under hierarchical DRF where every application always wants more. One
 * operation is one placement, with the releases that make room for it, oldest container first.
 */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(
        value = 1,
        jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseParallelGC"})
public class SchedulerBenchmark implements Scheduler.Listener {
    private static final Resources NODE = Resources.of(64 * 1024, 16);
    private static final int LEAVES_A_PARENT = 5;

    /** 1 is 1,000 nodes, 100 applications and 10 leaf queues; 10 is ten times each. */
    @Param({"1", "10"})
    public int scale;

    /** How many different container sizes the applications ask for. */
    @Param({"1", "8"})
    public int sizes;

    private final Deque<Allocation> running = new ArrayDeque<>();
    private Scheduler scheduler;
    private long placed;
    private long counted;

    @Setup
    public void fillCluster() {
        int parents = 2 * scale;
        QueueConfig root = QueueConfig.of(
                "root",
                IntStream.range(0, parents).mapToObj(SchedulerBenchmark::parent).toArray(QueueConfig[]::new));
        scheduler = new Scheduler(SchedulerConfig.of(root), () -> placed / 1000, this);
        for (int node = 0; node < 1000 * scale; node++) {
            scheduler.putNode(new NodeSpec(
                    new NodeId("n" + node, 8042), "/r" + node / 40, NODE, Map.of(), true, "", NodeSpec.NO_DRAIN));
        }
        for (int app = 0; app < 100 * scale; app++) {
            AppId id = new AppId(1, app + 1);
            int leaf = app % (parents * LEAVES_A_PARENT);
            scheduler.addApp(
                    id, "user" + app % 50, "root.p" + leaf / LEAVES_A_PARENT + ".q" + leaf % LEAVES_A_PARENT, 0, false);
            int size = app % sizes;
            Resources each = Resources.of(2048L * (1 + size % 4), size < 4 ? 1 : 2);
            scheduler.ask(
                    id,
                    new ResourceRequest("work", each, 0, Placement.ANYWHERE, false, ResourceRequest.UNLIMITED),
                    Integer.MAX_VALUE);
        }
        scheduler.schedule(Integer.MAX_VALUE);
        counted = placed;
    }

    @Benchmark
    public void placement() {
        while (placed == counted) {
            scheduler.release(running.remove());
            scheduler.schedule(Integer.MAX_VALUE);
        }
        counted++;
    }

    /** A scheduler that left the cluster empty would be quick for the wrong reason. */
    @TearDown
    public void checkBooks() {
        if (!InvariantChecker.of(scheduler).isEmpty()
                || scheduler.used().vcores() < 0.8 * scheduler.capacity().vcores()) {
            throw new IllegalStateException("using " + scheduler.used() + " of " + scheduler.capacity() + "; "
                    + InvariantChecker.of(scheduler));
        }
    }

    @Override
    public void granted(List<Allocation> allocations) {
        running.addAll(allocations);
        placed += allocations.size();
    }

    @Override
    public void warn(Allocation allocation, long deadlineMs) {
        throw new IllegalStateException("no queue here preempts");
    }

    @Override
    public void spare(Allocation allocation) {
        throw new IllegalStateException("no queue here preempts");
    }

    @Override
    public void preempt(Allocation allocation, String why) {
        throw new IllegalStateException("no queue here preempts");
    }

    private static QueueConfig parent(int number) {
        return QueueConfig.of(
                "p" + number,
                IntStream.range(0, LEAVES_A_PARENT)
                        .mapToObj(leaf -> QueueConfig.of("q" + leaf).with(queue -> queue.weight = 1 + leaf))
                        .toArray(QueueConfig[]::new));
    }

    public static void main(String[] args) throws RunnerException {
        List<RunResult> results = List.copyOf(new Runner(new OptionsBuilder()
                        .include(SchedulerBenchmark.class.getName())
                        .build())
                .run());
        System.out.printf(
                "%n%-6s %22s %22s %12s%n", "sizes", "placements/s, scale 1", "placements/s, scale 10", "cost ratio");
        for (String sizes : List.of("1", "8")) {
            double small = rate(results, "1", sizes);
            double large = rate(results, "10", sizes);
            System.out.printf("%-6s %,22.0f %,22.0f %12.2f%n", sizes, small, large, small / large);
        }
    }

    private static double rate(List<RunResult> results, String scale, String sizes) {
        return results.stream()
                .filter(result -> result.getParams().getParam("scale").equals(scale)
                        && result.getParams().getParam("sizes").equals(sizes))
                .findFirst()
                .orElseThrow()
                .getPrimaryResult()
                .getScore();
    }
}
