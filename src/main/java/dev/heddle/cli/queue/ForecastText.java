package dev.heddle.cli.queue;

import dev.heddle.api.Forecast;
import dev.heddle.api.Forecast.AppStart;
import dev.heddle.api.Forecast.Cause;
import dev.heddle.api.Forecast.CauseCounts;
import dev.heddle.api.Forecast.PreemptedContainer;
import dev.heddle.api.Forecast.QueueChange;
import dev.heddle.api.Forecast.StrandedApp;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.TextFormat;
import java.time.Duration;
import java.time.Instant;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Formats a dry run's forecast for the terminal. */
final class ForecastText {
    private static final int MAX_ROWS = 20;

    private ForecastText() {}

    static String of(Forecast forecast) {
        return String.join(
                "\n\n",
                queues(forecast),
                section("Applications that get containers", forecast.startCounts(), forecast.starts(), starts()),
                section("Containers preempted", forecast.preemptionCounts(), forecast.preemptions(), preemptions()),
                section("Applications stranded", forecast.strandedCounts(), forecast.stranded(), stranded()),
                ending(forecast));
    }

    private static String queues(Forecast forecast) {
        QueueChange root = forecast.queues().get(0);
        Table<QueueChange> table = new Table<QueueChange>()
                .indentedBy(queue -> QueuesCommand.depth(queue.path()))
                .column("QUEUE", queue -> queue.path() + statusSuffix(queue))
                .column("MIN", queue -> change(queue, root, QueueInfo::min, true))
                .column("MAX", queue -> change(queue, root, QueueInfo::max, false))
                .column("FAIR SHARE", queue -> change(queue, root, QueueInfo::fairShare, true))
                .column("USED", queue -> change(queue, root, ForecastText::used, true))
                .column(
                        "USED WITHOUT THE FILE",
                        queue -> share(queue.anyway(), root.anyway(), ForecastText::used, true));
        int hidden = forecast.queueCount() - forecast.queues().size();
        return "Shares of the cluster, now -> with the file\n" + table.render(forecast.queues())
                + (hidden == 0 ? "" : "\nand " + hidden + " more");
    }

    /** On the nodes without exclusive labels, which the other figures are of. */
    private static Resources used(QueueInfo queue) {
        return queue.partitions().stream().map(QueueInfo.Partition::used).reduce(queue.used(), Resources::minus);
    }

    private static String statusSuffix(QueueChange queue) {
        QueueInfo after = queue.after();
        if (after == null) {
            return " (removed)";
        }
        if (queue.before() == null) {
            return " (new)";
        }
        return after.stopped() ? " (stopped)" : "";
    }

    private static String change(
            QueueChange queue, QueueChange root, Function<QueueInfo, Resources> figure, boolean largest) {
        String before = share(queue.before(), root.before(), figure, largest);
        String after = share(queue.after(), root.after(), figure, largest);
        return before.equals(after) ? after : before + " -> " + after;
    }

    /** A share of the cluster: that of the dominant resource if {@code largest}, or else of the scarcest. */
    private static String share(
            @Nullable QueueInfo queue,
            @Nullable QueueInfo root,
            Function<QueueInfo, Resources> figure,
            boolean largest) {
        if (queue == null || root == null || root.max().isZero()) {
            return "-";
        }
        DoubleSummaryStatistics parts = root.max().amounts().entrySet().stream()
                .filter(whole -> whole.getValue() > 0)
                .mapToDouble(whole -> 100.0 * (double) figure.apply(queue).amount(whole.getKey()) / whole.getValue())
                .summaryStatistics();
        double percent = largest ? parts.getMax() : parts.getMin();
        return percent > 0 && percent < 1 ? "<1%" : Math.round(percent) + "%";
    }

    private static Table<AppStart> starts() {
        return new Table<AppStart>()
                .column("CAUSE", start -> word(start.cause()))
                .column("APPLICATION", AppStart::appId)
                .column("NAME", AppStart::name)
                .column("QUEUE", AppStart::queue)
                .figures("HOLDS", AppStart::holds)
                .figures("GAINS", AppStart::gains)
                .figures("WITHOUT THE FILE", AppStart::gainsAnyway)
                .column("AFTER", start -> span(start.after()));
    }

    private static Table<PreemptedContainer> preemptions() {
        return new Table<PreemptedContainer>()
                .column("CAUSE", victim -> word(victim.cause()))
                .column("APPLICATION", victim -> victim.containerId().app())
                .column("WORK", PreemptedContainer::work)
                .column("QUEUE", PreemptedContainer::queue)
                .column("NODE", PreemptedContainer::nodeId)
                .column("AFTER", victim -> span(victim.after()))
                .column("WHY", PreemptedContainer::why);
    }

    private static Table<StrandedApp> stranded() {
        return new Table<StrandedApp>()
                .column("CAUSE", app -> word(app.cause()))
                .column("APPLICATION", StrandedApp::appId)
                .column("NAME", StrandedApp::name)
                .column("WHY", app -> app.reason().code() + ": " + app.reason().message());
    }

    private static <T> String section(String title, CauseCounts counts, List<T> entries, Table<T> table) {
        if (counts.total() == 0) {
            return title + ": none";
        }
        List<T> shown = entries.subList(0, Math.min(entries.size(), MAX_ROWS));
        int hidden = counts.total() - shown.size();
        return title + ": " + counts.file() + " because of the file"
                + (counts.prevented() == 0 ? "" : ", " + counts.prevented() + " prevented by it")
                + (counts.anyway() == 0 ? "" : ", " + counts.anyway() + " anyway")
                + "\n" + table.render(shown)
                + (hidden == 0 ? "" : "\nand " + hidden + " more; --json lists " + entries.size() + " in all");
    }

    private static String ending(Forecast forecast) {
        if (!forecast.complete()) {
            return "The forecast was cut short, so more may happen than it shows.";
        }
        String when = forecast.settlesAfter().isZero() ? "at once" : "after " + span(forecast.settlesAfter());
        return "It settles " + when + ", if no container ends by itself and nothing new arrives.";
    }

    private static String word(Cause cause) {
        return switch (cause) {
            case FILE -> "the file";
            case PREVENTED -> "prevented";
            case ANYWAY -> "anyway";
        };
    }

    private static String span(Duration time) {
        return time.isZero() ? "0s" : TextFormat.span(Instant.EPOCH, Instant.EPOCH.plus(time));
    }
}
