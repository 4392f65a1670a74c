package dev.heddle.manager.job;

import static dev.heddle.api.Task.State.PENDING;
import static dev.heddle.api.Task.State.SKIPPED;

import dev.heddle.api.Reason;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tasks of one group wait for: other groups as a whole, and their twins. It skips those that wait in vain. */
final class GroupDependencies {
    private static final int NAMES_SHOWN = 5;

    final Twins twins = new Twins();

    private final GroupTasks tasks;

    /** The groups that must have succeeded as a whole before any of its tasks starts. */
    private List<String> groups = List.of();

    /** How many leading entries of {@link #groups} are known to have succeeded. */
    private int met;

    private boolean released;

    /** Whether the tasks that wait for twins have been skipped, since none of those can succeed any more. */
    private boolean stranded;

    GroupDependencies(GroupTasks tasks) {
        this.tasks = tasks;
    }

    /** Called once, after its twins have been linked. */
    void dependOn(List<String> names, BitSet cancelled) {
        groups = names;
        cancelled.stream().forEach(twins::stopWaiting);
        tasks.ask.removeAll(twins.waiting);
    }

    void release() {
        released = true;
    }

    /** How many of the pending tasks wait for nothing. */
    int unblocked() {
        return released ? tasks.counter.of(PENDING) - (stranded ? 0 : twins.waitingCount()) : 0;
    }

    boolean isStranded() {
        return stranded;
    }

    /** Whether a dependency has yet to succeed. Success is final, so one that has succeeded is not checked again. */
    boolean awaitsAny(Predicate<String> hasSucceeded) {
        while (met < groups.size() && hasSucceeded.test(groups.get(met))) {
            met++;
        }
        return met < groups.size();
    }

    /** Whether some of its tasks could start but for their twins. */
    boolean awaitsTwins() {
        return released && !stranded && twins.waitingCount() > 0;
    }

    /**
     * Skips the tasks that wait for twins, and returns true, once nothing else is left to run here or in the groups of
     * those twins. Until then a twin that has failed may still be excused.
     */
    boolean skipStranded() {
        boolean hopeless = awaitsTwins()
                && tasks.counter.unfinished() == twins.waitingCount()
                && twins.sources.stream().allMatch(JobTaskGroup::isOver);
        if (hopeless) {
            stranded = true;
            tasks.counter.move(PENDING, SKIPPED, twins.waitingCount());
        }
        return hopeless;
    }

    /** Undoes {@link #skipStranded}, or {@link GroupTasks#endUnfinished} for a group that never ran. */
    void unskip(BitSet cancelled) {
        tasks.counter.move(SKIPPED, PENDING, tasks.counter.of(SKIPPED));
        if (!stranded) {
            BitSet ready = tasks.spec().indexSet();
            ready.andNot(twins.waiting);
            tasks.ask.refill(ready);
            tasks.ask.removeAll(cancelled);
        }
        stranded = false;
    }

    boolean isSkipped() {
        return stranded || (!released && tasks.counter.of(SKIPPED) > 0);
    }

    Stream<Reason> whyBlocked(Predicate<String> hasSucceeded) {
        if (released || tasks.counter.of(PENDING) == 0) {
            return Stream.empty();
        }
        String awaited = names(groups.stream().filter(hasSucceeded.negate()));
        return Stream.of(new Reason(
                "DEPENDENCY", tasks.spec().name() + " runs after " + awaited, "wait for " + awaited + " to succeed"));
    }

    Stream<Reason> whyTwinsWait() {
        if (!awaitsTwins()) {
            return Stream.empty();
        }
        String awaited = names(twins.sources.stream()
                .filter(source -> !source.hasSucceeded())
                .map(source -> source.spec().name()));
        int waiting = twins.waitingCount();
        return Stream.of(new Reason(
                "DEPENDENCY",
                waiting + " of the tasks of " + tasks.spec().name() + (waiting == 1 ? " waits" : " wait")
                        + " for the same index of " + awaited,
                "wait for those tasks of " + awaited + " to succeed"));
    }

    private static String names(Stream<String> awaited) {
        return awaited.limit(NAMES_SHOWN).collect(Collectors.joining(", "));
    }
}
