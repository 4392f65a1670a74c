package dev.heddle.bench.versus;

import dev.heddle.bench.measure.Proc;
import dev.heddle.json.Json;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The table of ratios, for people and as JSON. */
final class Report {
    private static final String LINE = "%-10s %-44s %10s %10s %7s %8s  %s%n";
    private static final MathContext DIGITS = new MathContext(3);
    private static final double DISTURBING_CORES = 0.15;

    private final Set<String> warnings = new LinkedHashSet<>();
    private final List<Result> results = new ArrayList<>();
    private final String hardware = String.format(
            Locale.ROOT,
            "%d cores of %s, %.0f GiB, %s %s, Java %s",
            Runtime.getRuntime().availableProcessors(),
            Proc.processor(),
            Proc.memoryGib(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"),
            System.getProperty("java.version"));

    private record Result(Row row, List<Double> yarnRounds, List<Double> heddleRounds) {
        double yarn() {
            return Rounds.median(yarnRounds);
        }

        double heddle() {
            return Rounds.median(heddleRounds);
        }

        double ratio() {
            return heddle() / yarn();
        }

        boolean isCompared() {
            return !yarnRounds.isEmpty() && !heddleRounds.isEmpty();
        }

        boolean isMissed() {
            return isCompared() && !row.goal().isMet().test(ratio());
        }

        String verdict() {
            if (!isCompared()) {
                return "not compared";
            }
            if (row.goal().equals(Goal.NONE)) {
                return "";
            }
            return isMissed() ? "missed" : "met";
        }
    }

    /** A system that was left out has no rounds. */
    void add(Row row, Rounds yarn, Rounds heddle) {
        results.add(new Result(row, yarn.of(row.figure()), heddle.of(row.figure())));
        doubt(row.work() + " on YARN", yarn);
        doubt(row.work() + " on Heddle (" + row.setup() + ")", heddle);
    }

    private void doubt(String run, Rounds rounds) {
        if (Rounds.median(rounds.of(Figure.COMPILER_CORES)) > DISTURBING_CORES) {
            warnings.add(run + ": the server was still being compiled");
        }
        if (Rounds.median(rounds.of(Figure.OTHER_CORES)) > DISTURBING_CORES) {
            warnings.add(run + ": other processes were busy");
        }
    }

    boolean hasMisses() {
        return results.stream().anyMatch(Result::isMissed);
    }

    String table() {
        StringBuilder table =
                new StringBuilder(LINE.formatted("work", "figure", "YARN", "Heddle", "ratio", "wanted", "goal"));
        for (Result result : results) {
            Row row = result.row();
            table.append(LINE.formatted(
                    row.work().toString(),
                    row.title(),
                    text(result.yarn(), " " + row.figure().unit),
                    text(result.heddle(), " " + row.figure().unit),
                    text(result.ratio(), ""),
                    row.goal().text(),
                    result.verdict()));
        }
        warnings.forEach(warning -> table.append("warning: ").append(warning).append('\n'));
        return table
                + "\nFor cycle, the whole measured time; otherwise medians. The ratio is Heddle's figure over YARN's. On "
                + hardware + ".";
    }

    String json() {
        ObjectNode report = Json.mapper().createObjectNode().put("hardware", hardware);
        warnings.forEach(report.putArray("warnings")::add);
        ArrayNode rows = report.putArray("rows");
        for (Result result : results) {
            Row row = result.row();
            ObjectNode entry = rows.addObject()
                    .put("work", row.work().toString())
                    .put("figure", row.title().strip())
                    .put("heddleSetup", row.setup().toString())
                    .put("unit", row.figure().unit)
                    .put("yarn", number(result.yarn()))
                    .put("heddle", number(result.heddle()))
                    .put("ratio", number(result.ratio()))
                    .put("wanted", row.goal().text())
                    .put("goal", result.verdict())
                    .put("yarnTuning", row.tuning());
            ArrayNode yarn = entry.putArray("yarnRounds");
            result.yarnRounds().forEach(value -> yarn.add(number(value)));
            ArrayNode heddle = entry.putArray("heddleRounds");
            result.heddleRounds().forEach(value -> heddle.add(number(value)));
        }
        return Json.pretty(report);
    }

    private static String text(double value, String unit) {
        return Double.isFinite(value) ? BigDecimal.valueOf(value).round(DIGITS).toPlainString() + unit : "-";
    }

    /** JSON has no NaN. */
    private static Double number(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
