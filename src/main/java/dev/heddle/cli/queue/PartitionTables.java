package dev.heddle.cli.queue;

import dev.heddle.api.QueueInfo;
import dev.heddle.cli.terminal.Table;
import dev.heddle.cli.terminal.TextFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The queues' shares of the partitions, as {@code heddle queues} prints them. */
final class PartitionTables {
    private record Row(String path, QueueInfo.Partition share) {}

    private PartitionTables() {}

    /** A table for each partition, each after an empty line; nothing if there are none. */
    static String render(List<QueueInfo> queues) {
        Map<String, List<Row>> byLabel = new TreeMap<>();
        for (QueueInfo queue : queues) {
            for (QueueInfo.Partition share : queue.partitions()) {
                byLabel.computeIfAbsent(share.label(), label -> new ArrayList<>())
                        .add(new Row(queue.path(), share));
            }
        }
        Table<Row> table = new Table<Row>()
                .indentedBy(row -> QueuesCommand.depth(row.path))
                .column("QUEUE", Row::path)
                .column("USED", row -> TextFormat.unlessZero(row.share.used()))
                .column("FAIR SHARE", row -> TextFormat.unlessZero(row.share.fairShare()))
                .column("MIN", row -> TextFormat.unlessZero(row.share.min()))
                .column("MAX", row -> TextFormat.unlessZero(row.share.max()));
        StringBuilder text = new StringBuilder();
        byLabel.forEach((label, rows) -> text.append("\n\n")
                .append(
                        label.equals("*")
                                ? "Exclusive nodes in no partition"
                                : "Partition " + TextFormat.cut(label, 200))
                .append('\n')
                .append(table.render(rows)));
        return text.toString();
    }
}
