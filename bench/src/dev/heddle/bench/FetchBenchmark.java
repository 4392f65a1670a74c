package dev.heddle.bench;

import dev.heddle.bench.measure.Options;
import dev.heddle.bench.versus.FetchComparison;
import java.io.IOException;

/**
 * A container with many small files on HDFS, on an agent beside Hadoop's NodeManager. It exits with 1 if a goal is missed.
 *
 * <p>Arguments, with their defaults: {@code files=200 warmups=2 rounds=3}.
 */
public final class FetchBenchmark {
    private FetchBenchmark() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Options options = new Options("files=200 warmups=2 rounds=3", args);
        FetchComparison comparison =
                new FetchComparison(options.number("files"), options.number("warmups"), options.number("rounds"));
        System.exit(comparison.run() ? 0 : 1);
    }
}
