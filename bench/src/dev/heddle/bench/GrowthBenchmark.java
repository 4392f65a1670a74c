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
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.slf4j.LoggerFactory;

/**
 * What an operation costs when one thing is ten times as large. The real manager runs in this process, without HTTP,
 * whose cost no size changes; what is stored is on H2. The two sizes take turns, and each figure is the median of the
 * turns, in CPU time. It fails if an operation costs over twice as much, or a scan over twice as much for each item.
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
        System.out.printf("%n%-41s %,10d %,10d %7s%n", "microseconds, by " + grown, size, GROWTH * size, "ratio");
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
        int turns = options.number("turns");
        long turnNanos = TimeUnit.MILLISECONDS.toNanos(options.number("turnMs"));
        Operation.Timer[] timers = {small.timer(), large.timer()};
        double[][] micros = new double[timers.length][turns];
        for (int turn = -turns; turn < turns; turn++) {
            for (int size = 0; size < timers.length; size++) {
                micros[size][Math.max(0, turn)] = timers[size].microsEach(turnNanos);
            }
        }
        double ratio = median(micros[1]) / median(micros[0]);
        claims.check(
                ratio <= MAX_RATIO * (small.isScan() ? GROWTH : 1),
                "%-33s %,10.1f %,10.1f %7.2f%s",
                small.name(),
                median(micros[0]),
                median(micros[1]),
                ratio,
                small.isScan() ? "  a scan" : "");
    }

    private static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}
