package dev.heddle.server.yarnrest;

import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.api.YarnVcores;
import dev.heddle.scheduler.QueueDetail;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** A snapshot of the queues, which also computes the figures that only YARN's API shows. */
final class QueueSnapshot {
    /** YARN's default maximum allocation, used while the cluster has no nodes. */
    private static final Resources USUAL_LARGEST = Resources.of(8192, 4);

    private static final int HALVINGS = 64;

    private final List<QueueDetail> all;
    private final Resources largestNode;
    private final YarnVcores vcores;
    private final Map<String, QueueDetail> byPath = new HashMap<>();
    private final Map<String, List<QueueDetail>> children = new HashMap<>();

    /** @param all each after its parent */
    QueueSnapshot(List<QueueDetail> all, Resources largestNode, YarnVcores vcores) {
        this.vcores = vcores;
        this.all = all;
        this.largestNode = largestNode;
        for (QueueDetail queue : all) {
            String path = queue.info().path();
            byPath.put(path, queue);
            children.computeIfAbsent(path.substring(0, Math.max(0, path.lastIndexOf('.'))), unused -> new ArrayList<>())
                    .add(queue);
        }
    }

    List<QueueDetail> all() {
        return all;
    }

    QueueDetail root() {
        return all.get(0);
    }

    Resources cluster() {
        return root().info().max();
    }

    /** What so many containers count as in YARN. */
    Resources counted(Resources charged, long containers) {
        return vcores.ofContainers(charged, containers);
    }

    Resources used(QueueDetail queue) {
        return counted(queue.info().used(), queue.info().containers());
    }

    Resources pending(QueueDetail queue) {
        return counted(queue.info().pending(), queue.pendingContainers());
    }

    Resources usedByMasters(QueueDetail queue) {
        return counted(queue.usedByMasters(), activeApps(queue));
    }

    List<QueueDetail> children(QueueDetail parent) {
        return children.getOrDefault(parent.info().path(), List.of());
    }

    /** By its path, with or without {@code root.}, or by its own name. */
    boolean has(String name) {
        return byPath.containsKey(name) || byPath.keySet().stream().anyMatch(path -> path.endsWith("." + name));
    }

    Resources largestContainer(QueueDetail queue) {
        return largestNode.isZero()
                ? queue.maxContainer().over(USUAL_LARGEST)
                : queue.maxContainer().over(largestNode).min(largestNode);
    }

    /** The applications that hold a container, here or below. */
    int activeApps(QueueDetail queue) {
        return queue.users().stream().mapToInt(QueueDetail.User::activeApps).sum()
                + children(queue).stream().mapToInt(this::activeApps).sum();
    }

    int pendingApps(QueueDetail queue) {
        return queue.info().admittedApps() + queue.info().heldApps() - activeApps(queue);
    }

    /** Each queue's guarantee, by path. Queues without one share what their siblings' guarantees leave, by weight. */
    Map<String, Resources> capacities() {
        Map<String, Resources> capacities = new HashMap<>(Map.of(root().info().path(), cluster()));
        for (QueueDetail parent : all) {
            List<QueueInfo> below =
                    children(parent).stream().map(QueueDetail::info).toList();
            Resources rest = below.stream()
                    .map(QueueInfo::min)
                    .reduce(capacities.getOrDefault(parent.info().path(), Resources.NONE), Resources::minus)
                    .max(Resources.NONE);
            double weights = below.stream()
                    .filter(child -> child.min().isZero())
                    .mapToDouble(QueueInfo::weight)
                    .sum();
            for (QueueInfo child : below) {
                Resources share = JsonTrees.part(rest, weights > 0 ? child.weight() / weights : 0);
                capacities.put(child.path(), child.min().isZero() ? share.min(child.max()) : child.min());
            }
        }
        return capacities;
    }

    /** By path, the fair share of memory and cores if every queue wanted all that it may have. */
    Map<String, Resources> steadyShares() {
        Map<String, Resources> shares = new HashMap<>(Map.of(root().info().path(), cluster()));
        for (QueueDetail parent : all) {
            List<QueueInfo> below =
                    children(parent).stream().map(QueueDetail::info).toList();
            Resources whole = shares.getOrDefault(parent.info().path(), Resources.NONE);
            double memory = level(below, whole, Resources::memoryMb);
            double cores = level(below, whole, Resources::milliVcores);
            below.forEach(child -> shares.put(
                    child.path(),
                    new Resources(
                            Math.round(share(child, memory, Resources::memoryMb)),
                            Math.round(share(child, cores, Resources::milliVcores)),
                            Map.of())));
        }
        return shares;
    }

    /** The amount for each unit of weight at which the shares add up to the whole. */
    private static double level(List<QueueInfo> queues, Resources whole, ToLongFunction<Resources> kind) {
        double total = (double) kind.applyAsLong(whole);
        double low = 0;
        double high = total
                / queues.stream()
                        .mapToDouble(QueueInfo::weight)
                        .filter(weight -> weight > 0)
                        .min()
                        .orElse(1);
        for (int i = 0; i < HALVINGS && !queues.isEmpty(); i++) {
            double middle = (low + high) / 2;
            if (queues.stream().mapToDouble(queue -> share(queue, middle, kind)).sum() > total) {
                high = middle;
            } else {
                low = middle;
            }
        }
        return low;
    }

    private static double share(QueueInfo queue, double level, ToLongFunction<Resources> kind) {
        return Math.min(
                (double) kind.applyAsLong(queue.max()),
                Math.max((double) kind.applyAsLong(queue.min()), level * queue.weight()));
    }
}
