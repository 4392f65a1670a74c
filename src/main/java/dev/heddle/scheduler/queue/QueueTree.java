package dev.heddle.scheduler.queue;

import dev.heddle.api.ProblemException;
import dev.heddle.api.QueueInfo;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.NodeSelector;
import dev.heddle.scheduler.state.NodeTracker;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.QueueFigures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The queues, by path: those of the file, those created on demand, and those that are left to drain. */
public final class QueueTree {
    /** Holds recovered applications whose leaf became a parent while the server was down. */
    private static final String RECOVERED = "_recovered";

    final Queue root;

    private final ResourceKinds kinds;
    private final QueueSizing sizing;
    private final Map<String, Queue> byPath = new LinkedHashMap<>();
    private final Map<String, Set<Queue>> leavesByName = new HashMap<>();
    private SchedulerConfig config;

    private List<NodePool> pools = List.of();
    private boolean stale;

    /** As of the last time that the queues were sized. */
    private Map<List<NodeSelector>, ResourceVector> capacityByLabels = Map.of();

    private @Nullable FairShares fairShares;
    /** What {@link #fairShares} was computed from. */
    private @Nullable QueueFigures sharedOut;

    public QueueTree(SchedulerConfig config, ResourceKinds kinds) {
        this.kinds = kinds;
        this.config = config;
        this.root = new Queue(QueueConfig.ROOT, null, Queue.Origin.FILE, false, config.cluster());
        this.sizing = new QueueSizing(kinds, root);
        apply(config);
    }

    public Queue root() {
        return root;
    }

    /** The ordinary nodes come first. */
    public List<NodePool> pools() {
        return pools;
    }

    /** Each parent comes before its children. */
    public Collection<Queue> all() {
        return byPath.values();
    }

    public @Nullable Queue find(String path) {
        return byPath.get(path);
    }

    public Set<Queue> leavesNamed(String name) {
        return leavesByName.getOrDefault(name, Set.of());
    }

    /** The queue at a full path, or else its nearest ancestor that exists. */
    public Queue nearest(String path) {
        for (int end = path.length(); end > 0; end = path.lastIndexOf('.', end - 1)) {
            Queue queue = byPath.get(path.substring(0, end));
            if (queue != null) {
                return queue;
            }
        }
        return root;
    }

    /** The leaf that {@link #obtain} would give. What does not exist yet is made, but is not part of the tree. */
    public Queue preview(String path) {
        Queue queue = nearest(path);
        if (queue.isLeaf()) {
            return queue;
        }
        if (queue.path().equals(path)) {
            Queue recovered = preview(path + "." + RECOVERED);
            if (find(recovered.path()) == null) {
                recovered.retire();
            }
            return recovered;
        }
        Queue.Origin origin = isCreatedOnDemand(path, queue) ? Queue.Origin.CREATED : Queue.Origin.RETIRED;
        String[] names = path.substring(queue.path().length() + 1).split("\\.", -1);
        for (int i = 0; i < names.length; i++) {
            queue = new Queue(names[i], queue, origin, i == names.length - 1, config.cluster());
        }
        return queue;
    }

    /** A leaf for any full path, since an application that was accepted must have one whatever the file says now. */
    public Queue obtain(String path) {
        Queue leaf = preview(path);
        attach(leaf);
        return leaf;
    }

    /** Drops the queue and its ancestors, as far as they are idle and not in the file. */
    public void prune(Queue leaf) {
        for (Queue queue = leaf;
                queue.parent() != null && queue.apps() == 0 && queue.origin() != Queue.Origin.FILE;
                queue = queue.parent()) {
            queue.parent().removeChild(queue);
            byPath.remove(queue.path());
            leavesByName.computeIfPresent(queue.name(), (name, leaves) -> {
                leaves.remove(leaf);
                return leaves.isEmpty() ? null : leaves;
            });
            stale |= queue.settings().hasGuarantee();
        }
    }

    /** The guarantees and maxima are to be worked out again before they are next read. */
    public void invalidate() {
        stale = true;
    }

    /** Returns whether there was anything to do. */
    boolean resizeIfStale(NodeTracker nodes) {
        if (!stale) {
            return false;
        }
        Set<NodePool> current = Set.copyOf(pools);
        all().forEach(queue -> queue.keepAccounts(current));
        sizing.sizeAll(nodes);
        capacityByLabels = nodes.capacityByLabels();
        forgetFigures();
        stale = false;
        return true;
    }

    /** The warnings about a new file. Throws if a queue with applications would turn from leaf to parent, or back. */
    public List<String> check(SchedulerConfig next) {
        List<String> warnings = new ArrayList<>();
        check(root, next.root(), warnings);
        return warnings;
    }

    /** The file must have passed {@link #check}, and no application may be in a run queue. */
    public void apply(SchedulerConfig next) {
        config = next;
        byPath.clear();
        leavesByName.clear();
        root.configure(next.root(), next.cluster());
        pools = root.labels().pools();
        rebuild(root, next.root().children());
        stale = true;
    }

    public void forgetFigures() {
        all().forEach(Queue::forgetFigures);
    }

    public QueueFigures figures() {
        return root.figures(kinds);
    }

    public FairShares fairShares() {
        QueueFigures now = figures();
        if (fairShares == null || !now.equals(sharedOut)) {
            fairShares = new FairShares(now, capacityByLabels);
            sharedOut = now;
        }
        return fairShares;
    }

    /** Every queue as it is now, depth first. Any thread may get the list, which computes the fair shares. */
    public Supplier<List<QueueInfo>> describe() {
        QueueFigures now = figures();
        ResourceKinds names = kinds.copy();
        Map<List<NodeSelector>, ResourceVector> capacities = capacityByLabels;
        return () -> {
            List<QueueInfo> infos = new ArrayList<>();
            describe(now, new FairShares(now, capacities), names, infos);
            return infos;
        };
    }

    private static void describe(QueueFigures queue, FairShares shares, ResourceKinds names, List<QueueInfo> infos) {
        infos.add(queue.info(pool -> names.resources(shares.of(queue.path(), pool))));
        queue.children().forEach(child -> describe(child, shares, names, infos));
    }

    private void check(Queue queue, @Nullable QueueConfig next, List<String> warnings) {
        String apps = queue.apps() == 1 ? "1 application" : queue.apps() + " applications";
        if (next != null && next.isLeaf() != queue.isLeaf()) {
            throw ProblemException.conflict(queue.path() + " has " + apps + ", so it cannot become a "
                    + (next.isLeaf() ? "leaf" : "parent") + "; stop it and let it drain, or move them first");
        }
        if (next == null && queue.isLeaf() && queue.origin() != Queue.Origin.CREATED) {
            warnings.add(queue.path() + " is not in the file; it stays until its " + apps
                    + (queue.apps() == 1 ? " ends" : " end"));
        }
        Map<String, QueueConfig> inFile = new HashMap<>();
        if (next != null) {
            next.children().forEach(child -> inFile.put(child.name(), child));
        }
        queue.children().stream()
                .filter(child -> child.apps() > 0)
                .forEach(child -> check(child, inFile.get(child.name()), warnings));
    }

    private void rebuild(Queue queue, List<QueueConfig> inFile) {
        index(queue);
        Map<String, Queue> before = queue.detachChildren();
        for (QueueConfig own : inFile) {
            Queue child = before.remove(own.name());
            if (child == null) {
                child = new Queue(own.name(), queue, Queue.Origin.FILE, own.isLeaf(), config.cluster());
            }
            child.configure(own, config.cluster());
            queue.addChild(child);
            rebuild(child, own.children());
        }
        before.values().stream().filter(child -> child.apps() > 0).forEach(child -> keep(child, queue));
    }

    private void keep(Queue child, Queue parent) {
        boolean created = child.origin() == Queue.Origin.CREATED;
        if (!created) {
            child.retire();
        }
        child.configure(created ? parent.settingsOfCreated(child.isLeaf()) : child.settings(), config.cluster());
        parent.addChild(child);
        rebuild(child, List.of());
    }

    /** Makes a queue that the file does not declare part of the tree. */
    public void attach(Queue queue) {
        if (queue.parent() != null && !byPath.containsKey(queue.path())) {
            attach(queue.parent());
            queue.parent().addChild(queue);
            queue.parent().forgetFigures();
            index(queue);
            for (NodePool pool : pools) {
                sizing.setMaximum(queue, queue.parent(), pool);
            }
            stale |= queue.settings().hasGuarantee();
        }
    }

    private void index(Queue queue) {

        byPath.put(queue.path(), queue);
        if (queue.isLeaf()) {
            leavesByName
                    .computeIfAbsent(queue.name(), name -> new LinkedHashSet<>())
                    .add(queue);
        }
    }

    private boolean isCreatedOnDemand(String path, Queue ancestor) {
        return ancestor.template() != null
                || config.placement().stream().anyMatch(rule -> RuleQueuePaths.mayCreate(rule, path));
    }
}
