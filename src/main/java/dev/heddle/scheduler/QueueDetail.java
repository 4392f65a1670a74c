package dev.heddle.scheduler;

import dev.heddle.api.QueueInfo;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.resource.PendingResources;
import dev.heddle.scheduler.resource.ResourceVector;
import dev.heddle.scheduler.state.LeafUser;
import dev.heddle.scheduler.state.NodePool;
import dev.heddle.scheduler.state.PoolUsage;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerApp;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A queue with its settings and its users, which take a pass over its applications to gather.
 *
 * @param created whether it was made on demand
 * @param maxContainer the least of its own and its ancestors' limits on one container
 * @param allowedLabels with what it inherits
 * @param users of a leaf, those who have applications in it
 */
public record QueueDetail(
        QueueInfo info,
        QueueSettings settings,
        boolean created,
        boolean createsQueues,
        boolean preemptible,
        double masterShare,
        ResourceSpec maxContainer,
        List<String> allowedLabels,
        Resources usedByMasters,
        long pendingContainers,
        List<User> users) {

    /** @param activeApps those of its {@code apps} that hold a container */
    public record User(
            String name,
            int apps,
            int activeApps,
            Resources used,
            Resources usedByMasters,
            Resources pending,
            Resources limit) {}

    static QueueDetail of(QueueInfo info, SchedulerCore core) {
        Queue queue = core.queues.nearest(info.path());
        Map<String, Long> largest = new HashMap<>();
        queue.lineage()
                .flatMap(each -> Stream.ofNullable(each.settings().maxContainer()))
                .forEach(max -> max.amounts().forEach((name, amount) -> largest.merge(name, amount, Math::min)));
        return new QueueDetail(
                info,
                queue.settings(),
                queue.origin() == Queue.Origin.CREATED,
                queue.template() != null,
                !Objects.equals(queue.preemption().preemptible(), false),
                queue.masterShare(),
                new ResourceSpec(largest),
                queue.labels().allowed(),
                sum(
                        core,
                        queue.shared().usage().usedByMasters(),
                        queue.exclusive().usage().usedByMasters()),
                queue.shared().usage().wanted() + queue.exclusive().usage().wanted(),
                queue.users().values().stream()
                        .map(leafUser -> user(leafUser, core))
                        .toList());
    }

    private static User user(LeafUser leafUser, SchedulerCore core) {
        PendingResources pending = new PendingResources();
        int active = 0;
        for (SchedulerApp app : leafUser.apps()) {
            pending.add(app.pending().total(), 1);
            active += core.kinds.resources(app.used()).isZero() ? 0 : 1;
        }
        Queue leaf = leafUser.queue();
        ResourceVector limit = leaf.userLimit() == null
                ? leaf.shared().max()
                : core.limits.userLimit(
                        leaf.userLimit(),
                        leaf.shared(),
                        Math.max(1, leaf.shared().busyUsers()));
        PoolUsage shared = leafUser.usage(NodePool.SHARED);
        PoolUsage exclusive = leafUser.usage(NodePool.EXCLUSIVE);
        return new User(
                leafUser.user(),
                leafUser.apps().size(),
                active,
                sum(core, shared.used(), exclusive.used()),
                sum(core, shared.usedByMasters(), exclusive.usedByMasters()),
                pending.total(),
                core.kinds.resources(limit));
    }

    private static Resources sum(SchedulerCore core, ResourceVector shared, ResourceVector exclusive) {
        return core.kinds.resources(shared).plus(core.kinds.resources(exclusive));
    }
}
