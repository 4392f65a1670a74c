package dev.heddle.store.history;

import dev.heddle.store.database.Database;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.state.BlockTable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiPredicate;

/** Reads an application's committed containers or tasks: the blocks in the tables, with the backlog on top. */
public final class BlockScan {
    private static final int KEYS_PER_QUERY = 16;

    private final BlockTable table;
    private final Backlog backlog;

    /** Finds, in order, the first keys of stored blocks from a key on. A key may come more than once. */
    interface Index {
        List<RowKey> keysFrom(RowKey first, int limit);
    }

    public BlockScan(Database database, Backlog backlog) {
        this.table = new BlockTable(database);
        this.backlog = backlog;
    }

    BlockTable table() {
        return table;
    }

    public RecordBlock read(RowKey key) {
        RecordBlock changes = backlog.block(key);
        return table.read(key).apply(changes);
    }

    Index withMarks(int marks) {
        return (first, limit) -> table.keysFrom(first, marks, limit);
    }

    /** Visits in order the blocks that the index finds and all that have changed, until the visitor returns false. */
    void visit(RowKey first, Index index, BiPredicate<RowKey, RecordBlock> visitor) {
        NavigableSet<RowKey> changed = new TreeSet<>(backlog.keys(first, first.end()));
        for (RowKey from = first; ; ) {
            List<RowKey> stored = index.keysFrom(from, KEYS_PER_QUERY);
            boolean isLast = stored.size() < KEYS_PER_QUERY;
            RowKey next = isLast ? first.end() : stored.get(KEYS_PER_QUERY - 1).next();
            SortedSet<RowKey> keys = new TreeSet<>(stored);
            keys.addAll(changed.subSet(from, next));
            if (!keys.stream().allMatch(key -> visitor.test(key, read(key))) || isLast) {
                return;
            }
            from = next;
        }
    }

    /** The highest index in a group that has a record, or -1. */
    int lastTask(int app, int group) {
        List<RowKey> keys =
                new ArrayList<>(backlog.keys(RowKey.blockOfTask(app, group, 0), RowKey.blockOfTask(app, group + 1, 0)));
        table.lastOfGroup(app, group).ifPresent(keys::add);
        int[] last = {-1};
        keys.stream()
                .max(Comparator.naturalOrder())
                .ifPresent(key -> read(key).forEach((slot, record) -> last[0] = (int) key.numberAt(slot)));
        return last[0];
    }
}
