package dev.heddle.scheduler.state;

import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.resource.ResourceVector;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A copy of the figures of a queue and of those below it, which any thread may read. A queue keeps its copy until
 * something in it changes, so a new copy of the tree shares all unchanged queues with the last. Nobody may write to the
 * arrays, which hold an amount of each resource.
 */
public final class QueueFigures {
    private final String path;
    private final boolean leaf;
    private final QueueSettings settings;
    private final double[] min;
    private final double[] max;
    private final List<double[]> wants;
    private final List<QueueFigures> children;
    private final QueueInfo withoutShare;

    private volatile @Nullable List<double[]> claim;

    QueueFigures(Queue queue, ResourceKinds kinds) {
        path = queue.path;
        leaf = queue.isLeaf();
        settings = queue.settings;
        min = new double[kinds.count()];
        max = new double[kinds.count()];
        add(min, queue.shared.min, 1);
        add(max, queue.shared.max, 1);
        wants = wants(queue, kinds.count());
        children = queue.children.stream().map(child -> child.figures(kinds)).toList();
        withoutShare = new QueueInfo(
                path,
                leaf,
                settings.policy().name().toLowerCase(Locale.ROOT),
                settings.weight(),
                kinds.resources(queue.shared.min),
                kinds.resources(queue.shared.max),
                kinds.resources(queue.usedInAllPools()),
                queue.pending.total(),
                Resources.NONE,
                queue.gate.running,
                queue.apps - queue.gate.running,
                queue.containers(),
                queue.isStopped());
    }

    public String path() {
        return path;
    }

    public boolean isLeaf() {
        return leaf;
    }

    public QueueSettings settings() {
        return settings;
    }

    public double[] min() {
        return min;
    }

    public double[] max() {
        return max;
    }

    /** In a leaf, what each admitted application holds and wants of the shared pool. */
    public List<double[]> wants() {
        return wants;
    }

    public List<QueueFigures> children() {
        return children;
    }

    public QueueInfo info(Resources fairShare) {
        return new QueueInfo(
                path,
                leaf,
                withoutShare.policy(),
                withoutShare.weight(),
                withoutShare.min(),
                withoutShare.max(),
                withoutShare.used(),
                withoutShare.pending(),
                fairShare,
                withoutShare.admittedApps(),
                withoutShare.heldApps(),
                withoutShare.containers(),
                withoutShare.stopped());
    }

    /** Its claim to a fair share, which is kept once it has been computed. Two threads may both compute it. */
    public List<double[]> claim(Function<QueueFigures, List<double[]>> compute) {
        List<double[]> known = claim;
        if (known == null) {
            known = compute.apply(this);
            claim = known;
        }
        return known;
    }

    private static List<double[]> wants(Queue leaf, int kinds) {
        List<SchedulerApp> apps = new ArrayList<>();
        leaf.users.values().forEach(leafUser -> apps.addAll(leafUser.apps));
        apps.removeIf(app -> !app.admitted);
        if (leaf.settings.policy() == Policy.FIFO) {
            apps.sort(AppAdmission.ORDER);
        }
        return apps.stream().map(app -> wantedBy(app, kinds)).toList();
    }

    private static double[] wantedBy(SchedulerApp app, int kinds) {
        double[] wanted = new double[kinds];
        for (Demand demand : app.demands.values()) {
            if (demand.shape.key.pool() == NodePool.SHARED && demand.shape.size.fitsIn(app.queue.shared.max)) {
                add(wanted, demand.shape.size, (double) demand.running + demand.outstanding);
            }
        }
        return wanted;
    }

    private static void add(double[] sum, ResourceVector amounts, double times) {
        for (int i = 0; i < sum.length; i++) {
            sum[i] += (double) amounts.get(i) * times;
        }
    }
}
