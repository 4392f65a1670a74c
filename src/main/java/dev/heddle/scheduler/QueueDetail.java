package dev.heddle.scheduler;

import dev.heddle.api.QueueInfo;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.Lifetimes;
import dev.heddle.scheduler.config.Priorities;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.resource.PendingResources;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.PoolUsage;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerApp;
import dev.heddle.scheduler.state.TurnRules;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A queue with its settings and its users, which take a pass over its applications to gather.
 *
 * @param created whether it was made on demand
 * @param maxContainer the least of its own and its ancestors' limits on one container
 * @param allowedLabels with what it inherits, as are {@code priorities} and {@code lifetimes}
 * @param users of a leaf, those who have applications in it
 */
public record QueueDetail(
        QueueInfo info,
        QueueSettings settings,
        boolean created,
        boolean createsQueues,
        boolean preemptible,
        boolean preemptsBetweenUsers,
        double masterShare,
        ResourceSpec maxContainer,
        List<String> allowedLabels,
        Priorities priorities,
        Lifetimes lifetimes,
        Resources usedByMasters,
        long pendingContainers,
        List<User> users) {

    /** @param activeApps those of its {@code apps} that hold a container */
    public record User(
            String name,
            int apps,
            int activeApps,
            int containers,
            Resources used,
            Resources usedByMasters,
            Resources pending,
            long pendingContainers,
            Resources limit,
            double weight) {}

    /** Reads the queue now. The info comes later, since its fair share depends on all queues. */
    static Function<QueueInfo, QueueDetail> of(Queue queue, SchedulerCore core) {
        ResourceSpec largest = queue.maxContainer();
        QueueSettings settings = queue.settings();
        boolean created = queue.origin() == Queue.Origin.CREATED;
        boolean createsQueues = queue.template() != null;
        boolean preemptible = !Objects.equals(queue.preemption().preemptible(), false);
        boolean preemptsBetweenUsers = queue.preemption().isBetweenUsers();
        double masterShare = queue.masterShare();
        List<String> allowedLabels = queue.labels().allowed();
        Resources usedByMasters =
                sum(core, queue.accounts().map(account -> account.usage().usedByMasters()));
        long pendingContainers = queue.wantedContainers();
        TurnRules rules = queue.rules();
        List<User> users = queue.users().values().stream()
                .map(leafUser -> user(leafUser, core))
                .toList();
        return info -> new QueueDetail(
                info,
                settings,
                created,
                createsQueues,
                preemptible,
                preemptsBetweenUsers,
                masterShare,
                largest,
                allowedLabels,
                rules.priorities(),
                rules.lifetimes(),
                usedByMasters,
                pendingContainers,
                users);
    }

    private static User user(LeafUser leafUser, SchedulerCore core) {
        PendingResources pending = new PendingResources();
        int active = 0;
        int containers = 0;
        long pendingContainers = 0;
        for (SchedulerApp app : leafUser.apps()) {
            pending.add(app.pending().total(), 1);
            pendingContainers += app.pendingContainers();
            containers += app.allocations().size();
            active += core.kinds.resources(app.used()).isZero() ? 0 : 1;
        }
        Queue leaf = leafUser.queue();
        ResourceVector limit =
                leaf.userLimit() == null ? leaf.shared().max() : core.limits.userLimit(leafUser, NodePool.SHARED);
        return new User(
                leafUser.user(),
                leafUser.apps().size(),
                active,
                containers,
                sum(core, leafUser.usages().map(PoolUsage::used)),
                sum(core, leafUser.usages().map(PoolUsage::usedByMasters)),
                pending.total(),
                pendingContainers,
                core.kinds.resources(limit),
                leafUser.weight());
    }

    private static Resources sum(SchedulerCore core, Stream<ResourceVector> byPool) {
        return byPool.map(core.kinds::resources).reduce(Resources.NONE, Resources::plus);
    }
}
