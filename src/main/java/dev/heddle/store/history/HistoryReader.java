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
import dev.heddle.api.FinalStatus;
import dev.heddle.api.Page;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageReport;
import dev.heddle.manager.state.AppRecord;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.SubmissionRecord;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.log.Backlog;
import dev.heddle.store.state.JpaStateStore;
import dev.heddle.store.state.UnreadableRows;
import java.lang.ref.SoftReference;
import java.time.Instant;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads what has been committed, from any thread but the dispatcher. An unknown application's lists are empty. A bad
 * {@code after} or {@code limit} is a 400 {@link ProblemException}, and a read is a 503 until this server has
 * recovered.
 */
public final class HistoryReader {
    private final Database database;
    private final Supplier<Backlog> backlog;
    private final Runnable writeLists;
    private final int maxSpecChars;

    private final AtomicReference<SoftReference<@Nullable SubmissionRecord>> lastPaged;

    /** Thrown instead of reading a spec above the limit of {@link #withSpecsUpTo}. */
    public static final class LargeSpecException extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public HistoryReader(JpaStateStore store) {
        this(store.database(), store.log()::backlog, store.log()::writeLists, Integer.MAX_VALUE, nothingPaged());
    }

    /** For a store that cannot be written. Searches of applications and of the audit log then lag behind. */
    public HistoryReader(Database database, Backlog backlog) {
        this(database, () -> backlog, () -> {}, Integer.MAX_VALUE, nothingPaged());
    }

    private HistoryReader(
            Database database,
            Supplier<Backlog> backlog,
            Runnable writeLists,
            int maxSpecChars,
            AtomicReference<SoftReference<@Nullable SubmissionRecord>> lastPaged) {
        this.lastPaged = lastPaged;
        this.database = database;
        this.backlog = backlog;
        this.writeLists = writeLists;
        this.maxSpecChars = maxSpecChars;
    }

    public HistoryReader withSpecsUpTo(int chars) {
        return new HistoryReader(database, backlog, writeLists, chars, lastPaged);
    }

    /** For use at once; do not keep it. */
    public AppInventory inventory() {
        return new AppInventory(database, backlog.get());
    }

    public Optional<AppRecord> app(AppId id) {
        return rows().app(id);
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
        return id.number() > 0 && database.exists(query);
    }

    /** The ids that the cluster had before restores, by the last application number that each had issued. */
    public NavigableMap<Integer, Long> formerClusters() {
        NavigableMap<Integer, Long> former = new TreeMap<>();
        database.forEachRow(
                Sql.of("select last_number, min(cluster_id) from former_clusters group by last_number"),
                row -> former.put(row.getInt(1), row.getLong(2)));
        return former;
    }

    public Optional<SubmissionRecord> submission(AppId id) {
        return submissions().of(id);
    }

    /** As {@link #submission}, but one with {@code params}, which can be large, is not read again for each page of a list. */
    public Optional<SubmissionRecord> submissionForPaging(AppId id) {
        return submissions().forPaging(id);
    }

    public Optional<SubmissionRecord> submissionByKey(String user, String idempotencyKey) {
        return submissions().byKey(user, idempotencyKey);
    }

    /** Newest first. The cursor is an application's id. */
    public Page<Application> apps(AppFilter filter, @Nullable String after, int limit) {
        writeLists.run();
        List<Integer> numbers = new AppSearch(database, filter, false)
                .find(after == null ? null : Paging.cursor(after, AppId::parse), Paging.rows(limit));
        return rows().page(numbers, limit);
    }

    /** As {@link #apps}, of those with one final status. See {@link FinalStatusSearch} for its pages. */
    public Page<Application> apps(AppFilter filter, FinalStatus wanted, @Nullable String after, int limit) {
        Paging.checkLimit(limit);
        writeLists.run();
        return new FinalStatusSearch(database, rows(), wanted)
                .page(filter, after == null ? null : Paging.cursor(after, AppId::parse), limit);
    }

    /** A state that no stored application is in is left out. */
    public Map<Application.State, Long> appsByState() {
        return appsByState(null);
    }

    /** The same for one type, given in lower case, or for all. */
    public Map<Application.State, Long> appsByState(@Nullable String type) {
        writeLists.run();
        Map<Application.State, Long> counts = new EnumMap<>(Application.State.class);
        database.forEachRow(
                Sql.of("select state, count(*) from app_listing where true")
                        .andIfGiven("lower_type = ?", type)
                        .append(" group by state"),
                row -> counts.put(Application.State.valueOf(row.getString(1)), row.getLong(2)));
        return counts;
    }

    /** How many stored applications each queue has in each state. */
    public Map<String, Map<Application.State, Long>> appsByQueueAndState() {
        writeLists.run();
        Map<String, Map<Application.State, Long>> counts = new HashMap<>();
        database.forEachRow(
                Sql.of("select queue, state, count(*) from app_listing group by queue, state"),
                row -> counts.computeIfAbsent(row.getString(1), queue -> new EnumMap<>(Application.State.class))
                        .put(Application.State.valueOf(row.getString(2)), row.getLong(3)));
        return counts;
    }

    /** The stored tags that equal one of these, ignoring case. */
    public List<String> spellingsOfTags(Set<String> lowerCased) {
        Sql query = Sql.of("select distinct tag from app_tags where true").andIn("lower(tag)", List.copyOf(lowerCased));
        return database.list(query, (row, number) -> row.getString(1));
    }

    /** When the oldest of the applications that ended then or later was submitted. */
    public Optional<Instant> firstSubmissionEndedSince(Instant time) {
        writeLists.run();
        Sql query = Sql.of(
                "select min(submitted_at_ms) from app_listing where finished_at_ms >= ? having count(*) > 0",
                time.toEpochMilli());
        return database.findFirst(query, (row, number) -> Instant.ofEpochMilli(row.getLong(1)));
    }

    /** The latest attempt of each application. The list must not be empty. */
    public Map<AppId, Attempt> latestAttempts(List<AppId> apps) {
        return rows().latestAttempts(apps);
    }

    /** Oldest first. The cursor is an attempt's id. */
    public Page<Attempt> attempts(AppId app, @Nullable String after, int limit) {
        int last = after == null ? 0 : Paging.cursor(after, AttemptId::parse).number();
        return rows().attempts(app, last, limit);
    }

    /** Oldest first. The cursor is an event's number. */
    public Page<AppEvent> events(AppId app, @Nullable String after, int limit) {
        return rows().events(app, after == null ? 0 : Paging.cursor(after, Integer::parseInt), limit);
    }

    /** Newest first. The cursor is an entry's id. */
    public Page<AuditEntry> audit(AuditFilter filter, @Nullable String after, int limit) {
        writeLists.run();
        long below = after == null ? Long.MAX_VALUE : Paging.cursor(after, Long::parseLong);
        return Page.of(AuditSearch.find(database, filter, below, Paging.rows(limit)), limit, AuditEntry::id);
    }

    public UsageReport usage(UsageQuery query, Instant now) {
        return UsageSearch.report(database, backlog.get(), query, now);
    }

    public Optional<Container> container(ContainerId id) {
        return rows().has(id.app())
                ? DamagedRows.naming(id.app(), () -> new ContainerSearch(blocks(), id.app()).one(id))
                : Optional.empty();
    }

    /** In the order of granting. The cursor is a container's id, so the last one seen asks for those that are newer. */
    public Page<Container> containers(
            AppId app, @Nullable String task, @Nullable Integer index, @Nullable String after, int limit) {
        ContainerId last = containerBefore(app, after);
        Paging.checkLimit(limit);
        return rows().has(app)
                ? DamagedRows.naming(app, () -> new ContainerSearch(blocks(), app).page(last, task, index, limit))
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
        Paging.checkLimit(limit);
        TaskSearch.Place start =
                after == null ? TaskSearch.Place.BEFORE_ALL : Paging.cursor(after, TaskSearch.Place::parse);
        List<TaskSpec> groups =
                submissionForPaging(app).map(record -> record.spec().tasks()).orElse(List.of());
        Controls controls = app(app).map(AppRecord::controls).orElse(Controls.NONE);
        return readingTasks(
                app,
                () -> new TaskSearch(blocks(), app, groups, controls, state, groupIsSkipped).page(name, start, limit));
    }

    /** How many tasks of each group are in each state, for a job that has ended. It reads all of them. */
    public Map<String, TaskCounts> taskCountsByGroup(AppId app) {
        List<TaskSpec> groups = requireSubmission(app).spec().tasks();
        Controls controls = requireApp(app).controls();
        return readingTasks(app, () -> TaskSearch.countsOfEnded(blocks(), app, groups, controls));
    }

    /** The indexes that have succeeded, by their group's place in the spec. A group with none is left out. */
    public Map<Integer, BitSet> succeededTasks(AppId app) {
        return readingTasks(app, () -> rows().has(app) ? TaskSearch.succeeded(blocks(), app) : Map.of());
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
        ContainerId last = Paging.cursor(after, ContainerId::parse);
        if (!last.app().equals(app)) {
            throw Paging.badCursor(after);
        }
        return last;
    }

    private AppRows rows() {
        return new AppRows(database, backlog.get());
    }

    private SubmissionRows submissions() {
        return new SubmissionRows(rows(), maxSpecChars, lastPaged);
    }

    private BlockScan blocks() {
        return new BlockScan(database, backlog.get());
    }

    private static AtomicReference<SoftReference<@Nullable SubmissionRecord>> nothingPaged() {
        return new AtomicReference<>(new SoftReference<>(null));
    }

    /** A task without a record counts as never started, which is wrong if its record is among the unreadable rows. */
    private <T> T readingTasks(AppId app, Supplier<T> read) {
        return DamagedRows.naming(app, () -> {
            UnreadableRows.requireNone(database, List.of(app.number()));
            return read.get();
        });
    }
}
