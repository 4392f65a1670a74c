package dev.heddle.store.history;

import dev.heddle.api.AppId;
import dev.heddle.api.Input;
import dev.heddle.api.Page;
import dev.heddle.api.Params;
import dev.heddle.api.Task;
import dev.heddle.api.TaskCounts;
import dev.heddle.api.TaskSpec;
import dev.heddle.manager.state.Controls;
import dev.heddle.manager.state.TaskRecord;
import dev.heddle.store.format.NodeIds;
import dev.heddle.store.format.RecordBlock;
import dev.heddle.store.format.RowKey;
import dev.heddle.store.format.TaskCodec;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lists a job's tasks. It merges those that have a stored record with those that have never started. */
record TaskSearch(
        BlockScan blocks,
        AppId app,
        List<TaskSpec> groups,
        Controls controls,
        Task.@Nullable State state,
        Predicate<String> groupIsSkipped) {
    private static final int MAX_PAGE_CHARS = 1 << 20;

    /** A task's place in its job, which also serves as the cursor. */
    record Place(int group, int index) implements Comparable<Place> {
        static final Place BEFORE_ALL = new Place(0, -1);

        private static final Pattern TEXT = Pattern.compile("(\\d{1,9})-(\\d{1,9})");
        private static final Comparator<Place> ORDER =
                Comparator.comparingInt(Place::group).thenComparingInt(Place::index);

        static Place parse(String text) {
            Matcher parts = TEXT.matcher(text);
            if (!parts.matches()) {
                throw new IllegalArgumentException("not a task's place");
            }
            return new Place(Integer.parseInt(parts.group(1)), Integer.parseInt(parts.group(2)));
        }

        @Override
        public int compareTo(Place other) {
            return ORDER.compare(this, other);
        }

        @Override
        public String toString() {
            return group + "-" + index;
        }
    }

    /** The indexes that have succeeded, by group. */
    static Map<Integer, BitSet> succeeded(BlockScan blocks, AppId app) {
        Map<Integer, BitSet> succeeded = new TreeMap<>();
        int mark = TaskCodec.markOf(Task.State.SUCCEEDED);
        blocks.visit(RowKey.of(app.number(), RowKey.Kind.TASKS), blocks.withMarks(mark), (key, block) -> {
            block.only(mark)
                    .forEach((slot, record) -> succeeded
                            .computeIfAbsent(key.series(), group -> new BitSet())
                            .set((int) key.numberAt(slot)));
            return true;
        });
        return succeeded;
    }

    /** By the name of each group of a job that has ended, whose tasks without a record were killed or skipped. */
    static Map<String, TaskCounts> countsOfEnded(
            BlockScan blocks, AppId app, List<TaskSpec> groups, Controls controls) {
        List<BitSet> unrecorded =
                groups.stream().map(group -> controls.applyTo(group).indexSet()).toList();
        int[] totals = unrecorded.stream().mapToInt(BitSet::cardinality).toArray();
        int[][] counts = new int[groups.size()][Task.State.values().length];
        blocks.visit(
                RowKey.of(app.number(), RowKey.Kind.TASKS), blocks.withMarks(RecordBlock.ANY_MARK), (key, block) -> {
                    BitSet left = unrecorded.get(key.series());
                    for (Task.State state : List.of(Task.State.SUCCEEDED, Task.State.FAILED, Task.State.KILLED)) {
                        block.only(TaskCodec.markOf(state)).forEach((slot, record) -> {
                            // A task that was removed from a service keeps its record, and is not counted.
                            if (left.get((int) key.numberAt(slot))) {
                                left.clear((int) key.numberAt(slot));
                                counts[key.series()][state.ordinal()]++;
                            }
                        });
                    }
                    return true;
                });
        Map<String, TaskCounts> byName = new HashMap<>();
        for (int place = 0; place < groups.size(); place++) {
            String name = groups.get(place).name();
            BitSet skipped = unrecorded.get(place);
            skipped.andNot(controls.of(name).cancelledSet());
            int succeeded = counts[place][Task.State.SUCCEEDED.ordinal()];
            int failed = counts[place][Task.State.FAILED.ordinal()];
            int killed = totals[place] - succeeded - failed - skipped.cardinality();
            byName.put(name, new TaskCounts(totals[place], 0, 0, succeeded, failed, killed, skipped.cardinality()));
        }
        return byName;
    }

    Page<Task> page(@Nullable String name, Place after, int maxItems) {
        int longestParams = groups.stream()
                .mapToInt(group -> group.params() == null ? 0 : group.params().longestRow())
                .max()
                .orElse(0);
        int limit = Math.min(maxItems, 1 + MAX_PAGE_CHARS / (1 + longestParams));
        int[] wanted = IntStream.range(after.group(), groups.size())
                .filter(group -> name == null || groups.get(group).name().equals(name))
                .toArray();
        if (wanted.length == 0) {
            return new Page<>(List.of(), null);
        }
        Place start = wanted[0] == after.group() ? after : new Place(wanted[0], -1);
        SortedMap<Place, Task> found = neverStarted(wanted, start, limit + 1);
        for (TaskRecord record : recorded(start, name != null, limit + 1)) {
            found.put(new Place(record.group(), record.task().index()), record.task());
        }
        Page<Map.Entry<Place, Task>> page = Page.of(
                List.copyOf(found.entrySet()), limit, entry -> entry.getKey().toString());
        return new Page<>(page.items().stream().map(this::withParams).toList(), page.next());
    }

    private Task withParams(Map.Entry<Place, Task> found) {
        Params params = groups.get(found.getKey().group()).params();
        return params == null
                ? found.getValue()
                : found.getValue().withParams(params.of(found.getKey().index()));
    }

    private List<TaskRecord> recorded(Place after, boolean oneGroup, int rows) {
        int marks = state == null ? RecordBlock.ANY_MARK : TaskCodec.markOf(state);
        NodeIds nodes = new NodeIds();
        List<TaskRecord> found = new ArrayList<>();
        blocks.visit(
                RowKey.blockOfTask(app.number(), after.group(), after.index() + 1),
                blocks.withMarks(marks),
                (key, block) -> {
                    boolean sameGroup = key.series() == after.group();
                    if (oneGroup && !sameGroup) {
                        return false;
                    }
                    block.only(marks).forEach((slot, record) -> {
                        if (found.size() < rows && (!sameGroup || key.numberAt(slot) > after.index())) {
                            found.add(TaskCodec.read(app, key, slot, record, nodes));
                        }
                    });
                    return found.size() < rows;
                });
        return found;
    }

    /** Tasks built from the spec. Without a state filter some may have a record, which then replaces them. */
    private SortedMap<Place, Task> neverStarted(int[] wanted, Place after, int rows) {
        SortedMap<Place, Task> found = new TreeMap<>();
        for (int i = 0; i < wanted.length && found.size() < rows; i++) {
            int group = wanted[i];
            String name = groups.get(group).name();
            Task.State shown = groupIsSkipped.test(name) ? Task.State.SKIPPED : Task.State.PENDING;
            BitSet cancelled = controls.of(name).cancelledSet();
            int from = group == after.group() ? after.index() + 1 : 0;
            IntStream indexes = IntStream.empty();
            if (state == Task.State.KILLED) {
                indexes = cancelled.stream().filter(index -> index >= from);
            } else if (state == null || state == shown) {
                indexes = candidates(group, from, rows + cancelled.cardinality())
                        .filter(index -> state == null || !cancelled.get(index));
            }
            indexes.limit(rows - found.size()).forEach(index -> {
                Task.State its = cancelled.get(index) ? Task.State.KILLED : shown;
                found.put(new Place(group, index), new Task(name, index, its, 0, 0, null, null, null, null));
            });
        }
        return found;
    }

    private IntStream candidates(int group, int fromIndex, int rows) {
        BitSet indexes = controls.applyTo(groups.get(group)).indexSet();
        if (state != null && groups.get(group).inputs().stream().anyMatch(Input::sameIndex)) {
            indexes.clear(0, fromIndex);
            clearRecorded(group, indexes, fromIndex, rows);
            return indexes.stream();
        }
        // Tasks start in the order of their indexes, so those that never did come after the last one with a record.
        indexes.clear(0, state == null ? fromIndex : Math.max(fromIndex, blocks.lastTask(app.number(), group) + 1));
        return indexes.stream();
    }

    /** Twins start in any order. This reads only until the first {@code rows} indexes that are left have no record. */
    private void clearRecorded(int group, BitSet indexes, int fromIndex, int rows) {
        RowKey first = RowKey.blockOfTask(app.number(), group, fromIndex);
        blocks.visit(first, blocks.withMarks(RecordBlock.ANY_MARK), (key, block) -> {
            if (key.series() != group) {
                return false;
            }
            block.forEach((slot, record) -> indexes.clear((int) key.numberAt(slot)));
            return indexes.get(0, (int) key.numberAt(0)).cardinality() < rows;
        });
    }
}
