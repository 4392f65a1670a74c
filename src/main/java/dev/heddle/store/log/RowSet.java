package dev.heddle.store.log;

import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;

/** Rows of any tables, or changes to them: the latest JSON of each, or a block of containers or tasks. */
public final class RowSet {
    /** In changes, the JSON that deletes a row. */
    public static final String DELETED = "";

    /** About the heap that a row takes besides its content. */
    private static final int ROW_OVERHEAD = 150;

    private final NavigableMap<RowKey, String> json = new TreeMap<>();
    private final NavigableMap<RowKey, RecordBlock> blocks = new TreeMap<>();
    private long bytes;

    public void put(RowKey key, String body) {
        if (key.kind() == RowKey.Kind.ASKS_ENDED) {
            RowKey first = new RowKey(key.app(), RowKey.Kind.ASK, 0, key.attempt(), 0, "");
            List.copyOf(json.subMap(first, first.next()).keySet()).forEach(this::remove);
        }
        String old = json.put(key, body);
        bytes += body.length() + (old == null ? ROW_OVERHEAD : -old.length());
    }

    public void put(RowKey key, int slot, byte[] record) {
        put(blockAt(key), slot, record);
    }

    /** Adds the changes to a block. */
    public void put(RowKey key, RecordBlock changes) {
        RecordBlock block = blockAt(key);
        bytes -= block.bytes();
        bytes += block.apply(changes).bytes();
    }

    void put(RecordBlock ownBlock, int slot, byte[] record) {
        bytes -= ownBlock.bytes();
        ownBlock.put(slot, record);
        bytes += ownBlock.bytes();
    }

    RecordBlock blockAt(RowKey key) {
        return blocks.computeIfAbsent(key, unused -> {
            bytes += ROW_OVERHEAD;
            return new RecordBlock();
        });
    }

    /** Copies one row from another set, if it is there. */
    void copy(RowKey key, RowSet from) {
        RecordBlock block = key.kind().isBlock() ? from.blocks.get(key) : null;
        String body = key.kind().isBlock() ? null : from.json.get(key);
        if (block != null) {
            put(key, block);
        } else if (body != null) {
            put(key, body);
        }
    }

    void remove(RowKey key) {
        RecordBlock block = key.kind().isBlock() ? blocks.remove(key) : null;
        String body = key.kind().isBlock() ? null : json.remove(key);
        bytes -= block != null ? ROW_OVERHEAD + block.bytes() : body != null ? ROW_OVERHEAD + body.length() : 0;
    }

    /** The keys from the first up to the second, those of blocks first. */
    List<RowKey> keys(RowKey from, RowKey below) {
        List<RowKey> keys = new ArrayList<>(blocks.subMap(from, below).keySet());
        keys.addAll(json.subMap(from, below).keySet());
        return keys;
    }

    List<RowKey> keysOf(int app) {
        return keys(
                RowKey.of(app, RowKey.Kind.CONTAINERS),
                RowKey.of(app, RowKey.Kind.AUDIT).end());
    }

    List<RowKey> keys() {
        List<RowKey> keys = new ArrayList<>(blocks.keySet());
        keys.addAll(json.keySet());
        return keys;
    }

    public NavigableMap<RowKey, String> json() {
        return Collections.unmodifiableNavigableMap(json);
    }

    public NavigableMap<RowKey, RecordBlock> blocks() {
        return Collections.unmodifiableNavigableMap(blocks);
    }

    /** The rows of one application and kind. */
    public SortedMap<RowKey, String> json(int app, RowKey.Kind kind) {
        RowKey first = RowKey.of(app, kind);
        return json().subMap(first, first.end());
    }

    public SortedMap<RowKey, RecordBlock> blocks(int app, RowKey.Kind kind) {
        RowKey first = RowKey.of(app, kind);
        return blocks().subMap(first, first.end());
    }

    public int size() {
        return json.size() + blocks.size();
    }

    /** About the heap that it takes. */
    public long bytes() {
        return bytes;
    }
}
