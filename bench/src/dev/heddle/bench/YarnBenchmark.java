package dev.heddle.bench;

import dev.heddle.bench.versus.Comparison;
import picocli.CommandLine;

/** Heddle beside Hadoop YARN; {@code --help} lists the arguments. */
public final class YarnBenchmark {
    private YarnBenchmark() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new Comparison())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(args));
    }
}
