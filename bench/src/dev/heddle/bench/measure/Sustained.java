package dev.heddle.bench.measure;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/**
 * Consecutive rounds taken as one span, so that a stall counts in full.
 *
 * @param rate containers a second; {@code slowest} and {@code fastest} are those of single rounds
 * @param serverMicros CPU time a container, as are the next two
 */
public record Sustained(
        double rate, double slowest, double fastest, double serverMicros, double databaseMicros, double driverMicros) {

    public static Sustained of(List<Round> rounds) {
        DoubleSummaryStatistics rates = statistics(rounds, Round::containersPerSecond);
        double microsPerCore = 1e6 / rates.getAverage();
        return new Sustained(
                rates.getAverage(),
                rates.getMin(),
                rates.getMax(),
                microsPerCore * statistics(rounds, Round::serverCores).getAverage(),
                microsPerCore * statistics(rounds, Round::databaseCores).getAverage(),
                microsPerCore * statistics(rounds, Round::driverCores).getAverage());
    }

    private static DoubleSummaryStatistics statistics(List<Round> rounds, ToDoubleFunction<Round> figure) {
        return rounds.stream().mapToDouble(figure).summaryStatistics();
    }

    public String text() {
        return String.format(
                Locale.ROOT,
                "%,.0f containers a second (slowest round %,.0f, fastest %,.0f)%n"
                        + "CPU a container: server %.1f us, database's own processes %.1f us, driver %.1f us",
                rate,
                slowest,
                fastest,
                serverMicros,
                databaseMicros,
                driverMicros);
    }
}
