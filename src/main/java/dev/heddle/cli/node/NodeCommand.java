package dev.heddle.cli.node;

import dev.heddle.api.Node;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.cli.command.JsonCommand;
import dev.heddle.cli.terminal.Terminal;
import dev.heddle.cli.terminal.TextFormat;
import dev.heddle.client.HeddleClient;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine.Parameters;

/** A command about one node, or about every node of one host. */
abstract class NodeCommand extends JsonCommand {
    @Parameters(paramLabel = "HOST", description = "A node's host:port, or a host for all its nodes.")
    String host = "";

    final List<Node> chosen(HeddleClient client) {
        List<Node> found = client.nodes().stream()
                .filter(node -> host.equalsIgnoreCase(node.id().host())
                        || host.equalsIgnoreCase(node.id().toString()))
                .toList();
        if (found.isEmpty()) {
            throw ProblemException.notFound(
                    "no node is named \"" + host + "\"; " + Terminal.hint("nodes") + " lists them");
        }
        return found;
    }

    /** The JSON is a list even of one node, so that a script need not know how many a host has. */
    final void print(Terminal terminal, List<Node> nodes, Function<Node, String> text) {
        json.print(
                terminal,
                new Page<>(nodes, null),
                () -> nodes.stream().map(text).collect(Collectors.joining("\n")).stripTrailing());
    }

    static String status(Node node) {
        return TextFormat.line(node.id() + " is " + node.state()
                + (node.containers() == 0 ? "" : " with " + TextFormat.count(node.containers(), "container"))
                + (node.diagnostics().isBlank() ? "" : " (" + node.diagnostics() + ")"));
    }
}
