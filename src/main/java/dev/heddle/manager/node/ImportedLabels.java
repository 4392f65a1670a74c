package dev.heddle.manager.node;

import dev.heddle.api.NodeId;
import dev.heddle.manager.journal.StoredSettings;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The partitions that YARN had for its hosts and nodes, kept for nodes that have yet to join. The port 0 stands for a
 * host, since a NodeManager by default has another port, and so another id, after each start.
 */
public final class ImportedLabels {
    public static final String SETTING = "partitions.imported";

    private final StoredSettings settings;
    private final Map<NodeId, String> partitions;

    public ImportedLabels(StoredSettings settings) {
        this.settings = settings;
        this.partitions = parse(settings.get(SETTING).orElse(""));
    }

    /** Reads the stored setting, or throws. */
    public static Map<NodeId, String> parse(String text) {
        Map<NodeId, String> partitions = new TreeMap<>();
        text.lines().map(line -> line.split(" ", 2)).forEach(words -> partitions.put(NodeId.parse(words[0]), words[1]));
        return partitions;
    }

    boolean exist() {
        return settings.get(SETTING).isPresent();
    }

    /** Puts the node into its partition, if it has one here. */
    void label(RMNode node) {
        Optional.ofNullable(partitions.get(node.id()))
                .or(() ->
                        Optional.ofNullable(partitions.get(new NodeId(node.id().host(), 0))))
                .filter(name -> !name.isEmpty())
                .ifPresent(name -> node.override(PartitionService.moveTo(name)));
    }

    void change(Consumer<Map<NodeId, String>> change) {
        change.accept(partitions);
        settings.set(
                SETTING,
                partitions.entrySet().stream()
                        .map(each -> each.getKey() + " " + each.getValue())
                        .collect(Collectors.joining("\n")));
    }
}
