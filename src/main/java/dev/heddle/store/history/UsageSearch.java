package dev.heddle.store.history;

import dev.heddle.api.ProblemException;
import dev.heddle.api.UsageQuery;
import dev.heddle.api.UsageQuery.Group;
import dev.heddle.api.UsageReport;
import dev.heddle.api.UsageReport.Charge;
import dev.heddle.manager.state.ChargeRecord;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import dev.heddle.store.format.StoredJson;
import dev.heddle.store.log.Backlog;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Builds one usage report. The database sums the hours, and the backlog's charges are added here. A sum with several
 * tags counts under each.
 */
final class UsageSearch {
    private static final int MAX_GROUPS = 100_000;

    private record Names(
            @Nullable String queue,
            @Nullable String user,
            @Nullable String tag) {}

    private final UsageQuery query;
    private final Instant from;
    private final Instant to;

    /** The full path of the query's queue. */
    private @Nullable String queue;

    private final Map<Names, Map<String, BigDecimal>> groups = new HashMap<>();
    private final Map<String, BigDecimal> total = new HashMap<>();

    /** The last checkpoint whose charges the query saw. */
    private long checkpoint;

    private UsageSearch(UsageQuery query, Instant now) {
        this.query = query;
        this.from = query.start(now);
        this.to = query.end(now);
    }

    static UsageReport report(Database database, Backlog backlog, UsageQuery query, Instant now) {
        NavigableMap<Long, List<ChargeRecord>> pending = backlog.charges();
        UsageSearch search = new UsageSearch(query, now);
        search.queue = query.queue() == null ? null : search.pathOf(query.queue(), database, pending.values());
        database.forEachRow(search.sums(), search::take);
        // A checkpoint that began after that copy has written all of its charges, and none is then left to add.
        pending.tailMap(search.checkpoint).values().forEach(charges -> charges.forEach(search::take));
        return search.report();
    }

    /** A name without a dot is that of a top queue, or else of a leaf, among the queues with usage in the period. */
    private String pathOf(String name, Database database, Collection<List<ChargeRecord>> pending) {
        String path = QueueConfig.fullPath(name);
        if (name.contains(".") || name.equals(path)) {
            return path;
        }
        Set<String> used =
                new TreeSet<>(database.list(inPeriod("select distinct queue"), (row, number) -> row.getString(1)));
        pending.stream()
                .flatMap(List::stream)
                .filter(this::isInPeriod)
                .forEach(charge -> used.add(charge.account().queue()));
        List<String> leaves =
                used.stream().filter(leaf -> leaf.endsWith("." + name)).toList();
        if (leaves.isEmpty() || used.stream().anyMatch(leaf -> isWithin(leaf, path))) {
            return path;
        }
        if (leaves.size() > 1) {
            throw ProblemException.invalid("queue \"" + name + "\" is the name of several queues, such as "
                    + leaves.get(0) + " and " + leaves.get(1) + "; give its path");
        }
        return leaves.get(0);
    }

    private static boolean isWithin(String leaf, String path) {
        return (leaf + ".").startsWith(path + ".");
    }

    private Sql inPeriod(String select) {
        return Sql.of(select + " from resource_usage")
                .append(" where hour_ms >= ? and hour_ms < ?", from.toEpochMilli(), to.toEpochMilli());
    }

    private boolean isInPeriod(ChargeRecord charge) {
        return charge.hourMs() >= from.toEpochMilli() && charge.hourMs() < to.toEpochMilli();
    }

    private UsageReport report() {
        List<Charge> items = groups.entrySet().stream()
                .map(group ->
                        new Charge(group.getKey().queue, group.getKey().user, group.getKey().tag, group.getValue()))
                .sorted(byNames())
                .toList();
        return new UsageReport(from, to, query.groupBy(), items, total);
    }

    /** The row without a resource has the checkpoint. It is in the same statement, and so sees the same commits. */
    private Sql sums() {
        String columns = query.groupBy().stream().map(UsageSearch::column).collect(Collectors.joining(", "));
        Sql sums = inPeriod("select resource, sum(seconds), " + columns).andIfGiven("user_name = ?", query.user());
        if (queue != null) {
            sums = sums.and("(queue = ? or queue like ?)", queue, AppSearch.literal(queue) + ".%");
        }
        String noNames = ", null".repeat(query.groupBy().size());
        return Sql.union(List.of(
                sums.append(" group by resource, " + columns),
                Sql.of("select null, checkpoint_number" + noNames + " from store")));
    }

    private void take(ResultSet row) throws SQLException {
        String resource = row.getString(1);
        if (resource == null) {
            checkpoint = row.getBigDecimal(2).longValueExact();
            return;
        }
        // Usage whose tags are damaged counts as untagged.
        List<String> tags = Optional.ofNullable(read(row, Group.TAG))
                .flatMap(json -> StoredJson.ifReadable(json, String[].class))
                .map(Arrays::asList)
                .orElse(List.of());
        add(read(row, Group.QUEUE), read(row, Group.USER), tags, resource, row.getBigDecimal(2));
    }

    /** Chooses and groups a charge as {@link #sums} does a row. */
    private void take(ChargeRecord charge) {
        ChargeRecord.Account account = charge.account();
        if (isInPeriod(charge)
                && (query.user() == null || account.user().equals(query.user()))
                && (queue == null || isWithin(account.queue(), queue))) {
            add(
                    groupsBy(Group.QUEUE) ? account.queue() : null,
                    groupsBy(Group.USER) ? account.user() : null,
                    groupsBy(Group.TAG) ? account.tags() : List.of(),
                    charge.resource(),
                    charge.seconds());
        }
    }

    private void add(
            @Nullable String queue, @Nullable String user, List<String> tags, String resource, BigDecimal seconds) {
        total.merge(resource, seconds, BigDecimal::add);
        if (tags.isEmpty()) {
            add(new Names(queue, user, null), resource, seconds);
        }
        for (String tag : tags) {
            add(new Names(queue, user, tag), resource, seconds);
        }
    }

    private void add(Names names, String resource, BigDecimal seconds) {
        groups.computeIfAbsent(names, first -> new HashMap<>()).merge(resource, seconds, BigDecimal::add);
        if (groups.size() > MAX_GROUPS) {
            throw ProblemException.invalid("the report would have more than " + MAX_GROUPS
                    + " rows; ask for a shorter span, or for one queue or user");
        }
    }

    private @Nullable String read(ResultSet row, Group group) throws SQLException {
        return groupsBy(group) ? row.getString(column(group)) : null;
    }

    private boolean groupsBy(Group group) {
        return query.groupBy().contains(group);
    }

    private Comparator<Charge> byNames() {
        return query.groupBy().stream()
                .map(group -> Comparator.comparing(
                        (Charge charge) -> charge.name(group), Comparator.nullsLast(Comparator.<String>naturalOrder())))
                .reduce(Comparator::thenComparing)
                .orElseThrow();
    }

    private static String column(Group group) {
        return switch (group) {
            case QUEUE -> "queue";
            case USER -> "user_name";
            case TAG -> "tags";
        };
    }
}
