package dev.heddle.store.history;

import dev.heddle.api.AppId;
import dev.heddle.manager.schedule.StoredSchedules;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.SettingRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.RowKey.Kind;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.log.Backlog;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Which applications are stored, which are live, and whose they are: what the retention of uploads, outputs and logs
 * must know. It sees every commit without writing anything, so it works on a full disk.
 */
public record AppInventory(Database database, Backlog backlog) {
    private static final int NUMBERS_PER_QUERY = 500;

    /** Whether an application is stored whose number is one of these two's or between them. */
    public boolean hasAnyBetween(AppId first, AppId last) {
        Sql query = Sql.of(
                "select app_number from app_listing where app_number between ? and ?", first.number(), last.number());
        return !backlog.listings(first.number(), last.number()).isEmpty()
                || database.exists(query.first(1, "app_number"));
    }

    public List<AppId> liveApps() {
        return listed(Sql.of("live = true"), AppListing::live);
    }

    /** The live applications whose submission has this text anywhere in its JSON. */
    public List<AppId> liveAppsMentioning(String text) {
        return mentioning(liveApps(), text);
    }

    /** Those of the applications whose submission has this text anywhere in its JSON. */
    public List<AppId> mentioning(List<AppId> among, String text) {
        List<AppId> found = new ArrayList<>();
        for (List<AppId> apps : Sql.batches(among, NUMBERS_PER_QUERY)) {
            Set<Integer> mentioning = new HashSet<>();
            Sql query = Sql.of("select app_number from submissions where true")
                    .andIn("app_number", apps.stream().map(AppId::number).toList())
                    .and("position(? in body) > 0", text);
            database.forEachLargeRow(query, 1, row -> mentioning.add(row.getInt(1)));
            apps.stream().filter(app -> mentioning.contains(app.number())).forEach(found::add);
        }
        return found;
    }

    /** Visits the asks of live attempts that have this text anywhere in their JSON. */
    public void forEachAskMentioning(String text, Consumer<AskRecord> visitor) {
        database.forEachLargeRow(Sql.of("select body from asks where position(? in body) > 0", text), 1, row -> {
            StoredJson.ifReadable(row.getString(1), AskRecord.class)
                    .filter(ask -> backlog.json(RowKey.ofAttempt(ask.attempt(), Kind.ASKS_ENDED, "")) == null)
                    .ifPresent(visitor);
        });
    }

    /** Visits at least those schedules that have this text anywhere in their JSON. */
    public void forEachScheduleMentioning(String text, Consumer<StoredSchedules.Needs> visitor) {
        Sql query = Sql.of(
                "select body from settings where name like ? and position(? in body) > 0",
                StoredSchedules.SPECS + "%",
                text);
        database.forEachLargeRow(query, 1, row -> {
            List<StoredSchedules.Needs> schedules;
            try {
                schedules = StoredSchedules.needsIn(StoredJson.read(row.getString(1), SettingRecord.class));
            } catch (RuntimeException damaged) {
                // A recovery leaves these schedules out too.
                return;
            }
            schedules.forEach(visitor);
        });
    }

    public List<AppId> endedSince(Instant time) {
        return listed(
                Sql.of("finished_at_ms >= ?", time.toEpochMilli()),
                app -> app.finishedAt() != null && app.finishedAt().toEpochMilli() >= time.toEpochMilli());
    }

    /** The users of the stored applications with these numbers or those between them. */
    public Map<Integer, String> usersBetween(int first, int last) {
        SortedMap<Integer, String> users = new TreeMap<>();
        backlog.listings(first, last).forEach(app -> users.put(app.id().number(), app.user()));
        database.forEachRow(
                Sql.of("select app_number, user_name from app_listing where app_number between ? and ?", first, last),
                row -> users.put(row.getInt(1), row.getString(2)));
        return users;
    }

    /** The applications that meet a condition, which is given both for the table and for the backlog. */
    private List<AppId> listed(Sql condition, Predicate<AppListing> same) {
        List<AppListing> changed = backlog.listings();
        Sql query =
                Sql.of("select cluster_id, app_number from app_listing where ").append(condition);
        Set<AppId> found = new TreeSet<>(database.appIds(query));
        changed.forEach(app -> found.remove(app.id()));
        changed.stream().filter(same).forEach(app -> found.add(app.id()));
        return List.copyOf(found);
    }
}
