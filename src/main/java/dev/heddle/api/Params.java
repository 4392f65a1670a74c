package dev.heddle.api;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The variables that differ between the tasks of a group: a grid, with a task for each combination of its values, or a
 * table, with a task for each row. A table is kept and sent as one text, so that a row costs little more than its
 * characters: lines of tab-separated values, the names first, with the escapes {@code \\ \t \n \r}.
 */
public final class Params {
    private static final int MAX_NAMES = 256;

    /** With its names. At three bytes a character, this fits in what the server may add to a launch. */
    private static final int MAX_ROW_CHARS = 32_000;

    private static final int MAX_TABLE_CHARS = 8 << 20;
    private static final Pattern NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
    private static final String ESCAPED = "\\\t\n\r";
    private static final String ESCAPES = "\\tnr";

    private final List<String> names;
    private final Map<String, List<String>> grid;
    private final String table;

    /** Where each line of the table ends. */
    private final int[] ends;

    private final int size;
    private final int longestRow;

    private Params(Map<String, List<String>> axes) {
        grid = Collections.unmodifiableMap(axes);
        names = checkNames(List.copyOf(axes.keySet()));
        table = "";
        ends = new int[0];
        long combinations = 1;
        for (List<String> values : axes.values()) {
            combinations *= values.size();
            if (combinations > AppSpec.MAX_TASKS) {
                throw new IllegalArgumentException("the grid of "
                        + axes.values().stream().map(each -> "" + each.size()).collect(Collectors.joining(" x "))
                        + " values has more than the " + AppSpec.MAX_TASKS + " tasks that a job may have; split it");
            }
        }
        size = (int) combinations;
        longestRow = checkLength(
                "a combination",
                axes.values().stream()
                        .mapToLong(values ->
                                values.stream().mapToInt(String::length).max().orElse(0))
                        .sum());
    }

    private Params(String text) {
        grid = Map.of();
        table = text.endsWith("\n") ? text : text + "\n";
        ends = IntStream.range(0, table.length())
                .filter(at -> table.charAt(at) == '\n')
                .limit(AppSpec.MAX_TASKS + 2L)
                .toArray();
        size = ends.length - 1;
        if (size == 0) {
            throw new IllegalArgumentException("params has no rows; write it like {LR: [0.1, 0.01]} or"
                    + " [{LR: 0.1}, {LR: 0.01}], or give a CSV file to --params");
        }
        if (size > AppSpec.MAX_TASKS) {
            throw new IllegalArgumentException(
                    "params has more rows than the " + AppSpec.MAX_TASKS + " tasks that a job may have; split it");
        }
        names = checkNames(line(0));
        int longest = 0;
        for (int row = 1; row <= size; row++) {
            List<String> values = line(row);
            if (values.size() != names.size()) {
                throw new IllegalArgumentException(
                        "row " + row + " has " + values.size() + " values for " + names.size() + " names");
            }
            long chars = 0;
            for (String value : values) {
                if (value.indexOf('\0') >= 0) {
                    throw hasNul("row " + row);
                }
                chars += value.length();
            }
            longest = Math.max(longest, checkLength("row " + row, chars));
        }
        longestRow = longest;
    }

    /** A task for each combination. The last name changes fastest. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Params grid(Map<String, List<String>> values) {
        Map<String, List<String>> axes = new LinkedHashMap<>();
        Checks.map("params", values).forEach((name, axis) -> {
            List<String> checked = Checks.list(name, axis);
            if (checked.isEmpty()) {
                throw new IllegalArgumentException(name + " has no values, so there would be no task");
            }
            if (checked.stream().anyMatch(value -> value.indexOf('\0') >= 0)) {
                throw hasNul(name);
            }
            axes.put(name, checked);
        });
        return new Params(axes);
    }

    /** A task for each row. All rows have the same names. */
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    public static Params rows(List<Map<String, String>> rows) {
        List<Map<String, String>> given = Checks.list("params", rows);
        List<String> names =
                given.isEmpty() ? List.of() : List.copyOf(given.get(0).keySet());
        List<List<String>> values = new ArrayList<>();
        for (Map<String, String> each : given) {
            String place = "params[" + values.size() + "]";
            Map<String, String> row = Checks.map(place, each);
            if (row.size() != names.size() || !row.keySet().containsAll(names)) {
                throw new IllegalArgumentException(
                        place + " has the names " + Checks.quote(String.join(", ", row.keySet()))
                                + ", but the first row has " + Checks.quote(String.join(", ", names)));
            }
            values.add(names.stream()
                    .map(name -> Objects.requireNonNull(row.get(name)))
                    .toList());
        }
        return table(names, values);
    }

    /** A task for each row, whose values are in the order of the names. */
    public static Params table(List<String> names, Iterable<List<String>> rows) {
        StringBuilder text = new StringBuilder();
        append(text, names);
        for (List<String> row : rows) {
            append(text, row);
            if (text.length() > MAX_TABLE_CHARS) {
                throw new IllegalArgumentException("the rows of params take more than the 8 MiB that a spec may have;"
                        + " split them, or put bulky values in a file");
            }
        }
        return new Params(text.toString());
    }

    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    static Params parse(String table) {
        return new Params(table);
    }

    /** Throws an {@link IllegalArgumentException} unless a parameter may have this name. */
    @Internal
    public static void checkName(String name) {
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(Checks.quote(name)
                    + " is not a variable name; use letters, digits and _, and do not start with a digit");
        }
        if (name.startsWith("HEDDLE_") || name.equals(Env.GPUS)) {
            throw new IllegalArgumentException(Checks.quote(name) + " is a name that Heddle sets; choose another");
        }
    }

    public List<String> names() {
        return names;
    }

    /** How many tasks. */
    public int size() {
        return size;
    }

    /** The variables of the task with this index. */
    public Map<String, String> of(int index) {
        Objects.checkIndex(index, size);
        Map<String, String> row = new LinkedHashMap<>();
        if (grid.isEmpty()) {
            List<String> values = line(index + 1);
            for (int i = 0; i < names.size(); i++) {
                row.put(names.get(i), values.get(i));
            }
        }
        int period = size;
        for (Map.Entry<String, List<String>> axis : grid.entrySet()) {
            List<String> values = axis.getValue();
            period /= values.size();
            row.put(axis.getKey(), values.get(index / period % values.size()));
        }
        return Collections.unmodifiableMap(row);
    }

    /** The most characters that one task's names and values have. */
    @Internal
    public int longestRow() {
        return longestRow;
    }

    long footprint() {
        return Footprint.of(names)
                + Footprint.of(table)
                + (long) Integer.BYTES * ends.length
                + grid.values().stream().mapToLong(Footprint::of).sum();
    }

    @JsonValue
    Object toJson() {
        return grid.isEmpty() ? table : grid;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Params that && names.equals(that.names) && toJson().equals(that.toJson());
    }

    @Override
    public int hashCode() {
        return toJson().hashCode();
    }

    @Override
    public String toString() {
        return "Params[" + size + " of " + names + "]";
    }

    private static List<String> checkNames(List<String> names) {
        Checks.range("the number of names in params", names.size(), 1, MAX_NAMES);
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (StoredValues.limitsApply()) {
                checkName(name);
            }
            if (!seen.add(name)) {
                throw new IllegalArgumentException("params has the name " + Checks.quote(name) + " twice");
            }
        }
        return names;
    }

    private int checkLength(String what, long valueChars) {
        long chars = valueChars;
        for (String name : names) {
            chars += name.length();
        }
        if (chars > MAX_ROW_CHARS && StoredValues.limitsApply()) {
            throw new IllegalArgumentException(what + " has " + chars + " characters, and a task's params may have "
                    + MAX_ROW_CHARS + "; put bulky values in a file");
        }
        return (int) chars;
    }

    private static IllegalArgumentException hasNul(String where) {
        return new IllegalArgumentException(where + " has a NUL character, which no process can be given");
    }

    private static void append(StringBuilder text, List<String> values) {
        String separator = "";
        for (String value : values) {
            text.append(separator);
            separator = "\t";
            for (int i = 0; i < value.length(); i++) {
                int escape = ESCAPED.indexOf(value.charAt(i));
                if (escape < 0) {
                    text.append(value.charAt(i));
                } else {
                    text.append('\\').append(ESCAPES.charAt(escape));
                }
            }
        }
        text.append('\n');
    }

    private List<String> line(int number) {
        String line = table.substring(number == 0 ? 0 : ends[number - 1] + 1, ends[number]);
        String[] values = line.split("\t", MAX_NAMES + 1);
        for (int i = 0; i < values.length; i++) {
            values[i] = values[i].indexOf('\\') < 0 ? values[i] : unescape(values[i], number);
        }
        return Arrays.asList(values);
    }

    private static String unescape(String value, int row) {
        StringBuilder plain = new StringBuilder();
        for (int i = 0; i < value.length(); i++) {
            char each = value.charAt(i);
            if (each == '\\') {
                int escape = ++i < value.length() ? ESCAPES.indexOf(value.charAt(i)) : -1;
                if (escape < 0) {
                    throw new IllegalArgumentException("row " + row + " has a lone backslash; write it twice");
                }
                each = ESCAPED.charAt(escape);
            }
            plain.append(each);
        }
        return plain.toString();
    }
}
