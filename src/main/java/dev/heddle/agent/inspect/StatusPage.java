package dev.heddle.agent.inspect;

import dev.heddle.agent.health.DiskSpace;
import dev.heddle.agent.health.DiskStatus;
import dev.heddle.api.ContainerUsage;
import dev.heddle.api.Health;
import dev.heddle.api.Resources;
import dev.heddle.api.Sizes;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** The page for people. All text reaches it through {@link #element}, which escapes it. */
final class StatusPage {
    private static final String UNKNOWN = "–";
    private static final String HEAD = """
            <!doctype html>
            <html lang="en">
            <meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <style>
            :root { color-scheme: light dark; --quiet: #5f6670; --rule: #dde0e4; --good: #1a7040; --bad: #b3261e }
            @media (prefers-color-scheme: dark) {
              :root { --quiet: #9aa2ad; --rule: #33383f; --good: #6fcf97; --bad: #ff8a80 }
            }
            body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2.5rem auto; padding: 0 1rem }
            h1 { font-size: 1.4rem; margin: 0 }
            h2 { font-size: 1rem; margin: 2rem 0 .4rem }
            p { margin: .3rem 0; overflow-wrap: anywhere }
            div { overflow-x: auto }
            table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
            th, td { text-align: left; padding: .35rem 1rem .35rem 0; border-bottom: 1px solid var(--rule) }
            th, .quiet { color: var(--quiet); font-weight: normal }
            .good { color: var(--good) }
            .bad { color: var(--bad) }
            footer { margin-top: 2rem }
            </style>
            """;
    private static final String FOOT = """
            <footer><a href="api/v1/status">JSON</a> · <a href="metrics">Metrics</a> · <a href="health">Health</a></footer>
            </html>
            """;

    private final StringBuilder html = new StringBuilder(HEAD);

    private StatusPage() {}

    static String render(NodeStatus node) {
        StatusPage page = new StatusPage();
        page.element("title", "", node.nodeId() + " · Heddle agent");
        page.element("h1", "", "Heddle agent " + node.nodeId());
        if (node.server().outOfService() != null) {
            page.element("p", "bad", "Out of service: " + node.server().outOfService() + ", and gets no new work");
        }
        page.health(node.health());
        page.server(node.server());
        page.facts(node);
        page.table(
                "Resources",
                List.of("", "Memory", "Cores", "Other"),
                List.of(
                        row("Offered", node.resources()),
                        row("Granted", node.used()),
                        row("In use", node.utilization())));
        page.table(
                "Disks",
                List.of("Directory", "State", "Used", "Free", "Size"),
                node.disks().stream().map(StatusPage::row).toList());
        page.table(
                "Containers",
                List.of(
                        "Container",
                        "State",
                        "Memory used",
                        "Peak",
                        "Cores used",
                        "Peak disk",
                        "Peak processes",
                        "Granted"),
                node.containers().stream().map(StatusPage::row).toList());
        return page.html.append(FOOT).toString();
    }

    private void health(Health health) {
        element(
                "p",
                health.healthy() ? "good" : "bad",
                health.healthy() ? "Healthy" : "Unhealthy: it takes no new work");
        if (!health.report().isEmpty()) {
            element("p", "", health.report());
        }
    }

    private void server(NodeStatus.Server server) {
        String last = server.lastReplyAt() == null
                ? "It has not answered yet."
                : "Its last reply came at " + time(server.lastReplyAt()) + ".";
        element(
                "p",
                server.connected() ? "quiet" : "bad",
                (server.connected() ? "Connected to the server. " : "Not connected to the server. ") + last);
    }

    private void facts(NodeStatus node) {
        String services = node.auxServices().isEmpty() ? "none" : String.join(", ", node.auxServices());
        element(
                "p",
                "quiet",
                "Started at " + time(node.startedAt()) + ". Executor: " + node.executor() + ". Runtime for images: "
                        + node.imageRuntime() + ". Auxiliary services: " + services + ". Cached files: "
                        + size(node.cache().bytes()) + ".");
    }

    private void table(String title, List<String> headings, List<List<String>> rows) {
        element("h2", "", title);
        if (rows.isEmpty()) {
            element("p", "quiet", "None.");
            return;
        }
        html.append("<div><table>\n<tr>");
        headings.forEach(heading -> element("th", "", heading));
        for (List<String> row : rows) {
            html.append("</tr><tr>");
            row.forEach(cell -> element("td", "", cell));
        }
        html.append("</tr></table></div>\n");
    }

    private void element(String tag, String style, String text) {
        String escaped = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
        html.append("<%s%s>%s</%s>\n".formatted(tag, style.isEmpty() ? "" : " class=\"" + style + "\"", escaped, tag));
    }

    private static List<String> row(String name, Resources amount) {
        List<String> others = amount.countable().entrySet().stream()
                .map(each -> each.getValue() + " " + each.getKey())
                .toList();
        return List.of(
                name,
                Sizes.formatMb(amount.memoryMb()),
                BigDecimal.valueOf(amount.vcores()).stripTrailingZeros().toPlainString(),
                others.isEmpty() ? UNKNOWN : String.join(", ", others));
    }

    private static List<String> row(DiskStatus disk) {
        DiskSpace space = disk.space();
        return List.of(
                disk.path(),
                disk.state().name().toLowerCase(Locale.ROOT),
                space == null ? UNKNOWN : String.format(Locale.ROOT, "%.1f%%", space.usedPercent()),
                space == null ? UNKNOWN : size(space.freeBytes()),
                space == null ? UNKNOWN : size(space.sizeBytes()));
    }

    private static List<String> row(NodeStatus.Container container) {
        ContainerUsage usage = container.usage();
        return List.of(
                container.id().toString(),
                container.state().name().toLowerCase(Locale.ROOT),
                usage == null ? UNKNOWN : Sizes.formatMb(usage.memoryMb()),
                usage == null ? UNKNOWN : Sizes.formatMb(usage.peakMemoryMb()),
                usage == null ? UNKNOWN : String.format(Locale.ROOT, "%.2f", usage.vcores()),
                usage == null ? UNKNOWN : Sizes.formatMb(usage.peakDiskMb()),
                usage == null ? UNKNOWN : String.valueOf(usage.peakProcesses()),
                container.resources().toString());
    }

    private static String size(long bytes) {
        return Sizes.formatMb(bytes >> 20);
    }

    private static String time(Instant instant) {
        return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    }
}
