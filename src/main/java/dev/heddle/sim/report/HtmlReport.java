package dev.heddle.sim.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.heddle.sim.ReplayResult.Figures;
import dev.heddle.sim.report.Charts.Bars;
import dev.heddle.sim.report.Charts.Series;
import dev.heddle.sim.report.SimulationReport.Run;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;

/** A simulation as one page that needs no other file and runs no script. */
public final class HtmlReport {
    private final SimulationReport simulation;
    private final Markup page = new Markup();
    private final Charts charts = new Charts(page);

    private HtmlReport(SimulationReport simulation) {
        this.simulation = simulation;
    }

    public static String of(SimulationReport simulation) {
        return new HtmlReport(simulation).write();
    }

    private String write() {
        head();
        introduction();
        page.line("<div class=\"charts\">");
        overTime("Utilization", "%", 100, figures -> percent(figures.utilizationSeries()));
        overTime("Jobs waiting to start", "", 1, Figures::waitingSeries);
        byQueue("Waiting time, 95th percentile", ReportMetric.WAIT_P95);
        byQueue("Mean slowdown", ReportMetric.SLOWDOWN);
        simulation.runs().forEach(this::shares);
        page.line("</div>");
        table("Figures", ReportTable.of(simulation));
        UserTable.of(simulation).ifPresent(users -> table("Users", users));
        page.line("<p>A job waits from its submission to its first container. Its slowdown is its time in the system");
        page.line("over its time without any wait. Fairness is 1 if all jobs were slowed alike.</p>");
        page.line("</body></html>");
        return page.toString();
    }

    private void head() {
        page.line("<!DOCTYPE html>");
        page.line("<html lang=\"en\"><head><meta charset=\"utf-8\"/>");
        page.line("<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>");
        page.line("<title>Replay of %s</title><style>", simulation.source());
        page.verbatim(Uncheck.get(() -> IOUtils.toString(HtmlReport.class.getResource("report.css"), UTF_8)));
        page.line("</style></head><body>");
    }

    private void introduction() {
        page.line("<h1>Heddle replay</h1><p>%s</p><ul>", simulation.summary());
        simulation.warnings().forEach(warning -> page.line("<li>Warning: %s</li>", warning));
        for (Run run : simulation.runs()) {
            String prefix = simulation.prefix(run);
            page.line("<li><b>%s</b>%s. %s</li>", prefix, run.setting(), run.result());
            run.problems().forEach(problem -> page.line("<li><b>%s</b>%s</li>", prefix, problem));
        }
        page.line("</ul>");
    }

    private void overTime(String title, String unit, double top, Function<Figures, List<Double>> values) {
        List<Series> series = simulation.runs().stream()
                .map(run -> new Series(
                        legend(run),
                        run.outcome().stepMs(),
                        values.apply(run.outcome().all())))
                .toList();
        charts.lines(title, unit, top, spanMs(), series);
    }

    private void byQueue(String title, ReportMetric measure) {
        List<Run> runs = simulation.runs();
        List<Bars> groups = simulation.queues().stream()
                .map(queue -> new Bars(
                        queue,
                        runs.stream()
                                .map(run -> ReportTable.value(run, queue, measure))
                                .toList()))
                .toList();
        charts.bars(title, runs.stream().map(this::legend).toList(), groups, measure);
    }

    private void shares(Run run) {
        List<Figures> queues = run.outcome().queues();
        if (queues.size() < 2) {
            return;
        }
        List<Series> busiest = queues.stream()
                .sorted(Comparator.comparingDouble(Figures::utilization).reversed())
                .limit(Charts.COLOURS)
                .sorted(Comparator.comparing(Figures::queue))
                .map(queue -> new Series(queue.queue(), run.outcome().stepMs(), percent(queue.utilizationSeries())))
                .toList();
        String which = queues.size() > busiest.size() ? "of the " + busiest.size() + " busiest queues" : "by queue";
        charts.lines(simulation.prefix(run) + "Utilization " + which, "%", 100, spanMs(), busiest);
    }

    private void table(String title, ReportTable sheet) {
        page.line("<h2>%s</h2><div class=\"wide\"><table><thead><tr>", title);
        for (int i = 0; i < sheet.headings().size(); i++) {
            page.line(
                    i < sheet.nameColumns() ? "<th scope=\"col\" class=\"name\">%s</th>" : "<th scope=\"col\">%s</th>",
                    sheet.headings().get(i));
        }
        page.line("</tr></thead><tbody>");
        for (List<String> row : sheet.rows()) {
            page.line("<tr>");
            for (int i = 0; i < row.size(); i++) {
                page.line(i < sheet.nameColumns() ? "<th scope=\"row\">%s</th>" : "<td>%s</td>", row.get(i));
            }
            page.line("</tr>");
        }
        page.line("</tbody></table></div>");
    }

    private String legend(Run run) {
        return simulation.prefix(run) + "nodes: " + run.nodes() + ", queue file: " + run.queueFile();
    }

    private long spanMs() {
        return simulation.runs().stream()
                .mapToLong(run -> run.outcome().spanMs())
                .max()
                .orElse(0);
    }

    private static List<Double> percent(List<Double> fractions) {
        return fractions.stream().map(fraction -> Math.min(100, 100 * fraction)).toList();
    }
}
