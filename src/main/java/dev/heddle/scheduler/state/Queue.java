package dev.heddle.scheduler.state;

import dev.heddle.api.ResourceSpec;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.config.UserLimit;
import dev.heddle.scheduler.resource.PendingResources;
import dev.heddle.scheduler.resource.ResourceKinds;
import dev.heddle.scheduler.resource.ResourceVector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One queue's settings, usage and run queue. Its usage includes that of all queues below it. */
public final class Queue implements Schedulable {
    public enum Origin {
        FILE,
        /** Made on demand; it goes when it is idle. */
        CREATED,
        /** No longer in the file; it takes no new applications, and goes when it is idle. */
        RETIRED
    }

    final String name;
    final @Nullable Queue parent;
    final String path;
    final int depth;
    /** Among its siblings. It changes only while the queue has no tickets. */
    long position;

    Origin origin;
    QueueSettings settings = QueueSettings.DEFAULT;
    /** For the queues that are created below it. */
    @Nullable
    QueueSettings template;
    /** With unset values inherited. A null that remains means what it means at the root. */
    Preemption preemption = Preemption.INHERITED;
    /** Only a leaf has one. */
    @Nullable
    UserLimit userLimit;
    /** A leaf's own, or else the cluster's: without one, masters could fill a queue that has a maximum. */
    double masterShare;

    LabelRules labels;
    TurnRules rules;

    /** On the nodes without exclusive labels; null unless its parent counts past use. */
    @Nullable
    PastUse pastUse;

    /** In a leaf, numbers the arrivals of users and their grants. */
    long nextTurn;

    final List<Queue> children = new ArrayList<>();
    /** Its children or, in a leaf, its users or applications. */
    final RunQueue runQueue = new RunQueue();
    /** Its entries in its parent's run queue; {@link SchedulingOrder} says when there are several. */
    final List<RunQueue.Ticket> tickets = new ArrayList<>();
    /** In a leaf, the users who have applications. */
    final Map<String, LeafUser> users = new LinkedHashMap<>();
    /** In a leaf, the users with capped shapes. The first is the one that needs the fewest other users to leave. */
    final NavigableSet<LeafUser> cappedUsers = new TreeSet<>(LeafUser.BY_SOONEST_UNCAP);

    final AppAdmission.Gate gate = new AppAdmission.Gate();
    final QueueAccount shared = new QueueAccount();

    /** Its accounts in the other pools. */
    final Map<NodePool, QueueAccount> exclusive = new LinkedHashMap<>();

    /** The containers that are wanted in those pools together. */
    long wantedExclusive;

    final PendingResources pending = new PendingResources();
    int apps;
    /** The wanted shapes that a limit of this queue refuses. They are not offered to its parent. */
    ShapeSet capped = ShapeSet.EMPTY;

    /** Null once anything in it may have changed, and then so are those of its ancestors. */
    @Nullable
    private QueueFigures figures;

    private boolean leaf;
    private long nextChildPosition;

    public Queue(String name, @Nullable Queue parent, Origin origin, boolean leaf, ClusterSettings cluster) {
        this.name = name;
        this.parent = parent;
        this.path = parent == null ? name : parent.path + "." + name;
        this.depth = parent == null ? 0 : parent.depth + 1;
        this.origin = origin;
        this.leaf = leaf;
        this.labels = LabelRules.of(cluster, Set.of());
        this.rules = new TurnRules(QueueSettings.DEFAULT, null);
        configure(parent == null ? QueueSettings.DEFAULT : parent.settingsOfCreated(leaf), cluster);
    }

    public String name() {
        return name;
    }

    public @Nullable Queue parent() {
        return parent;
    }

    public String path() {
        return path;
    }

    public int depth() {
        return depth;
    }

    public long position() {
        return position;
    }

    public Origin origin() {
        return origin;
    }

    public QueueSettings settings() {
        return settings;
    }

    public @Nullable QueueSettings template() {
        return template;
    }

    public Preemption preemption() {
        return preemption;
    }

    public @Nullable UserLimit userLimit() {
        return userLimit;
    }

    public double masterShare() {
        return masterShare;
    }

    public double masterShare(NodePool pool) {
        Double own = leaf ? partition(pool).maxMasterShare() : null;
        return own != null ? own : masterShare;
    }

    public double weight(NodePool pool) {
        Double own = partition(pool).weight();
        return own != null ? own : settings.weight();
    }

    public Share min(NodePool pool) {
        return pool.isPartition() ? partition(pool).min() : settings.min();
    }

    public Share max(NodePool pool) {
        return Objects.requireNonNullElse(partition(pool).max(), settings.max());
    }

    /** What it sets for the pool, which is nothing unless that is a partition. */
    public PartitionSettings partition(NodePool pool) {
        return pool.isShared()
                ? PartitionSettings.DEFAULT
                : settings.partitions().getOrDefault(pool.label(), PartitionSettings.DEFAULT);
    }

    public LabelRules labels() {
        return labels;
    }

    public TurnRules rules() {
        return rules;
    }

    public List<Queue> children() {
        return Collections.unmodifiableList(children);
    }

    public Map<String, LeafUser> users() {
        return Collections.unmodifiableMap(users);
    }

    public AppAdmission.Gate gate() {
        return gate;
    }

    public QueueAccount shared() {
        return shared;
    }

    /** In every pool. */
    public Stream<QueueAccount> accounts() {
        return Stream.concat(Stream.of(shared), exclusive.values().stream());
    }

    public PendingResources pending() {
        return pending;
    }

    public int apps() {
        return apps;
    }

    /** The parent must have been configured. */
    public void configure(QueueConfig config, ClusterSettings cluster) {
        origin = Origin.FILE;
        leaf = config.isLeaf();
        template = config.template();
        if (parent == null) {
            labels = LabelRules.of(cluster, config.partitions());
        }
        configure(config.settings(), cluster);
    }

    public void configure(QueueSettings own, ClusterSettings cluster) {
        forgetFigures();
        settings = own;
        gate.limit = Objects.requireNonNullElse(own.maxRunningApps(), Integer.MAX_VALUE);
        preemption = parent == null ? own.preemption() : own.preemption().under(parent.preemption);
        labels = (parent == null ? LabelRules.of(cluster, labels.partitions()) : parent.labels).below(own);
        rules = new TurnRules(own, parent == null ? null : parent.rules);
        users.values().forEach(LeafUser::reweigh);
        userLimit = leaf ? own.userLimit() : null;
        masterShare = Objects.requireNonNullElse(leaf ? own.maxMasterShare() : null, cluster.maxMasterShare());
    }

    /** Gives a queue that the file does not declare the settings that it had in another scheduler. */
    public void restore(QueueSettings own, @Nullable QueueSettings ownTemplate, ClusterSettings cluster) {
        template = ownTemplate;
        configure(own, cluster);
    }

    public void retire() {
        origin = Origin.RETIRED;
    }

    public void addChild(Queue child) {
        child.position = nextChildPosition++;
        children.add(child);
    }

    public void removeChild(Queue child) {
        children.remove(child);
        forgetFigures();
    }

    /** Takes all children out of this queue and its run queue, and returns them by name. */
    public Map<String, Queue> detachChildren() {
        Map<String, Queue> detached = new LinkedHashMap<>();
        for (Queue child : children) {
            child.tickets.forEach(runQueue::remove);
            child.tickets.clear();
            detached.put(child.name, child);
        }
        children.clear();
        return detached;
    }

    /** The shapes that are wanted here or below. */
    public ShapeSet wanted() {
        return runQueue.wanted();
    }

    /** Stops offering the wanted shapes that a limit of this queue refuses. */
    public void cap(IntPredicate refused) {
        capped = wanted().filter(refused);
    }

    /** Offers every shape again, for the queue and for each of its users. */
    public void uncapAll() {
        capped = ShapeSet.EMPTY;
        uncapUsers(0);
    }

    /** Offers again the shapes of the users whose limit might allow one now that the busy users weigh only this much. */
    public void uncapUsers(long busyWeight) {
        while (!cappedUsers.isEmpty() && cappedUsers.first().uncapAtWeight >= busyWeight) {
            cappedUsers.first().uncap();
        }
    }

    public boolean hasCappedUsers() {
        return !cappedUsers.isEmpty();
    }

    public LeafUser obtainUser(String user) {
        return users.computeIfAbsent(user, unused -> new LeafUser(this, user));
    }

    public void removeUser(LeafUser idle) {
        users.remove(idle.user);
        cappedUsers.remove(idle);
    }

    /**
     * For a queue that is created directly below it. A parent that is created on the way to a leaf takes the template's
     * limits, and passes on the keys that are meant for a leaf. With FIFO, its first child would starve the others.
     */
    public QueueSettings settingsOfCreated(boolean asLeaf) {
        if (template != null) {
            return asLeaf || template.policy() != Policy.FIFO
                    ? template
                    : template.with(queue -> queue.policy = settings.policy());
        }
        if (origin != Origin.CREATED || parent == null) {
            return QueueSettings.DEFAULT;
        }
        QueueSettings above = parent.settingsOfCreated(asLeaf);
        return QueueSettings.DEFAULT.with(queue -> {
            queue.policy = above.policy();
            queue.maxMasterShare = above.maxMasterShare();
            queue.userLimit = above.userLimit();
        });
    }

    public boolean isLeaf() {
        return leaf;
    }

    /** It and its ancestors, from the bottom up. */
    public Stream<Queue> lineage() {
        return parent == null ? Stream.of(this) : Stream.concat(Stream.of(this), parent.lineage());
    }

    /** Visits only the queues that have changed since the last call, their children and their applications. */
    public QueueFigures figures(ResourceKinds kinds) {
        if (figures == null) {
            figures = new QueueFigures(this, kinds);
        }
        return figures;
    }

    public void forgetFigures() {
        for (Queue queue = this; queue != null && queue.figures != null; queue = queue.parent) {
            queue.figures = null;
        }
    }

    public boolean isStopped() {
        return settings.stopped() || origin == Origin.RETIRED || (parent != null && parent.isStopped());
    }

    public QueueAccount account(NodePool pool) {
        return pool.isShared() ? shared : exclusive.computeIfAbsent(pool, unused -> new QueueAccount());
    }

    /** Closes its accounts in the pools that a new file no longer has, which hold nothing by then. */
    public void keepAccounts(Set<NodePool> pools) {
        exclusive.keySet().retainAll(pools);
    }

    /** The containers that admitted applications ask for, in all pools. */
    public long wantedContainers() {
        return shared.usage.wanted + wantedExclusive;
    }

    public ResourceVector usedInAllPools() {
        ResourceVector total = shared.usage.used.times(1);
        exclusive.values().forEach(account -> total.add(account.usage.used, 1));
        return total;
    }

    public int containers() {
        int containers = shared.usage.containers;
        for (QueueAccount account : exclusive.values()) {
            containers += account.usage.containers;
        }
        return containers;
    }

    /** As {@link #next}, once the queue's own limits have eased. */
    public @Nullable Demand nextEvenIfCapped(ShapeSet shapes) {
        return runQueue.next(shapes);
    }

    @Override
    public @Nullable Demand next(ShapeSet shapes) {
        return runQueue.next(capped.isEmpty() ? shapes : shapes.minus(capped));
    }

    /** The least of its own and its ancestors' limits on one container. */
    public ResourceSpec maxContainer() {
        Map<String, Long> largest = new HashMap<>();
        lineage()
                .flatMap(each -> Stream.ofNullable(each.settings().maxContainer()))
                .forEach(max -> max.amounts().forEach((name, amount) -> largest.merge(name, amount, Math::min)));
        return new ResourceSpec(largest);
    }
}
