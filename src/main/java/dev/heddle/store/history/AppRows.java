package dev.heddle.store.history;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.Footprint;
import dev.heddle.api.Page;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.RowKey.Kind;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.UnreadableRowException;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.state.AppRemains;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads applications, their attempts and their events: the rows in the tables, with the backlog on top. */
record AppRows(Database database, Backlog backlog) {
    private static final int APPS_PER_QUERY = 16;

    Optional<AppRecord> app(AppId id) {
        BiFunction<Integer, UnreadableRowException, Optional<AppRecord>> fail = (number, damage) -> {
            throw damage;
        };
        return DamagedRows.naming(id, () -> apps(List.of(id.number()), fail)).stream()
                .filter(record -> record.app().id().equals(id))
                .findAny();
    }

    /** A page of the applications that a search has found, newest first. A damaged one has a stand-in. */
    Page<Application> page(List<Integer> numbers, int limit) {
        List<Application> apps = new ArrayList<>();
        long bytes = 0;
        for (List<Integer> batch : Sql.batches(numbers, APPS_PER_QUERY)) {
            if (bytes >= Paging.MAX_BYTES) {
                return new Page<>(apps, apps.get(apps.size() - 1).id().toString());
            }
            for (AppRecord record : apps(batch, this::standIn)) {
                Application app = record.app();
                apps.add(app);
                bytes += Footprint.of(app.diagnostics()) + Footprint.of(app.tags());
            }
        }
        Page<Application> page = Page.of(apps, limit, app -> app.id().toString());
        // An application that was purged since the search shortens the page, but must not end the list.
        return page.next() == null && numbers.size() > limit && !apps.isEmpty()
                ? new Page<>(apps, apps.get(apps.size() - 1).id().toString())
                : page;
    }

    Map<AppId, Attempt> latestAttempts(List<AppId> apps) {
        List<String> rows = new ArrayList<>();
        apps.forEach(app -> rows.addAll(
                backlog.jsonFrom(RowKey.of(app.number(), Kind.ATTEMPT)).values()));
        Sql query = Sql.of("select body from attempts where true")
                .andIn("app_number", apps.stream().map(AppId::number).toList());
        database.forEachRow(query, row -> rows.add(row.getString(1)));
        return rows.stream()
                .flatMap(json -> StoredJson.ifReadable(json, AttemptRecord.class).stream())
                .map(AttemptRecord::attempt)
                .collect(Collectors.toMap(
                        attempt -> attempt.id().app(),
                        attempt -> attempt,
                        (one, other) -> one.id().number() >= other.id().number() ? one : other));
    }

    Page<Attempt> attempts(AppId app, int after, int limit) {
        List<Attempt> found = numbered(app, Kind.ATTEMPT, "attempt", after, Paging.rows(limit))
                .map(row -> DamagedRows.naming(app, () -> StoredJson.read(row.getValue(), AttemptRecord.class))
                        .attempt())
                .toList();
        return Page.of(found, limit, attempt -> attempt.id().toString());
    }

    Page<AppEvent> events(AppId app, int after, int limit) {
        List<AppEvent> found = numbered(app, Kind.EVENT, "event", after, Paging.rows(limit))
                .map(row -> event(app, row.getKey().intValue(), row.getValue()))
                .toList();
        return Page.of(found, limit, event -> Integer.toString(event.number()));
    }

    /** Nothing depends on an event, so a damaged one is only a gap in the timeline. */
    private static AppEvent event(AppId app, int number, String json) {
        try {
            return StoredJson.read(json, EventRecord.class).event();
        } catch (UnreadableRowException e) {
            DamagedRows.log(app, e);
            return new AppEvent(number, Instant.EPOCH, "UNREADABLE", UnreadableApp.describe(e), null);
        }
    }

    /** Rows are keyed by an application's number alone, so this checks the cluster's id, and that it has not expired. */
    boolean has(AppId app) {
        String listing = backlog.json(RowKey.of(app.number(), Kind.LISTING));
        Sql query = Sql.of(
                "select 1 from app_listing where app_number = ? and cluster_id = ?", app.number(), app.cluster());
        return listing != null ? StoredJson.read(listing, AppListing.class).id().equals(app) : database.exists(query);
    }

    /** Those of these applications that are stored, newest first. */
    private List<AppRecord> apps(
            List<Integer> numbers, BiFunction<Integer, UnreadableRowException, Optional<AppRecord>> ifDamaged) {
        SortedMap<Integer, String> rows = new TreeMap<>(Comparator.reverseOrder());
        for (int number : numbers) {
            rows.compute(number, (same, none) -> backlog.json(RowKey.of(number, Kind.APP)));
        }
        if (rows.size() < numbers.size()) {
            database.forEachRow(
                    Sql.of("select app_number, body from apps where true").andIn("app_number", numbers),
                    row -> rows.putIfAbsent(row.getInt(1), row.getString(2)));
        }
        List<AppRecord> records = new ArrayList<>();
        rows.forEach((number, json) -> {
            try {
                records.add(StoredJson.read(json, AppRecord.class));
            } catch (UnreadableRowException e) {
                ifDamaged.apply(number, e).ifPresent(records::add);
            }
        });
        return records;
    }

    private Optional<AppRecord> standIn(int number, UnreadableRowException damage) {
        Optional<AppRecord> record = AppRemains.read(database, number, UnreadableApp.describe(damage));
        record.ifPresent(found -> DamagedRows.log(found.app().id(), damage));
        return record;
    }

    /** The JSON of an application's first attempts or events after a number. */
    private Stream<Map.Entry<Long, String>> numbered(AppId app, Kind kind, String noun, int after, int rows) {
        if (!has(app)) {
            return Stream.of();
        }
        NavigableMap<Long, String> found = new TreeMap<>();
        backlog.jsonFrom(RowKey.of(app.number(), kind))
                .forEach((key, json) -> found.put(kind == Kind.ATTEMPT ? key.attempt() : key.number(), json));
        Sql query = Sql.of("select " + noun + "_number, body from " + noun + "s where app_number = ?", app.number())
                .and(noun + "_number > ?", after)
                .first(rows, "app_number, " + noun + "_number");
        database.forEachRow(query, row -> found.putIfAbsent(row.getLong(1), row.getString(2)));
        return found.tailMap((long) after, false).entrySet().stream().limit(rows);
    }
}
