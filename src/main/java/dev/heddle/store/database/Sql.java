package dev.heddle.store.database;

import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.RowMapper;

/** A query with its arguments, built a clause at a time. Values are always bound as arguments, never inlined. */
public record Sql(String text, List<Object> arguments) {
    private static final int MAX_INDEXED_BYTES = 2600;

    public static Sql of(String text, Object... arguments) {
        return new Sql("", List.of()).append(text, arguments);
    }

    /** Replaces NUL, which PostgreSQL refuses in a column or in a query. */
    public static String storable(String text) {
        return text.replace('\0', '\uFFFD');
    }

    /** Cuts the middle out of a text that is too long for an index of PostgreSQL, which would refuse its row. */
    public static String indexable(String text) {
        if (text.getBytes(StandardCharsets.UTF_8).length <= MAX_INDEXED_BYTES) {
            return text;
        }
        int codePointsAtEachEnd = MAX_INDEXED_BYTES / 8;
        return text.substring(0, text.offsetByCodePoints(0, codePointsAtEachEnd))
                + text.substring(text.offsetByCodePoints(text.length(), -codePointsAtEachEnd));
    }

    public Sql append(String clause, Object... values) {
        List<Object> all = new ArrayList<>(arguments);
        for (Object value : values) {
            all.add(value instanceof String string ? storable(string) : value);
        }
        return new Sql(text + clause, all);
    }

    public Sql append(Sql rest) {
        return append(rest.text, rest.arguments.toArray());
    }

    /** Runs in the connection's transaction, and returns how many rows it changed. */
    public int update(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            bind(statement);
            return statement.executeUpdate();
        }
    }

    /** Runs in the connection's transaction, and reads the first row. */
    public <T> Optional<T> findFirst(Connection connection, RowMapper<T> mapper) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(text)) {
            bind(statement);
            try (ResultSet row = statement.executeQuery()) {
                return row.next() ? Optional.of(mapper.mapRow(row, 0)) : Optional.empty();
            }
        }
    }

    private void bind(PreparedStatement statement) throws SQLException {
        for (int i = 0; i < arguments.size(); i++) {
            statement.setObject(i + 1, arguments.get(i));
        }
    }

    /** Runs statements that have the same text as one batch, and returns how many rows each changed. */
    public static int[] executeBatch(Connection connection, List<Sql> alike) throws SQLException {
        if (alike.isEmpty()) {
            return new int[0];
        }
        try (PreparedStatement statement = connection.prepareStatement(alike.get(0).text)) {
            for (Sql each : alike) {
                each.bind(statement);
                statement.addBatch();
            }
            return statement.executeBatch();
        }
    }

    public Sql and(String condition, Object... values) {
        return append(" and " + condition, values);
    }

    public Sql andIfGiven(String condition, @Nullable Object value) {
        return value == null ? this : and(condition, value);
    }

    public Sql andIn(String column, List<?> values) {
        return and(
                column + " in (" + String.join(", ", Collections.nCopies(values.size(), "?")) + ")", values.toArray());
    }

    public Sql first(int rows, String order) {
        return append(" order by " + order + " fetch first " + rows + " rows only");
    }

    /**
     * The rows whose {@code columns} come after {@code key}, as one index range for each column. H2 would answer the
     * single condition {@code (a, b) > (?, ?)} by reading all the rows before the key too.
     */
    public List<Sql> rangesAfter(List<String> columns, long... key) {
        List<Sql> ranges = new ArrayList<>();
        Sql samePrefix = this;
        for (int i = 0; i < key.length; i++) {
            ranges.add(samePrefix.and(columns.get(i) + " >= ?", key[i] + 1));
            samePrefix = samePrefix.and(columns.get(i) + " = ?", key[i]);
        }
        return ranges;
    }

    /** The first rows of all the parts together. One statement, so that all parts see the same commits. */
    public static Sql firstOf(List<Sql> parts, int rows, String order) {
        return merged(parts.stream().map(part -> part.first(rows, order)).toList(), rows, order);
    }

    /** As {@link #firstOf}, for parts that are each ordered and bounded already. */
    public static Sql merged(List<Sql> bounded, int rows, String order) {
        return bounded.size() == 1 ? bounded.get(0) : union(bounded).first(rows, order);
    }

    public static Sql union(List<Sql> parts) {
        return new Sql(
                parts.stream().map(Sql::text).collect(Collectors.joining(") union all (", "(", ")")),
                parts.stream().flatMap(part -> part.arguments.stream()).toList());
    }

    /** Splits values into runs of at most {@code size}, each for one statement or transaction. */
    public static <T> List<List<T>> batches(List<T> values, int size) {
        List<List<T>> batches = new ArrayList<>();
        for (int from = 0; from < values.size(); from += size) {
            batches.add(values.subList(from, Math.min(from + size, values.size())));
        }
        return batches;
    }
}
