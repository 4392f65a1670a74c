package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.FAILED;
import static dev.heddle.api.Task.State.KILLED;
import static dev.heddle.api.Task.State.SUCCEEDED;

import dev.heddle.api.AppId;
import dev.heddle.api.ExitReason;
import dev.heddle.api.Task;
import dev.heddle.manager.state.TaskRecord;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes the records from which a group could be recovered as it is now, for another thread to read. */
record GroupSnapshot(AppId app, int place, String name) {
    /**
     * A snapshot of the task records. Finished tasks are only counted, so their records are synthesized when read: the
     * number of failures is right, but which indexes failed only where twins depend on that.
     */
    Supplier<Stream<TaskRecord>> of(GroupTasks tasks, SuspectNodes suspects, Twins twins, BitSet cancelled) {
        List<TaskRecord> known = new ArrayList<>(tasks.tried.size());
        tasks.tried.forEach((index, task) -> known.add(task.record()));
        if (!tasks.spec().gang()) {
            suspects.failedTasks().forEach(task -> known.add(task.record()));
        }
        Supplier<Stream<TaskRecord>> kept = known::stream;
        int failed = tasks.counter.of(FAILED) - (known.size() - tasks.tried.size());
        int killed = tasks.counter.of(KILLED) - cancelled.cardinality();
        if (tasks.spec().gang() || tasks.spec().service() || failed + killed + tasks.counter.of(SUCCEEDED) == 0) {
            return kept;
        }
        BitSet over = tasks.spec().indexSet();
        tasks.ask.removeFrom(over);
        over.andNot(cancelled);
        over.andNot(twins.waiting);
        known.forEach(record -> over.clear(record.task().index()));
        BitSet unsuccessful = new BitSet();
        if (twins.takers.isEmpty()) {
            over.stream().limit(failed + killed).forEach(unsuccessful::set);
        } else {
            unsuccessful.or(twins.outstanding);
            unsuccessful.and(over);
        }
        over.andNot(unsuccessful);
        return () -> Stream.concat(
                kept.get(),
                Stream.concat(
                        unsuccessful.stream().mapToObj(endedAs(unsuccessful, failed)),
                        over.stream().mapToObj(index -> endedRecord(index, SUCCEEDED))));
    }

    /** The lowest so many have failed, and the others were killed. */
    private IntFunction<TaskRecord> endedAs(BitSet over, int failed) {
        int firstKilled = over.stream().skip(failed).findFirst().orElse(Integer.MAX_VALUE);
        return index -> endedRecord(index, index < firstKilled ? FAILED : KILLED);
    }

    private TaskRecord endedRecord(int index, Task.State state) {
        return new TaskRecord(app, place, new Task(name, index, state, 1, 0, null, null, null, ExitReason.EXITED));
    }
}
