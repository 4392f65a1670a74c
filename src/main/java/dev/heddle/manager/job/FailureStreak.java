package dev.heddle.manager.job;

import dev.heddle.api.Task;
import dev.heddle.manager.node.NodeSuspicion;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.state.FailureSite;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The tasks of one group that have failed on one node, with no success in the same place since. */
final class FailureStreak {
    /** Fewer tasks than this fail in a row by chance too often. */
    static final int SUSPICIOUS = 3;

    /** One task's failures in the streak. */
    static final class Entry {
        final JobTask task;
        final FailureSite site;

        /** See {@link NodeSuspension#version}. */
        final long nodeVersion;

        /** It is from before a restart, so other work may have succeeded on its node since. */
        boolean recovered;

        /** How many of them still count against its retries. */
        int charged;

        Entry(JobTask task, FailureSite site, long nodeVersion) {
            this.task = task;
            this.site = site;
            this.nodeVersion = nodeVersion;
        }
    }

    final RMNode node;
    final Map<Integer, Entry> entries = new LinkedHashMap<>();

    /** The entries whose tasks have succeeded elsewhere, and have yet to be counted against the node. */
    final List<Entry> succeededElsewhere = new ArrayList<>();

    /** The streak is suspicious, and one of its tasks has succeeded elsewhere. */
    boolean proven;

    /** How many of its tasks have been run once more to test the node. */
    int trials;

    /** How often the group has begun to avoid it. */
    int rounds;

    long avoidedUntilMs = Long.MIN_VALUE;

    /** Until when its failed tasks wait for the node's next results. */
    long waitsUntilMs = Long.MIN_VALUE / 2;

    long countedAtVersion = -1;
    boolean recovered;

    /** Whether tasks of the group ran on other nodes when it began. */
    boolean besideOthers;

    FailureStreak(RMNode node) {
        this.node = node;
    }

    boolean isSuspicious() {
        return entries.size() >= SUSPICIOUS;
    }

    List<String> gpus() {
        return entries.values().stream()
                .flatMap(entry -> entry.site.gpus().stream())
                .distinct()
                .toList();
    }

    /** Whether the failures are confined to some GPUs, and the node has enough others for a task. */
    boolean sparesGpus(long needed) {
        if (needed == 0) {
            return false;
        }
        List<String> failed = gpus();
        return !failed.isEmpty()
                && node.usableGpus().stream().filter(id -> !failed.contains(id)).count() >= needed;
    }

    boolean covers(FailureSite site) {
        return entries.values().stream().anyMatch(entry -> entry.site.overlaps(site));
    }

    NodeSuspicion suspicion() {
        return node.suspension().suspicion();
    }

    /** Whether nothing has succeeded on the node since that failure. */
    boolean isCurrent(Entry entry) {
        return entry.nodeVersion == node.suspension().version();
    }

    /** The entries whose tasks have no retry left. */
    Stream<Entry> failed() {
        return entries.values().stream().filter(entry -> entry.task.view().state() == Task.State.FAILED);
    }
}
