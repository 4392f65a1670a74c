package dev.heddle.manager.job;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Which tasks of one group wait for their twins: the tasks with the same index in the groups whose outputs they take
 * with {@code sameIndex}. It follows from the tasks' records, so none of it is stored.
 */
final class Twins {
    /** The groups that this one takes from, and those that take from it. */
    final List<JobTaskGroup> sources = new ArrayList<>();

    final List<JobTaskGroup> takers = new ArrayList<>();

    /** The tasks that wait for a twin. None of them has been tried. */
    final BitSet waiting = new BitSet(0);

    /** In a group that has takers, the tasks that have yet to succeed. */
    final BitSet outstanding = new BitSet(0);

    private int waitingCount;

    static void link(JobTaskGroup source, JobTaskGroup taker) {
        BitSet awaited = source.spec().indexSet();
        source.twins().outstanding.or(awaited);
        source.twins().takers.add(taker);
        Twins own = taker.twins();
        own.sources.add(source);
        // A rerun's group lacks the tasks that succeeded before, and nothing waits for those.
        awaited.and(taker.spec().indexSet());
        own.waiting.or(awaited);
        own.waitingCount = own.waiting.cardinality();
    }

    /** Ends the task's wait, and returns true, if its last twin has succeeded. */
    boolean release(int index) {
        return sources.stream().noneMatch(source -> source.twins().outstanding.get(index)) && stopWaiting(index);
    }

    boolean stopWaiting(int index) {
        boolean waited = waiting.get(index);
        if (waited) {
            waiting.clear(index);
            waitingCount--;
        }
        return waited;
    }

    int waitingCount() {
        return waitingCount;
    }
}
