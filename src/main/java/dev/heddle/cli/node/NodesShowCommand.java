package dev.heddle.cli.node;

import static dev.heddle.cli.terminal.TextFormat.field;
import static dev.heddle.cli.terminal.TextFormat.fields;

import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Container;
import dev.heddle.api.Drain;
import dev.heddle.api.Node;
import dev.heddle.api.NodeOverrides;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.api.Utilization;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

@CommandLine.Command(name = "show", description = "Show a node's details, and who holds what on it.")
final class NodesShowCommand extends NodeCommand {
    @Override
    public int run(Terminal terminal, HeddleClient client) {
        print(terminal, chosen(client), node -> details(node) + holdersIfAllowed(client, node));
        return ExitCodes.OK;
    }

    /** What one application has on the node. */
    private record Holder(Application app, List<Container> containers) {
        Resources holds() {
            return containers.stream().map(Container::resources).reduce(Resources.NONE, Resources::plus);
        }

        Instant since() {
            return containers.stream()
                    .map(Container::grantedAt)
                    .min(Comparator.naturalOrder())
                    .orElseThrow();
        }
    }

    /** Empty for a caller who may see nodes but not applications. */
    private static String holdersIfAllowed(HeddleClient client, Node node) {
        return node.containers() == 0
                ? ""
                : ProblemException.unless(403, () -> holders(client, node)).orElse("");
    }

    private static String holders(HeddleClient client, Node node) {
        Map<AppId, List<Container>> byApp = client.containersOn(node.id()).stream()
                .collect(Collectors.groupingBy(
                        container -> container.id().app(), LinkedHashMap::new, Collectors.toList()));
        List<Holder> holders = byApp.entrySet().stream()
                .map(each -> new Holder(client.app(each.getKey()), each.getValue()))
                .toList();
        return "\n"
                + new Table<Holder>()
                        .column("APPLICATION", holder -> holder.app.id())
                        .column("NAME", holder -> holder.app.name())
                        .column("USER", holder -> holder.app.user())
                        .column("QUEUE", holder -> holder.app.queue())
                        .figures("CONTAINERS", holder -> holder.containers.size())
                        .column("FOR", holder -> TextFormat.span(holder.since(), Instant.now()))
                        .column("HOLDS", Holder::holds)
                        .render(holders)
                + "\n";
    }

    private static String details(Node node) {
        Drain drain = node.drain();
        Utilization real = node.utilization();
        return fields(
                        field("Node", node.id()),
                        field("State", node.state()),
                        field("Kind", NodesCommand.kind(node)),
                        field("Diagnostics", node.diagnostics()),
                        field(
                                "Health",
                                (node.health().healthy() ? "healthy " : "unhealthy ")
                                        + node.health().report()),
                        field(
                                drain == null || drain.startsAt() == null ? "Drained by" : "Drain set by",
                                drain == null ? null : drain.by() + " at " + TextFormat.time(drain.since())),
                        field(
                                "Drain begins",
                                drain == null || drain.startsAt() == null ? null : TextFormat.time(drain.startsAt())),
                        field("Reason", drain == null ? null : drain.reason()),
                        field(
                                "Deadline",
                                drain == null || drain.deadline() == null ? null : TextFormat.time(drain.deadline())),
                        field("Offers", node.resources()),
                        field("GPUs", String.join(",", node.gpus())),
                        field("Granted", TextFormat.unlessZero(node.used())),
                        field("In use", real == null ? null : Resources.of(real.memoryMb(), real.vcores())),
                        field("Containers", node.containers()),
                        field("Labels", NodesCommand.labels(node.labels())),
                        field("Overrides", overrides(node.overrides())),
                        field("Rack", node.rack()),
                        field("URL", node.url()),
                        field("Registered", TextFormat.time(node.registeredAt())),
                        field("Last heard", TextFormat.time(node.lastHeartbeatAt())))
                + "\n";
    }

    private static @Nullable String overrides(@Nullable NodeOverrides set) {
        if (set == null) {
            return null;
        }
        return Stream.of(
                        set.resources().amounts().isEmpty()
                                ? ""
                                : set.resources().toString(),
                        NodesCommand.labels(set.labels()),
                        NodesCommand.withdrawnGpus(set),
                        set.removedLabels().isEmpty() ? "" : "without " + String.join(",", set.removedLabels()))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }
}
