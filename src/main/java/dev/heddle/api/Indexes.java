package dev.heddle.api;

import java.util.BitSet;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sets of task indexes as text: {@code 3,17,40-45}. */
public final class Indexes {
    /** Bounds the memory that a set takes. */
    static final int LIMIT = AppSpec.MAX_TASKS;

    /** Bounds the time that ranges take which overlap. */
    private static final int MAX_WITH_REPEATS = 10 * LIMIT;

    private static final Pattern RANGE = Pattern.compile("\\s*(\\d{1,9})\\s*(?:-\\s*(\\d{1,9})\\s*)?");

    private Indexes() {}

    public static BitSet parse(String text) {
        BitSet indexes = new BitSet();
        long named = 0;
        for (String part : text.split(",", -1)) {
            Matcher range = RANGE.matcher(part);
            if (!range.matches()) {
                throw new IllegalArgumentException(
                        "indexes is " + Checks.quote(text) + "; write it like \"3,17,40-45\"");
            }
            int first = Integer.parseInt(range.group(1));
            int last = range.group(2) == null ? first : Integer.parseInt(range.group(2));
            Checks.range("an entry of indexes", last, 0, LIMIT - 1);
            if (last < first) {
                throw new IllegalArgumentException(
                        "indexes has the range " + Checks.quote(part) + ", which runs backwards");
            }
            named += last + 1 - first;
            Checks.range("the number of indexes, counting repeats,", named, 0, MAX_WITH_REPEATS);
            indexes.set(first, last + 1);
        }
        return indexes;
    }

    /** A binary search in a text that {@link #format} has made. */
    @Internal
    public static boolean contains(String formatted, int index) {
        int low = 0;
        int high = formatted.length();
        while (low < high) {
            int start = formatted.lastIndexOf(',', (low + high) / 2 - 1) + 1;
            int comma = formatted.indexOf(',', start);
            int end = comma < 0 ? formatted.length() : comma;
            String[] range = formatted.substring(start, end).split("-", 2);
            if (index < Integer.parseInt(range[0])) {
                high = start - 1;
            } else if (index > Integer.parseInt(range[range.length - 1])) {
                low = end + 1;
            } else {
                return true;
            }
        }
        return false;
    }

    public static String format(BitSet indexes) {
        StringJoiner text = new StringJoiner(",");
        int first = indexes.nextSetBit(0);
        while (first >= 0) {
            int end = indexes.nextClearBit(first);
            text.add(end == first + 1 ? Integer.toString(first) : first + "-" + (end - 1));
            first = indexes.nextSetBit(end);
        }
        return text.toString();
    }
}
