package dev.heddle.manager.job;

import dev.heddle.api.AppSpec;
import dev.heddle.api.AvoidedGpus;
import dev.heddle.api.NodeId;
import dev.heddle.api.Task;
import dev.heddle.manager.app.Avoidance;
import dev.heddle.manager.app.RMApp;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.runtime.RMContext;
import dev.heddle.manager.state.FailureSite;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the failures that a node causes from those of the tasks themselves, for one group.
 *
 * <p>A node on which three tasks fail in a row is a suspect, and the group avoids it, or the GPUs concerned, for a
 * growing time. When one of those tasks succeeds elsewhere, the node is to blame, and all of them get their retries back.
 * If none has a retry left, one is run once more elsewhere to find out. A group that fails in many places suspects nobody.
 */
final class SuspectNodes {
    private static final int MAX_STREAKS = 64;
    private static final int MAX_ENTRIES = 2000;

    private final RMContext context;
    private final RMApp app;
    private final TaskRetries retries;
    private final DoubtfulFailures doubts;
    private final long gpusOfTask;
    private final Map<NodeId, FailureStreak> streaks = new LinkedHashMap<>();
    private final Map<NodeId, Integer> runningByNode = new HashMap<>();

    /** The nodes on which a task has succeeded. No more are needed than there can be suspects. */
    private final Set<NodeId> good = new HashSet<>();

    private int running;
    private int entries;

    /** The failures that no streak has. */
    private long ownFailures;

    private Set<NodeId> avoided = Set.of();

    SuspectNodes(RMContext context, RMApp app, long gpusOfTask, TaskRetries retries) {
        this.context = context;
        this.app = app;
        this.gpusOfTask = gpusOfTask;
        this.retries = retries;
        this.doubts = new DoubtfulFailures(context, retries);
    }

    DoubtfulFailures doubts() {
        return doubts;
    }

    void countRunning(NodeId node, int change) {
        running += change;
        runningByNode.merge(node, change, (before, more) -> before + more == 0 ? null : before + more);
    }

    /** Whether a failure there is already known to be the node's fault. */
    boolean isToBlame(FailureSite site) {
        FailureStreak streak = streaks.get(site.node());
        return streak != null && streak.proven && streak.covers(site);
    }

    /** @param charged whether the failure has used a retry */
    void failed(JobTask task, FailureSite site, boolean charged) {
        RMNode node = app.containers().node(site.node());
        FailureStreak streak = streaks.get(site.node());
        if (node == null || entries == MAX_ENTRIES || (streak == null && streaks.size() == MAX_STREAKS)) {
            ownFailures += charged ? 1 : 0;
            return;
        }
        streak = streaks.computeIfAbsent(site.node(), unused -> new FailureStreak(node));
        FailureStreak.Entry before = streak.entries.get(task.view().index());
        FailureStreak.Entry entry =
                new FailureStreak.Entry(task, site, node.suspension().version());
        entry.charged = (charged ? 1 : 0) + (before != null && before.site.overlaps(site) ? before.charged : 0);
        streak.entries.put(task.view().index(), entry);
        if (before == null) {
            entries++;
            task.streaks++;
        }
        streak.besideOthers |= running > runningByNode.getOrDefault(site.node(), 0);
        doubts.failed(streak, app.user());
        if (streak.isSuspicious() && streak.avoidedUntilMs <= context.nowMs()) {
            streak.avoidedUntilMs = context.nowMs() + Avoidance.waitMs(++streak.rounds);
        }
    }

    void recoverSuccess(NodeId node) {
        if (good.size() < MAX_STREAKS) {
            good.add(node);
        }
        FailureStreak streak = streaks.get(node);
        if (streak != null && !streak.sparesGpus(gpusOfTask)) {
            dismiss(streak, entry -> true);
        }
    }

    void succeeded(JobTask task, FailureSite site) {
        if (good.size() < MAX_STREAKS) {
            good.add(site.node());
        }
        if (streaks.isEmpty()) {
            return;
        }
        FailureStreak here = streaks.get(site.node());
        if (here != null) {
            dismiss(here, entry -> entry.site.overlaps(site));
        }
        if (task.streaks > 0) {
            for (FailureStreak streak : streaks.values()) {
                FailureStreak.Entry entry = streak.entries.get(task.view().index());
                if (entry != null) {
                    streak.succeededElsewhere.add(entry);
                }
            }
        }
    }

    /** Takes back the task's latest failure, for which neither it nor its node was to blame. */
    void withdraw(JobTask task) {
        FailureStreak streak = streaks.get(task.view().nodeId());
        FailureStreak.Entry entry =
                streak == null ? null : streak.entries.get(task.view().index());
        if (streak != null && entry != null) {
            entry.charged = Math.max(0, entry.charged - 1);
            dismiss(streak, entry::equals);
        }
    }

    private void dismiss(FailureStreak streak, Predicate<FailureStreak.Entry> which) {
        for (FailureStreak.Entry entry :
                streak.entries.values().stream().filter(which).toList()) {
            streak.entries.remove(entry.task.view().index());
            entries--;
            ownFailures += entry.charged;
            if (--entry.task.streaks == 0) {
                retries.settle(entry.task);
            }
        }
        streak.succeededElsewhere.removeIf(which);
        if (streak.entries.isEmpty()) {
            streaks.remove(streak.node.id());
        }
    }

    /** Draws the conclusions from what has happened. {@code nothingLeft} says that no task runs or waits. */
    void review(boolean nothingLeft) {
        avoided = Set.of();
        doubts.review(entries > ownFailures);
        if (entries <= ownFailures) {
            return;
        }
        int suspects = (int) suspects().count();
        for (FailureStreak streak : streaks.values()) {
            // Tasks that still run there may yet succeed, and clear the node.
            boolean idle = !runningByNode.containsKey(streak.node.id());
            if (idle || (streak.isSuspicious() && streak.sparesGpus(gpusOfTask))) {
                judge(streak, suspects, nothingLeft);
            }
        }
        Set<NodeId> nodes = doubts.hasReruns()
                ? Stream.concat(toAvoid().stream(), doubts.avoided()).collect(Collectors.toUnmodifiableSet())
                : toAvoid();
        avoided = nodes.isEmpty() || retries.hasNodesBesides(nodes) ? nodes : Set.of();
    }

    /** Until the first review, avoids the nodes on which its user's last jobs have failed. That runs nothing twice. */
    void begin() {
        Set<NodeId> nodes = context.suspended().failingFor(app.user(), context.nowMs());
        if (!nodes.isEmpty() && avoided.isEmpty() && retries.hasNodesBesides(nodes)) {
            avoided = nodes;
        }
    }

    /** No node is available yet, so whether there are others is left to the next review. */
    void recovered() {
        streaks.values().forEach(streak -> streak.entries.values().forEach(entry -> entry.recovered = true));
        doubts.recovered();
        avoided = entries <= ownFailures ? Set.of() : toAvoid();
    }

    private Stream<FailureStreak> suspects() {
        return streaks.values().stream().filter(FailureStreak::isSuspicious);
    }

    /** None while several nodes are suspects and nothing has worked on any other. */
    private Set<NodeId> toAvoid() {
        int runningOnSuspects = suspects()
                .mapToInt(streak -> runningByNode.getOrDefault(streak.node.id(), 0))
                .sum();
        if (suspects().count() > 1 && good.isEmpty() && running == runningOnSuspects) {
            return Set.of();
        }
        return suspects()
                .filter(streak -> streak.avoidedUntilMs > context.nowMs() && !streak.sparesGpus(gpusOfTask))
                .map(streak -> streak.node.id())
                .collect(Collectors.toUnmodifiableSet());
    }

    private void judge(FailureStreak streak, int suspects, boolean nothingLeft) {
        // Most of the nodes that the group has used must work, or the fault is its own.
        boolean worksElsewhere = !good.isEmpty() && good.size() >= suspects;
        if (streak.succeededElsewhere.isEmpty()) {
            // A job that would otherwise abort cannot wait for a success elsewhere.
            boolean urgent = (nothingLeft && streaks.size() == 1)
                    || (app.spec().onFailure() == AppSpec.OnFailure.ABORT && mostNodesWork());
            if (streak.isSuspicious() && !streak.proven && (worksElsewhere || urgent)) {
                runTrial(streak, worksElsewhere ? 2 : 1);
            }
        } else if (worksElsewhere && isMostOfTheFailures(streak)) {
            if (streak.isSuspicious() && !streak.proven) {
                streak.proven = true;
                streak.entries.values().forEach(this::excuse);
            }
            if (!runningByNode.containsKey(streak.node.id())) {
                streak.succeededElsewhere.forEach(entry -> blame(streak, entry));
                streak.succeededElsewhere.clear();
            }
        }
    }

    private void blame(FailureStreak streak, FailureStreak.Entry entry) {
        if (!entry.recovered) {
            streak.node.suspension().strike(app.user(), entry.site, entry.nodeVersion);
        } else if (streak.isCurrent(entry)) {
            streak.suspicion().confirm();
        }
    }

    private boolean mostNodesWork() {
        return Stream.concat(runningByNode.keySet().stream(), good.stream())
                        .filter(node -> !streaks.containsKey(node))
                        .distinct()
                        .limit(streaks.size())
                        .count()
                == streaks.size();
    }

    /**
     * How many failed tasks may yet be excused, so that an abort should wait. Tasks go on starting meanwhile, so a group
     * that runs on one node at a time has none. A gang starts nothing.
     */
    long failuresInDoubt(boolean gang) {
        return streaks.values().stream()
                .filter(streak -> gang || (streak.besideOthers && mostNodesWork()))
                .filter(streak -> doubts.isWaitingFor(streak)
                        || (streak.trials > 0 && streak.failed().count() < streak.entries.size()))
                .flatMap(FailureStreak::failed)
                .filter(entry -> entry.task.streaks == 1)
                .count();
    }

    private boolean isMostOfTheFailures(FailureStreak streak) {
        return streak.entries.size() > ownFailures;
    }

    /** Only if none of its tasks is going to run again anyway. */
    private void runTrial(FailureStreak streak, int maxTrials) {
        if (streak.trials >= maxTrials
                || !isMostOfTheFailures(streak)
                || streak.entries.values().stream()
                        .anyMatch(entry -> entry.task.view().state() != Task.State.FAILED)
                || !(streak.sparesGpus(gpusOfTask) || retries.hasNodesBesides(Set.of(streak.node.id())))) {
            return;
        }
        streak.trials++;
        streak.entries.values().stream()
                .filter(entry -> entry.charged == entry.task.view().failures()
                        && entry.task.history().excused() == 0)
                .reduce((earlier, later) -> later)
                .ifPresent(this::excuse);
    }

    private void excuse(FailureStreak.Entry entry) {
        while (entry.charged > 0 && retries.excuse(entry.task, entry.site)) {
            entry.charged--;
        }
    }

    /** The nodes that all the group's tasks avoid, as of the last review. */
    Set<NodeId> avoided() {
        return avoided;
    }

    /** The GPUs of the node that all the group's tasks avoid, or null. */
    @Nullable
    AvoidedGpus avoidedGpus(NodeId node) {
        FailureStreak streak = streaks.isEmpty() ? null : streaks.get(node);
        return streak != null
                        && streak.avoidedUntilMs > context.nowMs()
                        && entries > ownFailures
                        && streak.sparesGpus(gpusOfTask)
                ? new AvoidedGpus(streak.gpus(), streak.avoidedUntilMs - context.nowMs())
                : null;
    }

    /** When the group next stops avoiding a node, or {@link Long#MAX_VALUE}. */
    long nextEndMs() {
        return streaks.values().stream()
                .mapToLong(streak -> streak.avoidedUntilMs)
                .filter(atMs -> atMs > context.nowMs())
                .min()
                .orElse(Long.MAX_VALUE);
    }

    /** The tasks that have failed for good, unless a node turns out to be the cause. */
    Stream<JobTask> failedTasks() {
        return streaks.values().stream()
                .flatMap(streak -> streak.entries.values().stream())
                .map(entry -> entry.task)
                .filter(task -> task.view().state() == Task.State.FAILED)
                .distinct();
    }

    /** Frees the memory of a group that will run nothing more. */
    void close() {
        List.copyOf(streaks.values()).forEach(streak -> dismiss(streak, entry -> true));
        doubts.close();
        good.clear();
        avoided = Set.of();
    }
}
