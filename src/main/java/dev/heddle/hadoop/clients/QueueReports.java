package dev.heddle.hadoop.clients;

import dev.heddle.api.QueueActivity;
import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.hadoop.records.YarnRecords;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.QueueStatistics;
import org.apache.hadoop.yarn.api.records.Resource;

/** The queues as YARN's capacity scheduler reports them: shares of memory, each as a part of the parent's. */
final class QueueReports {
    private static final String ROOT = "root";

    private final Map<String, QueueInfo> byPath = new LinkedHashMap<>();
    private final Map<String, QueueActivity> activities = new HashMap<>();
    private final Map<String, List<QueueInfo>> byParent;
    private final YarnVcores vcores;

    QueueReports(List<QueueInfo> queues, List<QueueActivity> counts, YarnVcores vcores) {
        this.vcores = vcores;
        counts.forEach(activity -> activities.put(activity.path(), activity));
        queues.forEach(queue -> byPath.put(queue.path(), queue));
        byParent = queues.stream().collect(Collectors.groupingBy(QueueReports::parentOf));
    }

    /** By its path, with or without {@code root.}, or by its own name if no other queue has that. */
    Optional<QueueInfo> find(String name) {
        List<QueueInfo> named = byPath.values().stream()
                .filter(queue -> nameOf(queue).equals(name))
                .toList();
        return Optional.ofNullable(byPath.getOrDefault(name, byPath.get(ROOT + "." + name)))
                .or(() -> named.size() == 1 ? Optional.of(named.get(0)) : Optional.empty());
    }

    /** With this many levels of the queues below it. */
    org.apache.hadoop.yarn.api.records.QueueInfo report(QueueInfo queue, int levels) {
        QueueInfo parent = byPath.getOrDefault(parentOf(queue), queue);
        long basis = queue.min().memoryMb() > 0
                ? queue.min().memoryMb()
                : queue.max().memoryMb();
        return org.apache.hadoop.yarn.api.records.QueueInfo.newInstance(
                nameOf(queue),
                queue.path(),
                queue.path().equals(ROOT) ? 1 : part(queue.min().memoryMb(), guaranteeOf(parent)),
                part(queue.max().memoryMb(), parent.max().memoryMb()),
                part(queue.used().memoryMb(), basis),
                levels == 0
                        ? List.of()
                        : children(queue)
                                .map(child -> report(child, levels - 1))
                                .toList(),
                List.of(),
                queue.stopped() ? QueueState.STOPPED : QueueState.RUNNING,
                Set.of(),
                null,
                statistics(queue),
                false,
                (float) queue.weight(),
                Integer.MAX_VALUE);
    }

    private Stream<QueueInfo> children(QueueInfo parent) {
        return byParent.getOrDefault(parent.path(), List.of()).stream();
    }

    private QueueStatistics statistics(QueueInfo queue) {
        QueueActivity activity = activities.get(queue.path());
        Resources held = vcores.ofContainers(queue.used(), queue.containers());
        Resource used = YarnRecords.toYarn(held);
        Resource pending = YarnRecords.toYarn(
                vcores.ofContainers(queue.pending(), activity == null ? 0 : activity.pendingContainers()));
        Resource free = YarnRecords.roomToYarn(queue.max().minus(held).max(Resources.NONE));
        QueueStatistics statistics = org.apache.hadoop.yarn.util.Records.newRecord(QueueStatistics.class);
        statistics.setNumAppsRunning(queue.admittedApps());
        statistics.setNumAppsPending(queue.heldApps());
        statistics.setAllocatedContainers(queue.containers());
        statistics.setAllocatedMemoryMB(used.getMemorySize());
        statistics.setAllocatedVCores(used.getVirtualCores());
        statistics.setPendingMemoryMB(pending.getMemorySize());
        statistics.setPendingVCores(pending.getVirtualCores());
        statistics.setAvailableMemoryMB(free.getMemorySize());
        statistics.setAvailableVCores(free.getVirtualCores());
        if (activity != null) {
            addActivity(statistics, activity);
        }
        return statistics;
    }

    private void addActivity(QueueStatistics statistics, QueueActivity activity) {
        Resource reserved = YarnRecords.toYarn(vcores.ofContainers(activity.reserved(), activity.reservedContainers()));
        statistics.setNumAppsSubmitted(activity.submittedApps());
        statistics.setNumAppsCompleted(activity.finishedApps());
        statistics.setNumAppsFailed(activity.failedApps());
        statistics.setNumAppsKilled(activity.killedApps());
        statistics.setNumActiveUsers(activity.activeUsers());
        statistics.setPendingContainers(activity.pendingContainers());
        statistics.setReservedContainers(activity.reservedContainers());
        statistics.setReservedMemoryMB(reserved.getMemorySize());
        statistics.setReservedVCores(reserved.getVirtualCores());
    }

    private static long guaranteeOf(QueueInfo queue) {
        return (queue.path().equals(ROOT) ? queue.max() : queue.min()).memoryMb();
    }

    private static float part(long amount, long whole) {
        return whole == 0 ? 0 : (float) amount / whole;
    }

    private static String nameOf(QueueInfo queue) {
        return queue.path().substring(queue.path().lastIndexOf('.') + 1);
    }

    private static String parentOf(QueueInfo queue) {
        return queue.path().substring(0, Math.max(0, queue.path().lastIndexOf('.')));
    }
}
