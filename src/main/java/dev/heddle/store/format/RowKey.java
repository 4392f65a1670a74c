package dev.heddle.store.format;

import dev.heddle.api.AttemptId;
import dev.heddle.api.ContainerId;
import java.util.List;

/**
 * Names a row of any table that is written behind the log. An application's rows sort together.
 *
 * @param app the application's number; 0 for nodes and the audit log
 * @param series the epoch of a block of containers, or the group of a block of tasks
 * @param number that of a block, an event or an audit entry
 * @param name the id of a node or an ask
 */
public record RowKey(int app, Kind kind, int series, int attempt, long number, String name)
        implements Comparable<RowKey> {

    /** Stored by ordinal, so a new one goes at the end. */
    public enum Kind {
        CONTAINERS,
        TASKS,
        ASK,
        /** Not a row, but the order to delete an attempt's asks. */
        ASKS_ENDED,
        EVENT,
        ATTEMPT,
        APP,
        LISTING,
        NODE,
        AUDIT;

        private static final List<Kind> BY_CODE = List.of(values());

        public static Kind of(int code) {
            return BY_CODE.get(code);
        }

        @SuppressWarnings("EnumOrdinal") // The order is part of the stored format.
        public int code() {
            return ordinal();
        }

        public boolean isBlock() {
            return this == CONTAINERS || this == TASKS;
        }
    }

    /** The key of a kind that has one row for an application, and the lowest key of any other kind. */
    public static RowKey of(int app, Kind kind) {
        return numbered(app, kind, 0);
    }

    public static RowKey numbered(int app, Kind kind, long number) {
        return new RowKey(app, kind, 0, 0, number, "");
    }

    public static RowKey ofAttempt(AttemptId id, Kind kind, String name) {
        return new RowKey(id.app().number(), kind, 0, id.number(), 0, name);
    }

    public static RowKey ofNode(String id) {
        return new RowKey(0, Kind.NODE, 0, 0, 0, id);
    }

    public static RowKey blockOf(ContainerId id) {
        return new RowKey(
                id.app().number(),
                Kind.CONTAINERS,
                id.epoch(),
                id.attempt().number(),
                id.number() / RecordBlock.SLOTS,
                "");
    }

    public static RowKey blockOfTask(int app, int group, int index) {
        return new RowKey(app, Kind.TASKS, group, 0, index / RecordBlock.SLOTS, "");
    }

    /** The container's number or the task's index in a slot of this block. */
    public long numberAt(int slot) {
        return number * RecordBlock.SLOTS + slot;
    }

    /** The key with the next number. */
    public RowKey next() {
        return new RowKey(app, kind, series, attempt, number + 1, name);
    }

    /** A key above all others of this application and kind. */
    public RowKey end() {
        return new RowKey(app, kind, Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE, "");
    }

    @Override
    public int compareTo(RowKey other) {
        int order = Integer.compare(app, other.app);
        order = order != 0 ? order : kind.compareTo(other.kind);
        order = order != 0 ? order : Integer.compare(series, other.series);
        order = order != 0 ? order : Integer.compare(attempt, other.attempt);
        order = order != 0 ? order : Long.compare(number, other.number);
        return order != 0 ? order : name.compareTo(other.name);
    }
}
