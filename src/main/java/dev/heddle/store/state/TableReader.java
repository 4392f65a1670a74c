package dev.heddle.store.state;

import dev.heddle.api.ProblemException;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.ClusterRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.RowKey.Kind;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.log.RowSet;
import dev.heddle.store.log.Tables;
import dev.heddle.store.log.UnfinishedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** Reads the log and the live rows for one recovery. */
public final class TableReader implements Tables.Reader {
    /** A query's whole result may be in memory, and an entry can be large. */
    private static final int ENTRIES_PER_QUERY = 32;

    /** The blocks of an application with no more than this many are read together with those of others. */
    private static final int FEW_BLOCKS = 8;

    /** A block in memory, against its size in the table. */
    private static final int HEAP_PER_BYTE = 2;

    private static final String ATTEMPTS = "attempt_number, '', body from attempts";

    private final Database database;
    private final BlockTable blocks;
    private final StoredSubmissions submissions;

    /** How many more bytes of tasks may be read ahead. The rest are read as the manager needs them. */
    private long taskBytesLeft;

    public TableReader(Database database, long heapBytes) {
        this.database = database;
        this.blocks = new BlockTable(database);
        this.submissions = new StoredSubmissions(database, heapBytes);
        this.taskBytesLeft = heapBytes / 32 / HEAP_PER_BYTE;
    }

    @Override
    public long checkpoint() {
        return database.findFirst(Sql.of("select checkpoint_number from store"), (row, number) -> row.getLong(1))
                .orElseThrow(JpaTables::noStoreRow);
    }

    @Override
    public void forEachEntryAfter(long sequence, Tables.LogVisitor visitor) {
        long[] last = {sequence};
        for (long before = -1; before < last[0]; ) {
            before = last[0];
            Sql query = Sql.of("select sequence_number, body from commit_log where sequence_number > ?", before);
            database.forEachRow(query.first(ENTRIES_PER_QUERY, "sequence_number"), row -> {
                last[0] = row.getLong(1);
                visitor.visit(last[0], row.getBytes(2));
            });
        }
    }

    @Override
    public @Nullable ClusterRecord cluster() {
        return StoredCluster.read(database);
    }

    @Override
    public SortedMap<String, String> settings() {
        SortedMap<String, String> rows = new TreeMap<>();
        database.forEachRow(
                Sql.of("select name, body from settings"), row -> rows.put(row.getString(1), row.getString(2)));
        return rows;
    }

    @Override
    public RowSet nodes() {
        RowSet rows = new RowSet();
        database.forEachRow(
                Sql.of("select id, body from nodes"),
                row -> rows.put(RowKey.ofNode(row.getString(1)), row.getString(2)));
        return rows;
    }

    @Override
    public List<Integer> liveApps() {
        return database.numbers(
                Sql.of("select app_number from app_listing where live = true order by live, app_number"));
    }

    @Override
    public Tables.Apps apps(List<Integer> numbers) {
        UnreadableRows.requireNone(database, numbers);
        RowSet rows = new RowSet();
        read(rows, Kind.APP, "0, '', body from apps", numbers);
        read(rows, Kind.ATTEMPT, ATTEMPTS, numbers);
        read(rows, Kind.ASK, "attempt_number, ask_id, body from ask_counts", numbers);
        List<AskRecord> launches = new ArrayList<>();
        database.forEachLargeRow(
                Sql.of("select body from asks where true").andIn("app_number", numbers),
                1,
                row -> launches.add(StoredJson.read(row.getString(1), AskRecord.class)));
        SortedMap<RowKey, Supplier<RecordBlock>> unreadTasks = readBlocks(rows, numbers);
        return new Tables.Apps(submissions.read(numbers), launches, rows, unreadTasks);
    }

    @Override
    public RowSet unfinishedRows(int app) {
        RowSet rows = new RowSet();
        read(rows, Kind.ATTEMPT, ATTEMPTS, List.of(app));
        for (BlockTable.Summary block : blocks.summaries(List.of(app))) {
            int marks = block.key().kind() == Kind.TASKS ? UnfinishedRows.TASK_MARKS : ContainerCodec.LIVE;
            if ((block.marks() & marks) != 0) {
                rows.put(
                        block.key(),
                        RecordBlock.orEmpty(blocks::read, block.key()).only(marks));
            }
        }
        return rows;
    }

    @Override
    public Optional<AppRecord> remainsOf(int number, String cause) {
        return AppRemains.read(database, number, cause);
    }

    /** The manager calls this, and must be able to tell a store that does not answer from a damaged application. */
    private RecordBlock readLater(RowKey key) {
        try {
            return blocks.read(key);
        } catch (DataAccessException e) {
            ProblemException down = ProblemException.unavailable("the store cannot be read");
            down.initCause(e);
            throw down;
        }
    }

    private void read(RowSet rows, Kind kind, String columns, List<Integer> apps) {
        database.forEachRow(
                Sql.of("select app_number, " + columns + " where true").andIn("app_number", apps),
                row -> rows.put(
                        new RowKey(row.getInt(1), kind, 0, row.getInt(2), 0, row.getString(3)), row.getString(4)));
    }

    /** Returns the blocks of tasks that it left unread. */
    private SortedMap<RowKey, Supplier<RecordBlock>> readBlocks(RowSet rows, List<Integer> apps) {
        SortedMap<RowKey, Supplier<RecordBlock>> unread = new TreeMap<>();
        SortedMap<RowKey, RecordBlock> found = new TreeMap<>();
        BiConsumer<RowKey, RecordBlock> keep =
                (key, block) -> found.put(key, key.kind() == Kind.TASKS ? block : block.only(ContainerCodec.LIVE));
        List<Integer> small = new ArrayList<>();
        blocks.summaries(apps).stream()
                .collect(Collectors.groupingBy(summary -> summary.key().app()))
                .forEach((app, own) -> {
                    if (own.size() <= FEW_BLOCKS && taskBytesLeft > 0) {
                        small.add(app);
                        own.forEach(block -> taskBytesLeft -= block.key().kind() == Kind.TASKS ? block.bytes() : 0);
                        return;
                    }
                    for (BlockTable.Summary block : own) {
                        if (block.key().kind() == Kind.TASKS) {
                            unread.put(block.key(), () -> readLater(block.key()));
                        } else if (block.live() > 0) {
                            keep.accept(block.key(), blocks.read(block.key()));
                        }
                    }
                });
        if (!small.isEmpty()) {
            blocks.forEachOf(small, keep);
        }
        found.forEach((key, block) -> {
            if (key.kind() == Kind.CONTAINERS) {
                block.only(ContainerCodec.CUT)
                        .forEach((slot, record) -> block.put(slot, blocks.whole(key, slot, record)));
            }
            rows.put(key, block);
        });
        return unread;
    }
}
