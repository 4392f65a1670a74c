package dev.heddle.store.state;

import dev.heddle.manager.state.AuditRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.ContainerCodec;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.UnreadableRowException;
import dev.heddle.store.log.DirectRows;
import dev.heddle.store.log.RowSet;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.StatelessSession;
import org.jspecify.annotations.Nullable;

/** Gathers the entities and statements of one transaction, and writes them as a JDBC batch for each table. */
final class RowWriter {
    /** A longer record has its diagnostics cut out, which bounds the size of a block. */
    private static final int MAX_RECORD_BYTES = 1024;

    private static final String DELETE_BLOCK_TASK = "delete from block_tasks where app_number = ? and task_name = ?"
            + " and series = ? and attempt_number = ? and block_number = ? and task_block = ?";

    private final StatelessSession session;
    private final Map<Class<?>, List<Object>> upserts = new LinkedHashMap<>();
    private final List<Object> inserts = new ArrayList<>();
    private final List<Sql> statements = new ArrayList<>();

    private RowWriter(StatelessSession session) {
        this.session = session;
    }

    static void write(StatelessSession session, DirectRows rows) {
        RowWriter writer = new RowWriter(session);
        if (rows.cluster() != null) {
            writer.upsert(new Entities.ClusterRow(rows.cluster()));
        }
        rows.settings().forEach(setting -> writer.upsert(new Entities.SettingRow(setting)));
        rows.launches().forEach(ask -> writer.upsert(new Entities.AskRow(ask)));
        rows.submissions().forEach(submission -> writer.inserts.add(new Entities.SubmissionRow(submission)));
        for (SubmissionRecord submission : rows.submissions()) {
            submission.spec().tags().forEach(tag -> writer.inserts.add(new Entities.TagRow(submission.id(), tag)));
        }
        writer.flush();
    }

    static void write(StatelessSession session, RowSet changes) {
        RowWriter writer = new RowWriter(session);
        changes.blocks().forEach(writer::block);
        changes.json().forEach(writer::row);
        writer.flush();
    }

    /** Statements with the same text run together, in the order in which the texts first appear. */
    static void execute(StatelessSession session, List<Sql> statements) {
        Map<String, List<Sql>> byText =
                statements.stream().collect(Collectors.groupingBy(Sql::text, LinkedHashMap::new, Collectors.toList()));
        byText.values().forEach(alike -> session.doWork(connection -> Sql.executeBatch(connection, alike)));
    }

    private void row(RowKey key, String json) {
        switch (key.kind()) {
            case APP -> upsert(new Entities.AppRow(key, json));
            case LISTING -> upsert(new Entities.ListingRow(StoredJson.read(json, AppListing.class)));
            case ATTEMPT -> upsert(new Entities.AttemptRow(key, json));
            case ASK -> upsert(new Entities.AskCountRow(key, json));
            case EVENT -> upsert(new Entities.EventRow(key, json));
            case AUDIT -> upsert(new AuditRow(StoredJson.read(json, AuditRecord.class)));
            case ASKS_ENDED ->
                Stream.of("asks", "ask_counts")
                        .forEach(table -> statements.add(Sql.of(
                                "delete from " + table + " where app_number = ? and attempt_number = ?",
                                key.app(),
                                key.attempt())));
            case NODE -> {
                if (json.equals(RowSet.DELETED)) {
                    statements.add(Sql.of("delete from nodes where id = ?", key.name()));
                } else {
                    upsert(new Entities.NodeRow(key, json));
                }
            }
            case CONTAINERS, TASKS -> throw new IllegalArgumentException(key + " is a block");
        }
    }

    private void block(RowKey key, RecordBlock changes) {
        // Changes to every slot need nothing from the stored row.
        RecordBlock old = changes.count(RecordBlock.ANY_MARK) == RecordBlock.SLOTS ? null : read(key);
        RecordBlock block = new RecordBlock().apply(old).apply(changes);
        if (key.kind() == RowKey.Kind.CONTAINERS) {
            moveDiagnostics(key, old, changes, block);
            indexTasks(key, old, block);
        }
        if (block.marks() == 0) {
            statements.add(BlockTable.deletion(key));
        } else {
            upsert(new BlockEntities.BlockRow(key, block));
        }
    }

    private void moveDiagnostics(RowKey key, @Nullable RecordBlock old, RecordBlock changes, RecordBlock block) {
        changes.forEach((slot, record) -> {
            if (record.length > MAX_RECORD_BYTES) {
                ContainerCodec.Split split = ContainerCodec.split(record);
                block.put(slot, split.record());
                upsert(new BlockEntities.DiagnosticsRow(key, slot, split.diagnostics()));
            }
        });
        if (old != null) {
            old.only(ContainerCodec.CUT).forEach((slot, before) -> {
                byte[] after = block.get(slot);
                if (after == null || (after[0] & ContainerCodec.CUT) == 0) {
                    statements.add(BlockTable.diagnosticsAt("delete from", key, slot));
                }
            });
        }
    }

    /** A row that only deleted containers needed is harmless, and goes with the application. */
    private void indexTasks(RowKey key, @Nullable RecordBlock old, RecordBlock block) {
        Set<ContainerCodec.TaskOf> added = taskBlocks(block);
        if (old != null) {
            added.removeAll(taskBlocks(old));
        }
        for (ContainerCodec.TaskOf tasks : added) {
            Object[] row = {key.app(), tasks.name(), key.series(), key.attempt(), key.number(), tasks.index()};
            // The row may be there already, and H2 and PostgreSQL share no syntax to insert it only if it is not.
            statements.add(Sql.of(DELETE_BLOCK_TASK, row));
            statements.add(Sql.of(
                    "insert into block_tasks (app_number, task_name, series, attempt_number, block_number, task_block)"
                            + " values (?, ?, ?, ?, ?, ?)",
                    row));
        }
    }

    private static Set<ContainerCodec.TaskOf> taskBlocks(RecordBlock containers) {
        Set<ContainerCodec.TaskOf> found = new HashSet<>();
        containers.forEach((slot, record) -> {
            ContainerCodec.TaskOf task =
                    (record[0] & ContainerCodec.OF_TASK) == 0 ? null : ContainerCodec.taskOf(record);
            if (task != null) {
                found.add(new ContainerCodec.TaskOf(task.name(), task.index() / RecordBlock.SLOTS));
            }
        });
        return found;
    }

    /** Reads in the transaction, since the pool's other connections may all be busy. */
    private @Nullable RecordBlock read(RowKey key) {
        Sql query = BlockTable.at("select body from", key);
        return session.doReturningWork(connection -> query.findFirst(connection, (row, number) -> row.getBytes(1)))
                .map(body -> readOrKeep(key, body))
                .orElse(null);
    }

    /** A damaged block makes way for the changes, or no checkpoint could ever end. */
    private @Nullable RecordBlock readOrKeep(RowKey key, byte[] body) {
        try {
            return RecordBlock.read(body);
        } catch (UnreadableRowException e) {
            String place = "%d/%d/%d/%d/%x"
                    .formatted(key.kind().code(), key.series(), key.attempt(), key.number(), Arrays.hashCode(body));
            statements.addAll(new UnreadableRows.Row(
                            key.app(), "blocks", place, HexFormat.of().formatHex(body))
                    .keep(e));
            return null;
        }
    }

    private void upsert(Object entity) {
        upserts.computeIfAbsent(entity.getClass(), first -> new ArrayList<>()).add(entity);
    }

    private void flush() {
        if (!inserts.isEmpty()) {
            session.insertMultiple(inserts);
        }
        upserts.values().forEach(session::upsertMultiple);
        execute(session, statements);
    }
}
