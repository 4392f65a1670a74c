package dev.heddle.bench;

import dev.heddle.bench.measure.Options;
import dev.heddle.bench.versus.SparkComparison;
import java.io.IOException;
import java.nio.file.Path;

/**
 * A Spark SQL job on YARN, and after each step of a move to Heddle. It needs Spark in {@code SPARK_HOME}, and Python.
 *
 * <p>Arguments, with their defaults: {@code rows=2000000 warmups=1 rounds=3}.
 */
public final class SparkBenchmark {
    private SparkBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Options options = new Options("rows=2000000 warmups=1 rounds=3", args);
        String home = System.getenv("SPARK_HOME");
        if (home == null) {
            throw new IllegalStateException("set SPARK_HOME to the folder of a Spark 3.5 or newer");
        }
        new SparkComparison(Path.of(home), options.number("rows"), options.number("warmups"), options.number("rounds"))
                .run();
    }
}
