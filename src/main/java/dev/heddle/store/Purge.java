package dev.heddle.store;

import dev.heddle.api.AppId;
import dev.heddle.manager.state.ChargeRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Removes history, in small transactions that the epoch fences. An application goes in two steps: {@link #expire} makes
 * it read as gone, all at once, and {@link #erase} removes its bulk. The table {@code purging} holds those in between,
 * so a crash leaves nothing behind.
 */
public final class Purge {
    /** Whoever waits for an outcome gets this long to read it, however many applications end meanwhile. */
    private static final Duration MIN_STAY = Duration.ofMinutes(1);

    private static final int APPS_PER_TRANSACTION = 100;
    private static final int ROWS_PER_TRANSACTION = 500;

    /** A timeline keeps this many of its first events, which are all its details, and as many of its last. */
    private static final int EVENTS_AT_EACH_END = 1001;

    private static final List<String> HEADS = List.of("app_listing", "app_tags", "apps", "submissions");
    private static final String CONTAINER_KEY = "app_number, epoch, attempt_number, container_number";
    private static final String EVENT_KEY = "app_number, event_number";

    /** Each table that can have many rows for one application, with its key. */
    private static final Map<String, String> BULK = Map.of(
            "attempts", "app_number, attempt_number",
            "asks", "app_number, attempt_number, ask_id",
            "containers", CONTAINER_KEY,
            "tasks", "app_number, group_index, task_index",
            "events", EVENT_KEY);

    /** A task's latest container stays, since its outputs and logs are found through it. */
    private static final String DISPENSABLE = """
            not c.live and (c.task_name is null or exists (
                select 1 from containers later
                where later.app_number = c.app_number and later.task_index = c.task_index
                  and later.task_name = c.task_name
                  and (later.epoch, later.attempt_number, later.container_number)
                    > (c.epoch, c.attempt_number, c.container_number)))""";

    private record Ended(AppId id, long finishedAtMs) {}

    private final Database database;
    private final JpaStateStore store;

    Purge(Database database, JpaStateStore store) {
        this.database = database;
        this.store = store;
    }

    /** Makes the applications that are beyond the limits read as gone, those that ended first going first. */
    public void expire(int epoch, HistoryLimits limits, Instant now) {
        long tooOldMs = now.minus(limits.age()).toEpochMilli();
        long settledMs = Math.max(tooOldMs, now.minus(MIN_STAY).toEpochMilli());
        long extraApps = count("app_listing") - count("app_listing where live = true") - limits.maxApps();
        long extraContainers = extraContainers(limits.maxContainers());
        List<AppId> going;
        do {
            going = new ArrayList<>();
            for (Ended app : firstToEnd(settledMs)) {
                if (app.finishedAtMs() < tooOldMs || extraApps > 0 || extraContainers > 0) {
                    going.add(app.id());
                    extraApps--;
                    extraContainers -= extraContainers > 0 ? containersOf(app.id()) : 0;
                }
            }
            hide(epoch, going);
        } while (going.size() == APPS_PER_TRANSACTION);
    }

    /** Some of the applications that have expired and are yet to be erased. */
    public List<AppId> expired() {
        List<AppId> ids = new ArrayList<>();
        database.forEachRow(
                Sql.of("select cluster_id, app_number from purging").first(APPS_PER_TRANSACTION, "app_number"),
                row -> ids.add(new AppId(row.getLong(1), row.getInt(2))));
        return ids;
    }

    /** Removes the last trace of applications that {@link #expired} gave. */
    public void erase(int epoch, List<AppId> apps) {
        List<Sql> deletes = new ArrayList<>();
        for (AppId app : apps) {
            BULK.forEach((table, key) -> {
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

    /** Bounds what live applications gather: their oldest ended containers go, and the middle of their timelines. */
    public void trimLive(int epoch, HistoryLimits limits) {
        int keep = limits.maxContainersPerApp();
        for (int app : liveAppsWithMore("containers", "true", keep)) {
            Sql rows = Sql.of(" where c.app_number = ?", app).and(DISPENSABLE);
            deleteFirst(epoch, "containers", CONTAINER_KEY, rows, count("containers", rows) - keep);
        }
        for (int app : liveAppsWithMore("events", "c.event_number > " + EVENTS_AT_EACH_END, EVENTS_AT_EACH_END)) {
            Sql rows = Sql.of(" where app_number = ? and event_number > ?", app, EVENTS_AT_EACH_END);
            deleteFirst(epoch, "events", EVENT_KEY, rows, count("events", rows) - EVENTS_AT_EACH_END);
        }
    }

    /** Entries are counted, since their numbers leap at each new epoch. The newest always stays. */
    public void trimAudit(int epoch, Instant oldest, int maxEntries) {
        deleteFirst(epoch, "audit", "entry_number", Sql.of(""), count("audit") - maxEntries);
        Sql old = Sql.of(" where at_ms < ?", oldest.toEpochMilli())
                .and("entry_number + 0 < (select max(entry_number) from audit)");
        deleteFirst(epoch, "audit", "entry_number", old, count("audit", old));
    }

    /** Removes the usage of the hours that had ended by then. */
    public void trimUsage(int epoch, Instant oldest) {
        Sql rows = Sql.of(" where hour_ms <= ?", oldest.toEpochMilli() - ChargeRecord.HOUR_MS);
        deleteFirst(epoch, "resource_usage", "hour_ms, account, resource", rows, count("resource_usage", rows));
    }

    private long extraContainers(int limit) {
        long extra = count("containers") - limit;
        return extra <= 0
                ? extra
                : extra
                        - count("containers where app_number in (select app_number from app_listing where live = true)")
                        - count("containers where app_number in (select app_number from purging)");
    }

    private long containersOf(AppId app) {
        return count("containers", Sql.of(" where app_number = ?", app.number()));
    }

    private List<Ended> firstToEnd(long beforeMs) {
        List<Ended> apps = new ArrayList<>();
        database.forEachRow(
                Sql.of("select cluster_id, app_number, finished_at_ms from app_listing")
                        .append(" where finished_at_ms >= 0 and finished_at_ms < ?", beforeMs)
                        // Not live = false, for which H2 would take the index on live and sort all of history.
                        .and("case when live then 1 else 0 end = 0")
                        .first(APPS_PER_TRANSACTION, "finished_at_ms"),
                row -> apps.add(new Ended(new AppId(row.getLong(1), row.getInt(2)), row.getLong(3))));
        return apps;
    }

    private void hide(int epoch, List<AppId> apps) {
        List<Sql> statements = new ArrayList<>();
        for (AppId app : apps) {
            HEADS.forEach(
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

    private List<Integer> liveAppsWithMore(String table, String condition, int rows) {
        return database.numbers(Sql.of("select app_number from app_listing l where live = true")
                .and(
                        "(select count(*) from " + table + " c where c.app_number = l.app_number and " + condition
                                + ") > ?",
                        rows));
    }

    private void deleteFirst(int epoch, String table, String key, Sql where, long rows) {
        for (long left = rows; left > 0; left -= ROWS_PER_TRANSACTION) {
            write(epoch, deletes(table, key, where, (int) Math.min(left, ROWS_PER_TRANSACTION)));
        }
    }

    /** A statement for each of the first rows, by its key: the two databases share no way to bound a delete. */
    private List<Sql> deletes(String table, String key, Sql where, int rows) {
        String delete = "delete from " + table + " where " + key.replace(",", " = ? and") + " = ?";
        List<Sql> deletes = new ArrayList<>();
        database.forEachRow(select(key, table, where).first(rows, key), row -> {
            Object[] values = new Object[row.getMetaData().getColumnCount()];
            for (int i = 0; i < values.length; i++) {
                values[i] = row.getObject(i + 1);
            }
            deletes.add(Sql.of(delete, values));
        });
        return deletes;
    }

    private long count(String rows) {
        return database.numbers(Sql.of("select count(*) from " + rows)).get(0);
    }

    private long count(String table, Sql where) {
        return database.numbers(select("count(*)", table, where)).get(0);
    }

    private static Sql select(String columns, String table, Sql where) {
        return new Sql("select " + columns + " from " + table + " c" + where.text(), where.arguments());
    }

    private void write(int epoch, List<Sql> statements) {
        if (Thread.currentThread().isInterrupted()) {
            throw new StoreException("the server is stopping");
        }
        if (!statements.isEmpty()) {
            store.tidy(epoch, statements);
        }
    }
}
