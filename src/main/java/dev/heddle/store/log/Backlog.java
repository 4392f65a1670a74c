package dev.heddle.store.log;

import dev.heddle.manager.journal.PendingCharges;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.StoredJson;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The changes that are committed, but not yet in the tables. Any thread may read it, and gets copies. A reader must
 * look here first and in the tables second, since a checkpoint may move a row in between.
 */
public final class Backlog {
    private final RowSet rows = new RowSet();
    private final PendingCharges charges = new PendingCharges();

    /** The applications whose listing is among the rows. */
    private final Set<Integer> relisted = new TreeSet<>();

    private long sequence;
    private long logBytes;

    Backlog(long sequence) {
        this.sequence = sequence;
    }

    /** Replays the entries after the last checkpoint. */
    public static Backlog replay(Tables.Reader tables) {
        Backlog backlog = new Backlog(tables.checkpoint());
        tables.forEachEntryAfter(backlog.sequence(), backlog::apply);
        return backlog;
    }

    public static Backlog empty() {
        return new Backlog(0);
    }

    synchronized void apply(long next, byte[] entry) {
        if (next != sequence + 1) {
            throw new StoreException("the store's log lacks entry " + (sequence + 1) + "; restore a backup");
        }
        try {
            LogEntry.replay(entry, rows, charges, relisted::add);
        } catch (IOException e) {
            throw new StoreException(
                    "entry " + next + " of the store's log is damaged: " + e.getMessage() + "; restore a backup", e);
        }
        sequence = next;
        logBytes += entry.length;
    }

    /** The number of the last entry. */
    public synchronized long sequence() {
        return sequence;
    }

    public synchronized @Nullable String json(RowKey key) {
        return rows.json().get(key);
    }

    public synchronized @Nullable RecordBlock block(RowKey key) {
        RecordBlock block = rows.blocks().get(key);
        return block == null ? null : new RecordBlock().apply(block);
    }

    /** The rows from this key on, of its application and kind. */
    public synchronized SortedMap<RowKey, String> jsonFrom(RowKey first) {
        return new TreeMap<>(rows.json().subMap(first, first.end()));
    }

    /** The keys from this one on, of its application and kind. */
    public synchronized List<RowKey> keysFrom(RowKey first) {
        return rows.keys(first, first.end());
    }

    public List<AppListing> listings() {
        List<String> listings;
        synchronized (this) {
            listings = relisted.stream()
                    .map(app -> rows.json().get(RowKey.of(app, RowKey.Kind.LISTING)))
                    .toList();
        }
        return listings.stream()
                .map(json -> StoredJson.read(json, AppListing.class))
                .toList();
    }

    /** Applies the changes of one application, or with 0 those of the nodes, to rows that were read from the tables. */
    synchronized void applyTo(RowSet stored, int app) {
        rows.keysOf(app).stream()
                .filter(key -> key.kind() != RowKey.Kind.EVENT && key.kind() != RowKey.Kind.AUDIT)
                .forEach(key -> stored.copy(key, rows));
    }

    /** Starts a checkpoint of all that is here now. The charges move to it. */
    synchronized Checkpoint beginCheckpoint() {
        Checkpoint checkpoint = new Checkpoint(sequence, new ArrayDeque<>(rows.keys()), charges.records(), logBytes);
        charges.clear();
        return checkpoint;
    }

    /** Only now do its entries stop counting, since a recovery would have replayed them until now. */
    synchronized void endCheckpoint(Checkpoint checkpoint) {
        logBytes -= checkpoint.logBytes();
    }

    /** The audit log, and all rows of the applications whose listing has changed. */
    synchronized Deque<RowKey> keysForLists() {
        Deque<RowKey> keys = new ArrayDeque<>(keysFrom(RowKey.of(0, RowKey.Kind.AUDIT)));
        relisted.forEach(app -> keys.addAll(rows.keysOf(app)));
        return keys;
    }

    /** Takes keys off the queue, and copies those of their rows that are still here, until a limit is reached. */
    synchronized RowSet copyNext(Deque<RowKey> keys, int maxRows, long maxBytes) {
        RowSet batch = new RowSet();
        while (!keys.isEmpty() && batch.size() < maxRows && batch.bytes() < maxBytes) {
            batch.copy(keys.remove(), rows);
        }
        return batch;
    }

    /** Forgets rows that are now in the tables. No commit may have come since they were copied. */
    synchronized void written(RowSet batch) {
        for (RowKey key : batch.keys()) {
            rows.remove(key);
            if (key.kind() == RowKey.Kind.LISTING) {
                relisted.remove(key.app());
            }
        }
    }

    /** About the heap that it takes. */
    synchronized long bytes() {
        return rows.bytes();
    }

    /** The bytes of the entries that a recovery would replay. */
    synchronized long logBytes() {
        return logBytes;
    }
}
