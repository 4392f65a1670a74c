package dev.heddle.bench;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import dev.heddle.bench.growth.LiveScene;
import dev.heddle.bench.growth.Operation;
import dev.heddle.bench.growth.Scene;
import dev.heddle.bench.growth.StoredScene;
import dev.heddle.bench.measure.Claims;
import dev.heddle.bench.measure.Options;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * What an operation costs when one thing is ten times as large. The real manager runs in this process, without HTTP,
 * whose cost no size changes; what is stored is on H2. The two sizes take turns, and each figure is the median of the
 * turns, in CPU time. It fails if the dispatcher's part of an operation costs over twice as much. Work in the store fails
 * if it costs over twice as much, or, for a scan, over twice as much for each row.
 *
 * <pre>
 * nodes=1000    the smaller size, as are the next five
 * apps=1000     live jobs
 * queues=100    leaves
 * tasks=10000   in each live job
 * history=1000  ended jobs in the store; a multiple of 125, and at least 1000
 * ran=2000      ended tasks of one job in the store
 * turns=5       of each size, after as many that warm it up
 * turnMs=20     the length of one
 * only=         one of the six sizes, to leave out the others
 * </pre>
 */
public final class GrowthBenchmark {
    private static final String DEFAULTS =
            "nodes=1000 apps=1000 queues=100 tasks=10000 history=1000 ran=2000 turns=5 turnMs=20 only=";
    private static final List<String> LIVE = List.of("nodes", "apps", "queues", "tasks");
    private static final List<String> STORED = List.of("history", "ran");
    private static final int GROWTH = 10;
    private static final double MAX_RATIO = 2;

    /** In microseconds, at the two sizes. */
    private record Costs(double small, double large) {
        double ratio() {
            return large / small;
        }

        String text() {
            return "%,10.1f %,10.1f %7.2f".formatted(small, large, ratio());
        }
    }

    private final Options options;
    private final Rig rig = new Rig();
    private final Claims claims = new Claims();

    private GrowthBenchmark(Options options) throws IOException {
        this.options = options;
    }

    public static void main(String[] args) throws IOException {
        ((Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.WARN);
        new GrowthBenchmark(new Options(DEFAULTS, args)).run();
    }

    private void run() {
        String only = options.text("only");
        if (!only.isEmpty() && !LIVE.contains(only) && !STORED.contains(only)) {
            throw new IllegalArgumentException("only is " + only + "; it must be one of " + LIVE + " or " + STORED);
        }
        for (String grown : LIVE) {
            compare(
                    grown,
                    times -> new LiveScene(
                            size("nodes", grown, times),
                            size("apps", grown, times),
                            size("queues", grown, times),
                            size("tasks", grown, times)));
        }
        for (String grown : STORED) {
            compare(
                    grown,
                    times -> new StoredScene(
                            rig.path(grown + times), size("history", grown, times), size("ran", grown, times)));
        }
        claims.exit();
    }

    private int size(String key, String grown, int times) {
        return options.number(key) * (key.equals(grown) ? times : 1);
    }

    private void compare(String grown, IntFunction<Scene> scenes) {
        if (!options.text("only").isEmpty() && !options.text("only").equals(grown)) {
            return;
        }
        int size = options.number(grown);
        System.out.printf("%n%-41s %29s   %29s%n", "", "on the dispatcher", "in all");
        String sizes = "%,10d %,10d %7s".formatted(size, GROWTH * size, "ratio");
        System.out.printf("%-41s %s   %s%n", "microseconds, by " + grown, sizes, sizes);
        try (Scene small = scenes.apply(1);
                Scene large = scenes.apply(GROWTH)) {
            List<Operation> ofSmall = small.operations();
            List<Operation> ofLarge = large.operations();
            for (int i = 0; i < ofSmall.size(); i++) {
                compare(ofSmall.get(i), ofLarge.get(i));
            }
        }
    }

    private void compare(Operation small, Operation large) {
        Optional<Costs> onDispatcher = measure(small.onDispatcher(), large.onDispatcher());
        Costs whole =
                measure(small.whole(), large.whole()).or(() -> onDispatcher).orElseThrow();
        claims.check(
                onDispatcher.orElse(whole).ratio() <= MAX_RATIO * (small.isScan() ? GROWTH : 1),
                "%-33s %29s   %s%s",
                small.name(),
                onDispatcher.map(Costs::text).orElse(""),
                whole.text(),
                small.isScan() ? "  a scan" : "");
    }

    private Optional<Costs> measure(@Nullable IntConsumer small, @Nullable IntConsumer large) {
        if (small == null || large == null) {
            return Optional.empty();
        }
        int turns = options.number("turns");
        long turnNanos = TimeUnit.MILLISECONDS.toNanos(options.number("turnMs"));
        Operation.Timer[] timers = {new Operation.Timer(small), new Operation.Timer(large)};
        double[][] micros = new double[timers.length][turns];
        for (int turn = -turns; turn < turns; turn++) {
            for (int size = 0; size < timers.length; size++) {
                micros[size][Math.max(0, turn)] = timers[size].microsEach(turnNanos);
            }
        }
        return Optional.of(new Costs(median(micros[0]), median(micros[1])));
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
