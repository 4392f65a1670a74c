package dev.heddle.store.history;

import dev.heddle.api.AppEvent;
import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.api.Application;
import dev.heddle.api.Attempt;
import dev.heddle.api.AttemptId;
import dev.heddle.api.AuditEntry;
import dev.heddle.api.AuditFilter;
import dev.heddle.api.Container;
import dev.heddle.api.ContainerId;
import dev.heddle.api.Footprint;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Task;
import dev.heddle.api.TaskSpec;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.AskRecord;
import dev.heddle.manager.state.AttemptRecord;
import dev.heddle.manager.state.EventRecord;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.manager.state.UnreadableApp;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.AppListing;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.RowKey.Kind;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.format.TaskCodec;
import dev.heddle.store.format.UnreadableRowException;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.log.LoggedStore;
import dev.heddle.store.state.AppRemains;
import dev.heddle.store.state.JpaStateStore;
import dev.heddle.store.state.UnreadableRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what has been committed, from any thread but the dispatcher. An unknown application's lists are empty. A bad
 * {@code after} or {@code limit} is a 400 {@link ProblemException}.
 */
public final class HistoryReader {
    /** Diagnostics can be long, so their rows are read a few at a time, and a page ends once it reaches this size. */
    static final int MAX_PAGE_BYTES = 2 << 20;

    private static final int APPS_PER_QUERY = 16;
    private static final int NUMBERS_PER_QUERY = 500;

    private final Database database;
    private final Supplier<Backlog> backlog;
    private final @Nullable LoggedStore log;
    private final int maxSpecChars;

    /** Thrown instead of reading a spec above the limit of {@link #withSpecsUpTo}. */
    public static final class LargeSpecException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public HistoryReader(JpaStateStore store) {
        this(store.database(), store.log()::backlog, store.log(), Integer.MAX_VALUE);
    }

    /** For a store that cannot be written. Searches of applications, usage and the audit log then lag behind. */
    public HistoryReader(Database database, Backlog backlog) {
        this(database, () -> backlog, null, Integer.MAX_VALUE);
    }

    private HistoryReader(Database database, Supplier<Backlog> backlog, @Nullable LoggedStore log, int maxSpecChars) {
        this.database = database;
        this.backlog = backlog;
        this.log = log;
        this.maxSpecChars = maxSpecChars;
    }

    public HistoryReader withSpecsUpTo(int chars) {
        return new HistoryReader(database, backlog, log, chars);
    }

    public Optional<AppRecord> app(AppId id) {
        return reading(
                        id,
                        () -> apps(List.of(id.number()), (number, damage) -> {
                            throw damage;
                        }))
                .stream()
                .filter(record -> record.app().id().equals(id))
                .findAny();
    }

    /** The store has every application that has been acknowledged and has not expired, so one that it lacks is a 404. */
    public AppRecord requireApp(AppId id) {
        return app(id).orElseThrow(() -> unknown(id));
    }

    public SubmissionRecord requireSubmission(AppId id) {
        return submission(id).orElseThrow(() -> unknown(id));
    }

    public Container requireContainer(ContainerId id) {
        return container(id)
                .orElseThrow(() -> app(id.app()).isEmpty() && hasExpired(id.app())
                        ? unknown(id.app())
                        : ProblemException.notFound("no container has the id " + id));
    }

    /** For an id that is not stored: whether it is no newer than a purged one, and so may have been used. */
    public boolean hasExpired(AppId id) {
        Sql query =
                Sql.of("select 1 from expired where cluster_id = ? and last_number >= ?", id.cluster(), id.number());
        return id.number() > 0 && !database.numbers(query).isEmpty();
    }

    /** The ids that the cluster had before restores, by the last application number that each had issued. */
    public NavigableMap<Integer, Long> formerClusters() {
        NavigableMap<Integer, Long> former = new TreeMap<>();
        database.forEachRow(
                Sql.of("select last_number, min(cluster_id) from former_clusters group by last_number"),
                row -> former.put(row.getInt(1), row.getLong(2)));
        return former;
    }

    /** Whether an application is stored whose number is one of these two's or between them. */
    public boolean hasAnyBetween(AppId first, AppId last) {
        Sql query = Sql.of(
                "select app_number from app_listing where app_number between ? and ?", first.number(), last.number());
        return backlog.get().listings().stream()
                        .anyMatch(app ->
                                app.id().number() >= first.number() && app.id().number() <= last.number())
                || !database.numbers(query.first(1, "app_number")).isEmpty();
    }

    public Optional<SubmissionRecord> submission(AppId id) {
        Sql query = Sql.of("select " + specColumn() + " from submissions where app_number = ?", id.number());
        return reading(id, () -> submission(query)).filter(record -> record.id().equals(id));
    }

    public Optional<SubmissionRecord> submissionByKey(String user, String idempotencyKey) {
        Sql where = Sql.of(" from submissions where idempotency_key = ? and user_name = ?", idempotencyKey, user);
        try {
            return submission(new Sql("select " + specColumn() + where.text(), where.arguments()));
        } catch (UnreadableRowException e) {
            List<AppId> ids = database.appIds(new Sql(
                    "select cluster_id, app_number from app_listing where app_number in (select app_number"
                            + where.text() + ")",
                    where.arguments()));
            throw ids.isEmpty() ? e : UnreadableApp.problem(ids.get(0), UnreadableApp.describe(e));
        }
    }

    private String specColumn() {
        return "case when char_length(body) <= " + maxSpecChars + " then body end";
    }

    private Optional<SubmissionRecord> submission(Sql query) {
        List<SubmissionRecord> found = new ArrayList<>();
        database.forEachRow(query, row -> {
            String body = row.getString(1);
            if (body == null) {
                throw new LargeSpecException();
            }
            found.add(StoredJson.read(body, SubmissionRecord.class));
        });
        // A commit's submission is in its table a moment before the rest of the application is in the backlog.
        return found.stream().findFirst().filter(record -> has(record.id()));
    }

    /** Newest first. The cursor is an application's id. */
    public Page<Application> apps(AppFilter filter, @Nullable String after, int limit) {
        writeLists();
        List<Integer> numbers =
                new AppSearch(database, filter).find(after == null ? null : cursor(after, AppId::parse), rows(limit));
        List<Application> apps = new ArrayList<>();
        long bytes = 0;
        for (List<Integer> batch : Sql.batches(numbers, APPS_PER_QUERY)) {
            if (bytes >= MAX_PAGE_BYTES) {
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

    /** A state that no stored application is in is left out. */
    public Map<Application.State, Long> appsByState() {
        return appsByState(null);
    }

    /** The same for one type, given in lower case, or for all. */
    public Map<Application.State, Long> appsByState(@Nullable String type) {
        writeLists();
        Map<Application.State, Long> counts = new EnumMap<>(Application.State.class);
        database.forEachRow(
                Sql.of("select state, count(*) from app_listing where true")
                        .andIfGiven("lower_type = ?", type)
                        .append(" group by state"),
                row -> counts.put(Application.State.valueOf(row.getString(1)), row.getLong(2)));
        return counts;
    }

    /** The stored tags that equal one of these, ignoring case. */
    public List<String> spellingsOfTags(Set<String> lowerCased) {
        Sql query = Sql.of("select distinct tag from app_tags where true").andIn("lower(tag)", List.copyOf(lowerCased));
        return database.list(query, (row, number) -> row.getString(1));
    }

    public List<AppId> liveApps() {
        return listed(Sql.of("live = true"), AppListing::live);
    }

    /** The live applications whose submission has this text anywhere in its JSON. */
    public List<AppId> liveAppsMentioning(String text) {
        List<AppId> found = new ArrayList<>();
        for (List<AppId> apps : Sql.batches(liveApps(), NUMBERS_PER_QUERY)) {
            Set<Integer> mentioning = Set.copyOf(database.numbers(Sql.of(
                            "select app_number from submissions where true")
                    .andIn("app_number", apps.stream().map(AppId::number).toList())
                    .and("position(? in body) > 0", text)));
            apps.stream().filter(app -> mentioning.contains(app.number())).forEach(found::add);
        }
        return found;
    }

    /** Visits the asks of live attempts that have this text anywhere in their JSON. */
    public void forEachAskMentioning(String text, Consumer<AskRecord> visitor) {
        database.forEachRow(Sql.of("select body from asks where position(? in body) > 0", text), row -> {
            ifReadable(row.getString(1), AskRecord.class)
                    .filter(ask -> backlog.get().json(RowKey.ofAttempt(ask.attempt(), Kind.ASKS_ENDED, "")) == null)
                    .forEach(visitor);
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
        backlog.get().listings().forEach(app -> users.put(app.id().number(), app.user()));
        users.keySet().removeIf(number -> number < first || number > last);
        database.forEachRow(
                Sql.of("select app_number, user_name from app_listing where app_number between ? and ?", first, last),
                row -> users.put(row.getInt(1), row.getString(2)));
        return users;
    }

    /** When the oldest of the applications that ended then or later was submitted. */
    public Optional<Instant> firstSubmissionEndedSince(Instant time) {
        writeLists();
        Sql query = Sql.of(
                "select min(submitted_at_ms) from app_listing where finished_at_ms >= ? having count(*) > 0",
                time.toEpochMilli());
        return database.list(query, (row, number) -> Instant.ofEpochMilli(row.getLong(1))).stream()
                .findFirst();
    }

    /** The latest attempt of each application. The list must not be empty. */
    public Map<AppId, Attempt> latestAttempts(List<AppId> apps) {
        List<String> rows = new ArrayList<>();
        apps.forEach(app -> rows.addAll(
                backlog.get().jsonFrom(RowKey.of(app.number(), Kind.ATTEMPT)).values()));
        Sql query = Sql.of("select body from attempts where true")
                .andIn("app_number", apps.stream().map(AppId::number).toList());
        database.forEachRow(query, row -> rows.add(row.getString(1)));
        return rows.stream()
                .flatMap(json -> ifReadable(json, AttemptRecord.class))
                .map(AttemptRecord::attempt)
                .collect(Collectors.toMap(
                        attempt -> attempt.id().app(),
                        attempt -> attempt,
                        (one, other) -> one.id().number() >= other.id().number() ? one : other));
    }

    /** Oldest first. The cursor is an attempt's id. */
    public Page<Attempt> attempts(AppId app, @Nullable String after, int limit) {
        int last = after == null ? 0 : cursor(after, AttemptId::parse).number();
        List<Attempt> found = numbered(app, Kind.ATTEMPT, "attempt", last, rows(limit))
                .map(row -> reading(app, () -> StoredJson.read(row.getValue(), AttemptRecord.class))
                        .attempt())
                .toList();
        return Page.of(found, limit, attempt -> attempt.id().toString());
    }

    /** Oldest first. The cursor is an event's number. */
    public Page<AppEvent> events(AppId app, @Nullable String after, int limit) {
        int last = after == null ? 0 : cursor(after, Integer::parseInt);
        List<AppEvent> found = numbered(app, Kind.EVENT, "event", last, rows(limit))
                .map(row -> event(app, row.getKey().intValue(), row.getValue()))
                .toList();
        return Page.of(found, limit, event -> Integer.toString(event.number()));
    }

    /** Nothing depends on an event, so a damaged one is only a gap in the timeline. */
    private static AppEvent event(AppId app, int number, String json) {
        try {
            return StoredJson.read(json, EventRecord.class).event();
        } catch (UnreadableRowException e) {
            DamageLog.once(app, e);
            return new AppEvent(number, Instant.EPOCH, "UNREADABLE", UnreadableApp.describe(e), null);
        }
    }

    /** Newest first. The cursor is an entry's id. */
    public Page<AuditEntry> audit(AuditFilter filter, @Nullable String after, int limit) {
        writeLists();
        long below = after == null ? Long.MAX_VALUE : cursor(after, Long::parseLong);
        return Page.of(
                database.records(AuditSearch.query(filter, below, rows(limit)), AuditEntry.class),
                limit,
                AuditEntry::id);
    }

    public UsageReport usage(UsageQuery query, Instant now) {
        if (log != null) {
            log.checkpoint();
        }
        return new UsageSearch(query).run(database, now);
    }

    public Optional<Container> container(ContainerId id) {
        return has(id.app())
                ? reading(id.app(), () -> new ContainerSearch(blocks(), id.app()).one(id))
                : Optional.empty();
    }

    /** In the order of granting. The cursor is a container's id, so the last one seen asks for those that are newer. */
    public Page<Container> containers(
            AppId app, @Nullable String task, @Nullable Integer index, @Nullable String after, int limit) {
        ContainerId last = containerBefore(app, after);
        checkLimit(limit);
        return has(app)
                ? reading(app, () -> new ContainerSearch(blocks(), app).page(last, task, index, limit))
                : new Page<>(List.of(), null);
    }

    /** By group, then index. A task that never had a container is SKIPPED if its group is, and otherwise PENDING. */
    public Page<Task> tasks(
            AppId app,
            @Nullable String name,
            Task.@Nullable State state,
            Predicate<String> groupIsSkipped,
            @Nullable String after,
            int limit) {
        checkLimit(limit);
        TaskSearch.Place start = after == null ? TaskSearch.Place.BEFORE_ALL : cursor(after, TaskSearch.Place::parse);
        List<TaskSpec> groups =
                submission(app).map(record -> record.spec().tasks()).orElse(List.of());
        return readingTasks(
                app, () -> new TaskSearch(blocks(), app, groups, state, groupIsSkipped).page(name, start, limit));
    }

    /** The indexes that have succeeded, by their group's place in the spec. A group with none is left out. */
    public Map<Integer, BitSet> succeededTasks(AppId app) {
        return readingTasks(app, () -> readSucceeded(app));
    }

    private Map<Integer, BitSet> readSucceeded(AppId app) {
        Map<Integer, BitSet> succeeded = new TreeMap<>();
        if (has(app)) {
            int mark = TaskCodec.markOf(Task.State.SUCCEEDED);
            BlockScan blocks = blocks();
            blocks.visit(RowKey.of(app.number(), Kind.TASKS), blocks.withMarks(mark), (key, block) -> {
                block.only(mark)
                        .forEach((slot, record) -> succeeded
                                .computeIfAbsent(key.series(), group -> new BitSet())
                                .set((int) key.numberAt(slot)));
                return true;
            });
        }
        return succeeded;
    }

    private ProblemException unknown(AppId id) {
        return ProblemException.notFound(
                hasExpired(id)
                        ? id + " has expired: the server has deleted it from its history (heddle.history.*)"
                        : "no application has the id " + id);
    }

    private static ContainerId containerBefore(AppId app, @Nullable String after) {
        if (after == null) {
            return new ContainerId(0, app.attempt(0), -1);
        }
        ContainerId last = cursor(after, ContainerId::parse);
        if (!last.app().equals(app)) {
            throw badCursor(after);
        }
        return last;
    }

    private BlockScan blocks() {
        return new BlockScan(database, backlog.get());
    }

    private void writeLists() {
        if (log != null) {
            log.writeLists();
        }
    }

    /** Rows are keyed by an application's number alone, so this checks the cluster's id, and that it has not expired. */
    private boolean has(AppId app) {
        String listing = backlog.get().json(RowKey.of(app.number(), Kind.LISTING));
        Sql query = Sql.of(
                "select 1 from app_listing where app_number = ? and cluster_id = ?", app.number(), app.cluster());
        return listing != null
                ? StoredJson.read(listing, AppListing.class).id().equals(app)
                : !database.numbers(query).isEmpty();
    }

    /** Those of these applications that are stored, newest first. */
    private List<AppRecord> apps(
            List<Integer> numbers, BiFunction<Integer, UnreadableRowException, Optional<AppRecord>> ifDamaged) {
        SortedMap<Integer, String> rows = new TreeMap<>(Comparator.reverseOrder());
        for (int number : numbers) {
            rows.compute(number, (same, none) -> backlog.get().json(RowKey.of(number, Kind.APP)));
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
        record.ifPresent(found -> DamageLog.once(found.app().id(), damage));
        return record;
    }

    /** Names the application if one of its rows is damaged. */
    private static <T> T reading(AppId app, Supplier<T> read) {
        try {
            return read.get();
        } catch (UnreadableRowException e) {
            DamageLog.once(app, e);
            throw UnreadableApp.problem(app, UnreadableApp.describe(e));
        }
    }

    /** For a reader that looks at many applications, and can do without one row. */
    private static <T> Stream<T> ifReadable(String json, Class<T> type) {
        try {
            return Stream.of(StoredJson.read(json, type));
        } catch (UnreadableRowException e) {
            return Stream.empty();
        }
    }

    /** A task without a record counts as never started, which is wrong if its record is among the unreadable rows. */
    private <T> T readingTasks(AppId app, Supplier<T> read) {
        return reading(app, () -> {
            UnreadableRows.requireNone(database, List.of(app.number()));
            return read.get();
        });
    }

    /** The applications that meet a condition, which is given both for the table and for the backlog. */
    private List<AppId> listed(Sql condition, Predicate<AppListing> same) {
        List<AppListing> changed = backlog.get().listings();
        Set<AppId> found = new TreeSet<>(database.appIds(new Sql(
                "select cluster_id, app_number from app_listing where " + condition.text(), condition.arguments())));
        changed.forEach(app -> found.remove(app.id()));
        changed.stream().filter(same).forEach(app -> found.add(app.id()));
        return List.copyOf(found);
    }

    /** The JSON of an application's first attempts or events after a number. */
    private Stream<Map.Entry<Long, String>> numbered(AppId app, Kind kind, String noun, int after, int rows) {
        if (!has(app)) {
            return Stream.of();
        }
        NavigableMap<Long, String> found = new TreeMap<>();
        backlog.get()
                .jsonFrom(RowKey.of(app.number(), kind))
                .forEach((key, json) -> found.put(kind == Kind.ATTEMPT ? key.attempt() : key.number(), json));
        Sql query = Sql.of("select " + noun + "_number, body from " + noun + "s where app_number = ?", app.number())
                .and(noun + "_number > ?", after)
                .first(rows, "app_number, " + noun + "_number");
        database.forEachRow(query, row -> found.putIfAbsent(row.getLong(1), row.getString(2)));
        return found.tailMap((long) after, false).entrySet().stream().limit(rows);
    }

    /** One more than a page holds, to learn whether another follows. */
    private static int rows(int limit) {
        checkLimit(limit);
        return limit + 1;
    }

    private static void checkLimit(int limit) {
        if (limit < 1 || limit > Page.MAX_LIMIT) {
            throw ProblemException.invalid("limit is " + limit + "; it must be from 1 to " + Page.MAX_LIMIT);
        }
    }

    private static <T> T cursor(String after, Function<String, T> parse) {
        try {
            return parse.apply(after);
        } catch (IllegalArgumentException e) {
            throw badCursor(after);
        }
    }

    private static ProblemException badCursor(String after) {
        String shown = after.substring(0, Math.min(after.length(), 80));
        return ProblemException.invalid(
                "after is \"" + shown + "\"; pass the value of next from this list's previous page");
    }
}
