package dev.heddle.store.state;

import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Locality;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Schema;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.FieldWriter;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.TaskCodec;
import dev.heddle.store.log.RowSet;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Packs the containers and tasks that format 1 kept one to a row into blocks. Each old table is only read, and is
 * dropped once all of it is packed. If the server is killed meanwhile, the next start packs that table again. A row
 * that cannot be read goes to {@link UnreadableRows}.
 */
final class FormatOneUpgrade {
    private static final Logger LOG = LoggerFactory.getLogger(FormatOneUpgrade.class);
    private static final int ROWS_PER_QUERY = 256;
    private static final long BYTES_PER_TRANSACTION = 1 << 20;
    private static final List<String> CONTAINER_KEY =
            List.of("app_number", "epoch", "attempt_number", "container_number");
    private static final List<String> TASK_KEY = List.of("app_number", "group_index", "task_index");

    private final Database database;
    private final JpaTables tables;
    private final int epoch;
    private final FieldWriter fields = new FieldWriter();
    private RowSet packed = new RowSet();

    /**
     * A row of {@code grant_runs}: grants with consecutive ids that had not started.
     *
     * @param nodes one for each id from {@code first} on; null where the container had started or ended
     * @param released the places of released grants whose master had yet to acknowledge that
     */
    record GrantRun(
            ContainerId first,
            String askId,
            Resources resources,
            int priority,
            boolean gang,
            Locality locality,
            Instant grantedAt,
            List<@Nullable NodeId> nodes,
            List<Integer> released) {}

    FormatOneUpgrade(Database database, JpaTables tables, int epoch) {
        this.database = database;
        this.tables = tables;
        this.epoch = epoch;
    }

    void run() {
        boolean old = database.hasTable("containers");
        upgrade(old, "tasks", TASK_KEY, json -> pack(StoredJson.read(json, TaskRecord.class)));
        upgrade(old, "grant_runs", CONTAINER_KEY, json -> pack(StoredJson.read(json, GrantRun.class)));
        upgrade(old, "containers", CONTAINER_KEY, json -> pack(StoredJson.read(json, ContainerRecord.class)));
    }

    private void upgrade(boolean old, String table, List<String> key, IOConsumer<String> packer) {
        if (old && database.hasTable(table)) {
            packTable(table, key, packer);
        } else {
            packRepaired(table, packer);
        }
    }

    private void packTable(String table, List<String> key, IOConsumer<String> packer) {
        String columns = String.join(", ", key);
        Sql all = Sql.of("select " + columns + ", body from " + table + " where true");
        long[] last = new long[key.size()];
        last[0] = -1;
        long count = 0;
        List<UnreadableRows.Row> rows;
        do {
            rows = database.list(Sql.firstOf(all.rangesAfter(key, last), ROWS_PER_QUERY, columns), (row, number) -> {
                for (int i = 0; i < last.length; i++) {
                    last[i] = row.getLong(i + 1);
                }
                return new UnreadableRows.Row((int) last[0], table, Arrays.toString(last), row.getString("body"));
            });
            if (count == 0 && !rows.isEmpty()) {
                LOG.info("Upgrading the table {} to the store's format {}", table, Schema.FORMAT);
            }
            count += rows.size();
            for (UnreadableRows.Row row : rows) {
                tryToPack(row, packer).ifPresent(failure -> tables.execute(epoch, row.keep(failure)));
            }
            writeBeyond(rows.isEmpty() ? 0 : BYTES_PER_TRANSACTION);
        } while (!rows.isEmpty());
        tables.execute(epoch, List.of(Sql.of("drop table " + table)));
    }

    /** Tries again the rows that an earlier start could not read. */
    private void packRepaired(String table, IOConsumer<String> packer) {
        for (UnreadableRows.Row row : UnreadableRows.from(database, table)) {
            if (tryToPack(row, packer).isEmpty()) {
                writeBeyond(0);
                tables.execute(epoch, List.of(row.delete()));
            }
        }
    }

    /** Returns the failure, if there is one. */
    private static Optional<Exception> tryToPack(UnreadableRows.Row row, IOConsumer<String> packer) {
        try {
            packer.accept(row.body());
            return Optional.empty();
        } catch (IOException | RuntimeException e) {
            return Optional.of(e);
        }
    }

    private void writeBeyond(long bytes) {
        if (packed.bytes() > bytes) {
            tables.write(epoch, packed);
            packed = new RowSet();
        }
    }

    private void pack(TaskRecord record) throws IOException {
        int index = record.task().index();
        packed.put(
                RowKey.blockOfTask(record.app().number(), record.group(), index),
                RecordBlock.slotOf(index),
                TaskCodec.write(record, fields));
    }

    private void pack(ContainerRecord record) throws IOException {
        ContainerId id = record.container().id();
        packed.put(RowKey.blockOf(id), RecordBlock.slotOf(id.number()), ContainerCodec.write(record, fields));
    }

    /** A run did not keep the node of a released grant. Nothing needs it, and the record goes once it is delivered. */
    private void pack(GrantRun run) throws IOException {
        for (int place = 0; place < run.nodes.size(); place++) {
            NodeId node = run.nodes.get(place);
            boolean released = run.released.contains(place);
            if (node != null || released) {
                Container grant = new Container(
                        new ContainerId(run.first.epoch(), run.first.attempt(), run.first.number() + place),
                        released ? Container.State.COMPLETED : Container.State.ACQUIRED,
                        Objects.requireNonNullElse(node, new NodeId("unknown", 0)),
                        run.resources,
                        run.askId,
                        run.locality,
                        false,
                        null,
                        null,
                        null,
                        null,
                        released ? ExitReason.RELEASED : null,
                        "",
                        null,
                        run.grantedAt,
                        null,
                        null,
                        Map.of());
                pack(new ContainerRecord(grant, run.priority, run.gang, false, released, null));
            }
        }
    }
}
