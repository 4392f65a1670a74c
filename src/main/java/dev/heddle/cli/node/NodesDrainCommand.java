package dev.heddle.cli.node;

import dev.heddle.api.DrainRequest;
import dev.heddle.api.Node;
import dev.heddle.cli.terminal.ExitCodes;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.client.HeddleClient;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

@CommandLine.Command(name = "drain", description = "Give a node no new work until it is resumed.")
final class NodesDrainCommand extends NodeCommand {
    private static final Duration POLL = Duration.ofMillis(500);

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "Stop what still runs after this long; 0s stops it now. Default: let it run to its end.")
    @Nullable
    Duration timeout;

    @Option(
            names = "--reason",
            paramLabel = "TEXT",
            description = "The reason, shown with the node and to applications that wait for it.")
    @Nullable
    String reason;

    @Option(names = "--wait", description = "Return when it has no containers left.")
    boolean wait;

    @Override
    public int run(Terminal terminal, HeddleClient client) {
        DrainRequest request = new DrainRequest(timeout, reason);
        List<Node> nodes = chosen(client).stream()
                .map(node -> client.drain(node.id(), request))
                .toList();
        if (wait) {
            nodes = nodes.stream()
                    .map(node -> awaitEmpty(terminal, client, node))
                    .toList();
        }
        print(terminal, nodes, NodeCommand::status);
        if (nodes.stream().anyMatch(node -> node.drain() == null)) {
            terminal.note("the drain was cancelled, because the node was resumed");
            return ExitCodes.FAILED;
        }
        return ExitCodes.OK;
    }

    private static Node awaitEmpty(Terminal terminal, HeddleClient client, Node first) {
        Node node = first;
        if (node.containers() > 0) {
            terminal.note("waiting: " + status(node));
        }
        while (node.containers() > 0 && node.drain() != null) {
            LockSupport.parkNanos(POLL.toNanos());
            node = client.node(node.id());
        }
        return node;
    }
}
