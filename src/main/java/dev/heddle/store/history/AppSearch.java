package dev.heddle.store.history;

import dev.heddle.api.AppFilter;
import dev.heddle.api.AppId;
import dev.heddle.store.database.Database;
import dev.heddle.store.database.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Finds the numbers of the applications that match an {@link AppFilter}, newest first.
 *
 * @param withoutFinishedJobs whether to leave out those that are {@code FINISHED} and have the type of jobs
 */
record AppSearch(Database database, AppFilter filter, boolean withoutFinishedJobs) {
    private static final Instant EARLIEST = Instant.ofEpochMilli(Long.MIN_VALUE);
    private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE);

    /** With more queues than this, one scan of all applications costs less than an index scan for each queue. */
    private static final int MAX_QUEUES_MERGED = 32;

    List<Integer> find(@Nullable AppId after, int rows) {
        return database.numbers(numbers(after == null ? Integer.MAX_VALUE : after.number(), rows));
    }

    /** Scans one index from its newest entry. H2 does so only if the order names that index's columns. */
    private Sql numbers(int below, int rows) {
        int[] span = span();
        int first = span[0];
        int last = Math.min(span[1], below - 1);
        List<String> states = filter.states().stream().sorted().map(Enum::name).toList();
        if (filter.tag() != null) {
            Sql tagged = Sql.of(
                            "select t.app_number from app_tags t left join app_listing l on l.app_number = t.app_number")
                    .append(" where tag = ? and t.app_number between ? and ?", filter.tag(), first, last);
            return narrow(states.isEmpty() ? tagged : tagged.andIn("state", states))
                    .first(rows, "tag, t.app_number desc");
        }
        Sql matches =
                narrow(Sql.of("select app_number from app_listing where app_number between ? and ?", first, last));
        List<String> queues = filter.queue() == null || !states.isEmpty() ? List.of() : queues(filter.queue());
        if (!queues.isEmpty() && queues.size() <= MAX_QUEUES_MERGED) {
            return Sql.merged(
                    queues.stream()
                            .map(queue -> matches.and("queue = ?", queue).first(rows, "queue, app_number desc"))
                            .toList(),
                    rows,
                    "app_number desc");
        }
        if (states.isEmpty()) {
            return matches.first(rows, filter.user() == null ? "app_number desc" : "user_name, app_number desc");
        }
        List<Sql> byState = states.stream()
                .map(state -> matches.and("state = ?", state).first(rows, "state, app_number desc"))
                .toList();
        return Sql.merged(byState, rows, "app_number desc");
    }

    /** The lowest and highest application number submitted in the filter's period, which bound the scan. */
    private int[] span() {
        int[] span = {0, Integer.MAX_VALUE};
        if (filter.from() != null || filter.to() != null) {
            database.forEachRow(
                    Sql.of("select min(app_number), max(app_number) from app_listing where true")
                            .andIfGiven("submitted_at_ms >= ?", millis(filter.from()))
                            .andIfGiven("submitted_at_ms < ?", millis(filter.to())),
                    row -> {
                        span[0] = row.getInt(1);
                        span[1] = row.getInt(2);
                    });
        }
        return span;
    }

    /**
     * The queue paths that the name matches. The {@code offset 0} keeps the condition out of the {@code distinct}, so
     * that H2 can answer that by skipping through the index.
     */
    private List<String> queues(String name) {
        Sql used = Sql.of("select queue from (select distinct queue from app_listing offset 0 rows) used where true");
        return database.list(inQueue(used, name), (row, number) -> row.getString(1));
    }

    /** Adds the filter's conditions. The {@code + 0} avoids the index on time, which would need a sort. */
    private Sql narrow(Sql all) {
        Sql query = all.andIfGiven("user_name = ?", filter.user())
                .andIfGiven("submitted_at_ms + 0 >= ?", millis(filter.from()))
                .andIfGiven("submitted_at_ms + 0 < ?", millis(filter.to()));
        if (withoutFinishedJobs) {
            query = query.and("(state <> 'FINISHED' or lower_type <> 'job')");
        }
        if (filter.name() != null) {
            query = query.and("lower_name like ?", "%" + literal(filter.name().toLowerCase(Locale.ROOT)) + "%");
        }
        return filter.queue() == null ? query : inQueue(query, filter.queue());
    }

    private static Sql inQueue(Sql query, String queue) {
        String path = queue.equals("root") || queue.startsWith("root.") ? queue : "root." + queue;
        String itself = queue.contains(".") ? literal(Sql.indexable(path)) : "%." + literal(queue);
        return query.and("(queue like ? or queue like ?)", itself, literal(path) + ".%");
    }

    /** Escapes text so that {@code like} matches it literally. */
    static String literal(String text) {
        return text.replaceAll("[\\\\%_]", "\\\\$0");
    }

    static @Nullable Long millis(@Nullable Instant time) {
        if (time == null) {
            return null;
        }
        return time.isBefore(EARLIEST) ? Long.MIN_VALUE : time.isAfter(LATEST) ? Long.MAX_VALUE : time.toEpochMilli();
    }
}
