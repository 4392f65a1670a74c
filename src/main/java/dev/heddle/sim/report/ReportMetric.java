package dev.heddle.sim.report;

import dev.heddle.sim.ReplayResult.Figures;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The figures that a report shows for each queue, and how people read them. */
enum ReportMetric {
    JOBS("jobs", Figures::jobs),
    UNFINISHED("unfinished", figures -> figures.refused() + figures.stuck()),
    WAIT_MEDIAN("wait p50", figures -> figures.waitSeconds().median()),
    WAIT_P95("wait p95", figures -> figures.waitSeconds().p95()),
    WAIT_P99("wait p99", figures -> figures.waitSeconds().p99()),
    SLOWDOWN("slowdown", figures -> figures.slowdown().mean()),
    SLOWDOWN_P95("slowdown p95", figures -> figures.slowdown().p95()),
    UTILIZATION("utilization", figures -> 100 * figures.utilization()),
    FAIRNESS("fairness", Figures::fairness),
    PREEMPTED("preempted", figures -> (double) figures.preemptedTasks()),
    LOST("lost vcore-h", figures -> figures.preemptedVcoreSeconds() / 3600);

    final String label;

    @SuppressWarnings("ImmutableEnumChecker") // The functions hold no state.
    private final ToDoubleFunction<Figures> value;

    ReportMetric(String label, ToDoubleFunction<Figures> value) {
        this.label = label;
        this.value = value;
    }

    double of(Figures figures) {
        return value.applyAsDouble(figures);
    }

    /** Without a finished job there is no wait to speak of, and a zero would read as a good one. */
    boolean isKnown(Figures figures) {
        return switch (this) {
            case JOBS, UNFINISHED, UTILIZATION, PREEMPTED, LOST -> true;
            default -> figures.jobs() > 0;
        };
    }

    String format(double value) {
        return switch (this) {
            case JOBS, UNFINISHED, PREEMPTED -> String.format(Locale.ROOT, "%,.0f", value);
            case WAIT_MEDIAN, WAIT_P95, WAIT_P99 -> time(value);
            case UTILIZATION -> String.format(Locale.ROOT, "%.1f%%", value);
            case SLOWDOWN, SLOWDOWN_P95, FAIRNESS, LOST -> String.format(Locale.ROOT, "%,.2f", value);
        };
    }

    /** The difference with its sign, or nothing if it is too small to show. */
    String change(double from, double to) {
        String size = format(Math.abs(to - from));
        return size.equals(format(0)) ? "" : (to > from ? "+" : "-") + size.replace("%", " points");
    }

    static String time(double seconds) {
        long whole = Math.round(seconds);
        if (seconds < 59.95) {
            return String.format(Locale.ROOT, "%.1fs", seconds);
        }
        if (whole < 3600) {
            return String.format(Locale.ROOT, "%dm%02ds", whole / 60, whole % 60);
        }
        return whole < 86_400
                ? String.format(Locale.ROOT, "%dh%02dm", whole / 3600, whole / 60 % 60)
                : String.format(Locale.ROOT, "%dd%02dh", whole / 86_400, whole / 3600 % 24);
    }
}
