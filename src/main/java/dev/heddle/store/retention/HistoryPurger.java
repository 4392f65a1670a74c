package dev.heddle.store.retention;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.AuditRecord;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.database.StoreException;
import dev.heddle.store.state.JpaStateStore;
import dev.heddle.store.state.UsageRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.springframework.jdbc.core.DataClassRowMapper;

/**
 * Deletes old history, in small transactions that each check the epoch. An application is deleted in two steps:
 * {@link #expire} hides it atomically, and {@link #erase} deletes its remaining rows. The table {@code purging} lists
 * those in between, so a crash leaves nothing behind. Only {@code expire} waits for a checkpoint; the other methods see
 * the tables as of the last one.
 */
public final class HistoryPurger {
    private static final int APPS_PER_TRANSACTION = 100;
    private static final int ROWS_PER_TRANSACTION = 100;
    private static final int KEYS_PER_QUERY = 20_000;

    /** An entry has two texts of up to 1,000 characters. */
    private static final int LARGEST_AUDIT_ENTRY_BYTES = 10_000;

    private static final String NOT_NEWEST_ENTRY = "entry_number + 0 < (select max(entry_number) from audit)";

    /** A timeline keeps this many of its first events, which are all its details, and as many of its last. */
    private static final int EVENTS_AT_EACH_END = 1001;

    private static final String BODY_BYTES = "sum(octet_length(body) + " + HistoryEviction.ROW_BYTES + ")";
    private static final String USAGE_KEY = "hour_ms, account, resource";
    private static final String USAGE_ROW_BYTES =
            "octet_length(tags) + octet_length(queue) + octet_length(user_name) + " + HistoryEviction.ROW_BYTES;

    private static final List<String> MAIN_TABLES = List.of("app_listing", "app_tags", "apps", "submissions");
    private static final String EVENT_KEY = "app_number, event_number";

    /** Each table that can have many rows for one application, with its key. */
    private static final Map<String, String> DETAIL_TABLES = Map.of(
            "attempts", "app_number, attempt_number",
            "asks", "app_number, attempt_number, ask_id",
            "ask_counts", "app_number, attempt_number, ask_id",
            "blocks", "app_number, kind, series, attempt_number, block_number",
            "block_tasks", "app_number, task_name, series, attempt_number, block_number, task_block",
            "long_diagnostics", "app_number, epoch, attempt_number, container_number",
            "unreadable_rows", "app_number, source, row_key",
            "events", EVENT_KEY);

    private final Database database;
    private final JpaStateStore store;
    private final HistoryEviction ended;

    public HistoryPurger(Database database, JpaStateStore store) {
        this.database = database;
        this.store = store;
        this.ended = new HistoryEviction(database);
    }

    /**
     * Hides the applications that are beyond the limits, so that reads no longer find them.
     *
     * @param guard is given those applications, and passes on the ones that may be hidden
     */
    public void expire(
            int epoch, HistoryLimits limits, Instant now, BiConsumer<List<AppId>, Consumer<List<AppId>>> guard) {
        store.log().checkpoint();
        List<AppId> beyond = ended.beyond(limits, now);
        if (!beyond.isEmpty()) {
            // One may have ended since that checkpoint, and a replay of the log would bring it back.
            store.log().checkpoint();
            Sql.batches(beyond, APPS_PER_TRANSACTION).forEach(batch -> guard.accept(batch, apps -> hide(epoch, apps)));
        }
    }

    /** Some of the applications that have expired and are yet to be erased. */
    public List<AppId> expired() {
        return database.appIds(
                Sql.of("select cluster_id, app_number from purging").first(APPS_PER_TRANSACTION, "app_number"));
    }

    /** Deletes the remaining rows of applications that {@link #expired} returned. */
    public void erase(int epoch, List<AppId> apps) {
        List<Sql> deletes = new ArrayList<>();
        for (AppId app : apps) {
            DETAIL_TABLES.forEach((table, key) -> {
                Sql rows = Sql.of(" where app_number = ?", app.number());
                int found;
                do {
                    List<Sql> next = deletes(table, key, rows, ROWS_PER_TRANSACTION);
                    found = next.size();
                    deletes.addAll(next);
                    if (deletes.size() >= ROWS_PER_TRANSACTION) {
                        write(epoch, deletes);
                        deletes.clear();
                    }
                } while (found == ROWS_PER_TRANSACTION);
            });
            deletes.add(Sql.of("delete from purging where app_number = ?", app.number()));
        }
        write(epoch, deletes);
    }

    /** Limits the history of live applications: deletes their oldest ended containers, and the middle of timelines. */
    public void trimLive(int epoch, HistoryLimits limits) {
        new ContainerTrimmer(store, epoch).trim(limits.maxContainersPerApp(), limits.maxBytes() / 2);
        Sql longTimelines = Sql.of("select app_number from app_listing l where live = true")
                .and("(select count(*) from events e where e.app_number = l.app_number")
                .and("e.event_number > ?) > ?", EVENTS_AT_EACH_END, EVENTS_AT_EACH_END);
        for (int app : database.numbers(longTimelines)) {
            Sql rows = Sql.of(" where app_number = ? and event_number > ?", app, EVENTS_AT_EACH_END);
            deleteFirst(epoch, "events", EVENT_KEY, rows, count("events", rows) - EVENTS_AT_EACH_END);
        }
    }

    /** Deletes old entries and, beyond a limit, the oldest of the user with the most. The newest entry always stays. */
    public void trimAudit(int epoch, Instant oldest, int maxEntries, long maxBytes) {
        store.log().writeLists();
        Sql old = Sql.of(" where at_ms < ?", oldest.toEpochMilli()).and(NOT_NEWEST_ENTRY);
        deleteFirst(epoch, "audit", "entry_number", old, count("audit", old));
        Sql refusals = Sql.of(" where refusal_number >= 1");
        if (count("audit", refusals) > AuditRecord.KEPT_REFUSALS) {
            trimAudit(epoch, refusals, "count(*)", AuditRecord.KEPT_REFUSALS);
        }
        // Count the entries, since their numbers jump at each new epoch.
        long entries = count("audit", Sql.of(""));
        if (entries > maxEntries) {
            trimAudit(epoch, Sql.of(" where true"), "count(*)", maxEntries);
        }
        if (entries * LARGEST_AUDIT_ENTRY_BYTES > maxBytes) {
            trimAudit(epoch, Sql.of(" where true"), BODY_BYTES, maxBytes);
        }
    }

    /** Assumes that each of a user's entries has the mean size; the next sweep deletes any excess that remains. */
    private void trimAudit(int epoch, Sql where, String measure, long limit) {
        Map<String, Long> amounts = new HashMap<>();
        Map<String, Double> means = new HashMap<>();
        database.forEachRow(
                select("user_name, count(*), " + measure, "audit", where).append(" group by user_name"), row -> {
                    amounts.put(row.getString(1), row.getLong(3));
                    means.put(row.getString(1), row.getDouble(3) / row.getLong(2));
                });
        MaxMinFairness.toFit(limit, amounts).forEach((user, cut) -> {
            Sql rows = where.and("user_name = ?", user).and(NOT_NEWEST_ENTRY);
            deleteFirst(epoch, "audit", "entry_number", rows, (long) Math.ceil(cut / means.getOrDefault(user, 1.0)));
        });
    }

    /** Deletes the usage of the hours that ended before {@code oldest}. */
    public void trimUsage(int epoch, Instant oldest) {
        Sql rows = Sql.of(" where hour_ms <= ?", oldest.toEpochMilli() - ChargeRecord.HOUR_MS);
        deleteFirst(epoch, "resource_usage", USAGE_KEY, rows, count("resource_usage", rows));
    }

    /** Beyond the limit, the oldest usage of whoever holds the most loses its tags. */
    public void trimUsageTags(int epoch, long maxBytes) {
        Sql tagged = Sql.of(" where tags <> ?", UsageRows.NO_TAGS);
        Map<String, Long> held = new HashMap<>();
        database.forEachRow(
                select("user_name, sum(" + USAGE_ROW_BYTES + ")", "resource_usage", tagged)
                        .append(" group by user_name"),
                row -> held.put(row.getString(1), row.getLong(2)));
        MaxMinFairness.toFit(maxBytes, held)
                .forEach((user, cut) -> untag(epoch, tagged.and("user_name = ?", user), cut));
    }

    /** Uses one transaction for each row, since commits wait for it. */
    private void untag(int epoch, Sql where, long bytes) {
        Sql oldest = select(
                        USAGE_KEY + ", queue, user_name, seconds, " + USAGE_ROW_BYTES + " as bytes",
                        "resource_usage",
                        where)
                .first(KEYS_PER_QUERY, USAGE_KEY);
        List<UsageRows.Tagged> rows;
        long left = bytes;
        do {
            rows = database.list(oldest, new DataClassRowMapper<>(UsageRows.Tagged.class));
            for (UsageRows.Tagged row : rows) {
                checkRunning();
                store.cleanUp(epoch, UsageRows.untag(row));
                left -= row.bytes();
                if (left <= 0) {
                    return;
                }
            }
        } while (!rows.isEmpty());
    }

    private void hide(int epoch, List<AppId> apps) {
        List<Sql> statements = new ArrayList<>();
        for (AppId app : apps) {
            MAIN_TABLES.forEach(
                    table -> statements.add(Sql.of("delete from " + table + " where app_number = ?", app.number())));
            statements.add(
                    Sql.of("insert into purging (app_number, cluster_id) values (?, ?)", app.number(), app.cluster()));
        }
        apps.stream()
                .collect(Collectors.toMap(AppId::cluster, AppId::number, Math::max))
                .forEach((cluster, last) -> {
                    statements.add(
                            Sql.of("insert into expired (cluster_id, last_number) select cast(? as bigint), 0", cluster)
                                    .append(" where not exists (select 1 from expired where cluster_id = ?)", cluster));
                    statements.add(Sql.of("update expired set last_number = ? where cluster_id = ?", last, cluster)
                            .and("last_number < ?", last));
                });
        write(epoch, statements);
    }

    private void deleteFirst(int epoch, String table, String key, Sql where, long rows) {
        for (long left = rows; left > 0; left -= KEYS_PER_QUERY) {
            List<Sql> deletes = deletes(table, key, where, (int) Math.min(left, KEYS_PER_QUERY));
            Sql.batches(deletes, ROWS_PER_TRANSACTION).forEach(batch -> write(epoch, batch));
        }
    }

    /** Builds a delete by key for each of the first rows: H2 and PostgreSQL share no syntax to limit a delete. */
    private List<Sql> deletes(String table, String key, Sql where, int rows) {
        String delete = "delete from " + table + " where " + key.replace(",", " = ? and") + " = ?";
        return database.list(select(key, table, where).first(rows, key), (row, number) -> {
            Object[] values = new Object[row.getMetaData().getColumnCount()];
            for (int i = 0; i < values.length; i++) {
                values[i] = row.getObject(i + 1);
            }
            return Sql.of(delete, values);
        });
    }

    private long count(String table, Sql where) {
        return database.numbers(select("count(*)", table, where)).get(0);
    }

    private static Sql select(String columns, String table, Sql where) {
        return Sql.of("select " + columns + " from " + table).append(where);
    }

    static void checkRunning() {
        if (Thread.currentThread().isInterrupted()) {
            throw new StoreException("the server is stopping");
        }
    }

    private void write(int epoch, List<Sql> statements) {
        checkRunning();
        if (!statements.isEmpty()) {
            store.cleanUp(epoch, statements);
        }
    }
}
