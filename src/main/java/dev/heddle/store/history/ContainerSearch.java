package dev.heddle.store.history;

import dev.heddle.api.AppId;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Footprint;
import dev.heddle.api.Page;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.NodeIds;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lists an application's containers in the order of granting. */
final class ContainerSearch {
    private final BlockScan blocks;
    private final AppId app;
    private final NodeIds nodes = new NodeIds();
    private final List<Container> found = new ArrayList<>();
    private long bytes;

    ContainerSearch(BlockScan blocks, AppId app) {
        this.blocks = blocks;
        this.app = app;
    }

    Optional<Container> one(ContainerId id) {
        if (id.number() < 0) {
            return Optional.empty();
        }
        RowKey key = RowKey.blockOf(id);
        int slot = RecordBlock.slotOf(id.number());
        return Optional.ofNullable(blocks.read(key).get(slot)).map(record -> read(key, slot, record));
    }

    /** The containers after that id, which need not exist. The page ends early if their diagnostics are long. */
    Page<Container> page(ContainerId after, @Nullable String task, @Nullable Integer index, int limit) {
        RowKey first = RowKey.blockOf(after);
        boolean all = task == null && index == null;
        BlockScan.Index keys = all
                ? blocks.withMarks(RecordBlock.ANY_MARK)
                : (from, most) -> blocks.table().keysOfTries(from, task, index, most);
        blocks.visit(first, keys, (key, block) -> {
            block.forEach((slot, record) -> {
                if (wantsMore(limit)
                        && (!key.equals(first) || key.numberAt(slot) > after.number())
                        && (all || ran(record, task, index))) {
                    Container container = read(key, slot, record);
                    found.add(container);
                    bytes += Footprint.of(container.diagnostics());
                }
            });
            return wantsMore(limit);
        });
        return found.size() <= limit && !wantsMore(limit)
                ? new Page<>(found, found.get(found.size() - 1).id().toString())
                : Page.of(found, limit, each -> each.id().toString());
    }

    private boolean wantsMore(int limit) {
        return found.size() <= limit && bytes < Paging.MAX_BYTES;
    }

    private static boolean ran(byte[] record, @Nullable String name, @Nullable Integer index) {
        ContainerCodec.TaskOf task = ContainerCodec.taskOf(record);
        return task != null && (name == null || name.equals(task.name())) && (index == null || index == task.index());
    }

    private Container read(RowKey key, int slot, byte[] record) {
        return ContainerCodec.read(app, key, slot, blocks.table().whole(key, slot, record), nodes)
                .container();
    }
}
