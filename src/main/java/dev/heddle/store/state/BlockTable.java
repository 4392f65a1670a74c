package dev.heddle.store.state;

import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads blocks of containers and tasks as the tables have them, without the backlog. */
public record BlockTable(Database database) {
    /** The columns that order an application's blocks of one kind. */
    public static final List<String> PLACE = List.of("series", "attempt_number", "block_number");

    private static final String KEY = "app_number, kind, " + String.join(", ", PLACE);

    /** What a block holds, which can be read without its body. */
    public record Summary(RowKey key, int marks, int records, int live, int bytes) {}

    /** Empty if there is no such row. */
    public RecordBlock read(RowKey key) {
        Sql query = at("select body from", key);
        return database.findFirst(query, (row, number) -> RecordBlock.read(row.getBytes(1)))
                .orElseGet(RecordBlock::new);
    }

    /** Visits all blocks of these applications. */
    void forEachOf(List<Integer> apps, BiConsumer<RowKey, RecordBlock> visitor) {
        database.forEachRow(
                Sql.of("select " + KEY + ", body from blocks where true").andIn("app_number", apps),
                row -> visitor.accept(keyOf(row), RecordBlock.read(row.getBytes(6))));
    }

    /** In the order of their keys. */
    public List<Summary> summaries(List<Integer> apps) {
        Sql query = Sql.of("select " + KEY + ", marks, records, live, bytes from blocks where true")
                .andIn("app_number", apps);
        List<Summary> found = database.list(
                query,
                (row, number) -> new Summary(keyOf(row), row.getInt(6), row.getInt(7), row.getInt(8), row.getInt(9)));
        found.sort(Comparator.comparing(Summary::key));
        return found;
    }

    /** The first keys from this one on, of its application and kind, whose blocks have one of these marks. */
    public List<RowKey> keysFrom(RowKey first, int marks, int limit) {
        Sql blocks = Sql.of(
                        "select " + KEY + " from blocks where app_number = ? and kind = ?",
                        first.app(),
                        first.kind().code())
                .and(database.embedded() ? "bitand(marks, cast(? as integer)) <> 0" : "marks & ? <> 0", marks);
        return database.list(Sql.firstOf(from(blocks, first), limit, KEY), (row, number) -> keyOf(row));
    }

    /** The highest key of one group's blocks of tasks. */
    public Optional<RowKey> lastOfGroup(int app, int group) {
        Sql query = Sql.of(
                        "select max(block_number) from blocks where app_number = ? and kind = ? and series = ?",
                        app,
                        RowKey.Kind.TASKS.code(),
                        group)
                .append(" having count(*) > 0");
        return database.findFirst(
                query, (row, number) -> new RowKey(app, RowKey.Kind.TASKS, group, 0, row.getLong(1), ""));
    }

    /** The first keys from this one on of the blocks of containers that may have tries of a group, an index or both. */
    public List<RowKey> keysOfTries(RowKey first, @Nullable String task, @Nullable Integer index, int limit) {
        String order = (task == null ? "" : "app_number, task_name, ") + String.join(", ", PLACE);
        Sql blocks = Sql.of("select " + order + " from block_tasks where app_number = ?", first.app())
                .andIfGiven("task_name = ?", task)
                .andIfGiven("task_block = ?", index == null ? null : index / RecordBlock.SLOTS);
        return database.list(
                Sql.firstOf(from(blocks, first), limit, order),
                (row, number) -> new RowKey(
                        first.app(),
                        first.kind(),
                        row.getInt("series"),
                        row.getInt("attempt_number"),
                        row.getLong("block_number"),
                        ""));
    }

    /** The record with its diagnostics, if those are in a row of their own. */
    public byte[] whole(RowKey key, int slot, byte[] record) {
        if ((record[0] & ContainerCodec.CUT) == 0) {
            return record;
        }
        // Retention may have deleted both since the block was read.
        Sql query = diagnosticsAt("select body from", key, slot);
        return database.findFirst(query, (row, number) -> ContainerCodec.join(record, row.getBytes(1)))
                .orElse(record);
    }

    /** The sizes of the diagnostics that are cut out of this block, by slot. */
    public Map<Integer, Integer> sizesOfDiagnostics(RowKey key) {
        Map<Integer, Integer> sizes = new HashMap<>();
        database.forEachRow(
                Sql.of("select container_number, bytes from long_diagnostics where app_number = ?", key.app())
                        .and("epoch = ? and attempt_number = ?", key.series(), key.attempt())
                        .and("container_number between ? and ?", key.numberAt(0), key.numberAt(RecordBlock.SLOTS - 1)),
                row -> sizes.put(RecordBlock.slotOf(row.getLong(1)), row.getInt(2)));
        return sizes;
    }

    public static Sql deletion(RowKey key) {
        return at("delete from", key);
    }

    static Sql at(String verb, RowKey key) {
        return Sql.of(
                verb
                        + " blocks where app_number = ? and kind = ? and series = ? and attempt_number = ? and block_number = ?",
                key.app(),
                key.kind().code(),
                key.series(),
                key.attempt(),
                key.number());
    }

    static Sql diagnosticsAt(String verb, RowKey key, int slot) {
        return Sql.of(verb + " long_diagnostics where app_number = ? and epoch = ?", key.app(), key.series())
                .and("attempt_number = ? and container_number = ?", key.attempt(), key.numberAt(slot));
    }

    private static List<Sql> from(Sql blocks, RowKey first) {
        return blocks.rangesAfter(PLACE, first.series(), first.attempt(), first.number() - 1);
    }

    private static RowKey keyOf(ResultSet row) throws SQLException {
        return new RowKey(
                row.getInt(1), RowKey.Kind.of(row.getInt(2)), row.getInt(3), row.getInt(4), row.getLong(5), "");
    }
}
