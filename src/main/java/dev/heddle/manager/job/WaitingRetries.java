package dev.heddle.manager.job;

import dev.heddle.api.NodeId;
import dev.heddle.manager.app.Avoidance;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/** The pending tasks of one group that avoid nodes. Those that avoid the same nodes share a line. */
final class WaitingRetries {
    /** Task indexes with the time at which each began to wait, oldest first. */
    private static final class Line {
        final Map<Integer, Long> sinceMs = new LinkedHashMap<>();

        /** While a line moves, nobody in it gives up. */
        long movedAtMs = Long.MIN_VALUE;
    }

    private final Map<Avoidance, Line> lines = new LinkedHashMap<>();
    private int size;

    boolean has(Avoidance avoidance) {
        return lines.containsKey(avoidance);
    }

    void add(int index, Avoidance avoidance, long nowMs) {
        lines.computeIfAbsent(avoidance, unused -> new Line()).sinceMs.put(index, nowMs);
        size++;
    }

    /** Removes and returns a task that accepts the node, or returns -1. */
    int take(NodeId node, long nowMs) {
        for (Iterator<Map.Entry<Avoidance, Line>> all = lines.entrySet().iterator(); all.hasNext(); ) {
            Map.Entry<Avoidance, Line> each = all.next();
            if (!each.getKey().nodes().contains(node)) {
                Line line = each.getValue();
                int index = line.sinceMs.keySet().iterator().next();
                line.sinceMs.remove(index);
                line.movedAtMs = nowMs;
                size--;
                if (line.sinceMs.isEmpty()) {
                    all.remove();
                }
                return index;
            }
        }
        return -1;
    }

    void removeAll(BitSet indexes) {
        lines.values().forEach(line -> line.sinceMs.keySet().removeIf(indexes::get));
        lines.values().removeIf(line -> line.sinceMs.isEmpty());
        size = lines.values().stream().mapToInt(line -> line.sinceMs.size()).sum();
    }

    /** Removes the tasks that have waited long enough, or have no other nodes to wait for. */
    void expire(long nowMs, Predicate<Avoidance> leavesOthers, IntConsumer expired) {
        lines.forEach((avoidance, line) -> {
            boolean pointless = !leavesOthers.test(avoidance);
            for (Iterator<Integer> oldest = line.sinceMs.keySet().iterator();
                    oldest.hasNext() && (pointless || endMs(avoidance, line) <= nowMs);
                    size--) {
                expired.accept(oldest.next());
                oldest.remove();
            }
        });
        lines.values().removeIf(line -> line.sinceMs.isEmpty());
    }

    long nextEndMs() {
        return lines.entrySet().stream()
                .mapToLong(each -> endMs(each.getKey(), each.getValue()))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    private static long endMs(Avoidance avoidance, Line line) {
        return Math.max(line.movedAtMs, line.sinceMs.values().iterator().next()) + avoidance.waitMs();
    }

    Set<NodeId> avoidedByAll() {
        Set<NodeId> common = null;
        for (Avoidance avoidance : lines.keySet()) {
            if (common == null) {
                common = new HashSet<>(avoidance.nodes());
            } else if (common.retainAll(avoidance.nodes()) && common.isEmpty()) {
                break;
            }
        }
        return common == null ? Set.of() : common;
    }

    int size() {
        return size;
    }

    void clear() {
        lines.clear();
        size = 0;
    }
}
