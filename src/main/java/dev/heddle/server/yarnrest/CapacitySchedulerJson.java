package dev.heddle.server.yarnrest;

import static dev.heddle.server.yarnrest.JsonTrees.object;
import static dev.heddle.server.yarnrest.JsonTrees.percent;
import static dev.heddle.server.yarnrest.JsonTrees.resource;

import dev.heddle.api.QueueInfo;
import dev.heddle.api.Resources;
import dev.heddle.manager.node.PartitionService;
import dev.heddle.scheduler.QueueDetail;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.UserLimit;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/** Builds the JSON of {@code /scheduler} in the format of YARN's Capacity Scheduler. */
final class CapacitySchedulerJson {
    private static final String PARTITION = PartitionService.LABEL + "=";

    private final QueueSnapshot tree;
    private final Map<String, Resources> capacities;
    private final boolean showsAccess;
    private final long nowMs;

    /** @param showsAccess whether the caller may read the queue file, which holds the access lists */
    CapacitySchedulerJson(QueueSnapshot tree, boolean showsAccess, long nowMs) {
        this.tree = tree;
        this.capacities = tree.capacities();
        this.showsAccess = showsAccess;
        this.nowMs = nowMs;
    }

    ObjectNode schedulerInfo() {
        QueueDetail root = tree.root();
        ObjectNode json = object().put("type", "capacityScheduler");
        addCommon(json, root, root);
        return json.set("queueCapacityVectorInfo", vector(root, root)).set("health", health());
    }

    private ObjectNode queue(QueueDetail queue, QueueDetail parent) {
        QueueInfo info = queue.info();
        ObjectNode json = info.leaf() ? object().put("type", "capacitySchedulerLeafQueueInfo") : object();
        addCommon(json, queue, parent);
        json.put("numApplications", info.admittedApps() + info.heldApps())
                .put("state", info.stopped() ? "STOPPED" : "RUNNING")
                .set("resourcesUsed", resource(tree.used(queue)))
                .put("hideReservationQueues", false)
                .set("nodeLabels", JsonTrees.texts(partitions(queue)))
                .put("allocatedContainers", info.containers())
                .put("reservedContainers", 0)
                .put("pendingContainers", queue.pendingContainers())
                .set(
                        "resources",
                        JsonTrees.usage(
                                tree.used(queue),
                                tree.pending(queue),
                                tree.usedByMasters(queue),
                                masterLimit(queue),
                                masterLimit(queue)))
                .set("minEffectiveCapacity", resource(capacity(queue)))
                .set("maxEffectiveCapacity", resource(info.max()))
                .put("autoCreateChildQueueEnabled", false)
                .set("leafQueueTemplate", object());
        return info.leaf() ? addLeaf(json, queue) : json;
    }

    private void addCommon(ObjectNode json, QueueDetail queue, QueueDetail parent) {
        QueueInfo info = queue.info();
        json.setAll(percentages(queue, parent))
                .put("queueName", info.path().substring(info.path().lastIndexOf('.') + 1))
                .put("queuePath", info.path())
                .put(
                        "maxParallelApps",
                        Objects.requireNonNullElse(queue.settings().maxRunningApps(), Integer.MAX_VALUE))
                .put("isAbsoluteResource", false)
                .set("capacities", JsonTrees.list("queueCapacitiesByPartition", Stream.of(partition(queue, parent))))
                .set("maximumAllocation", resource(tree.largestContainer(queue)))
                .set("queueAcls", showsAccess ? access(queue) : object())
                .put("queuePriority", 0)
                .put(
                        "orderingPolicyInfo",
                        !info.leaf() ? "utilization" : info.policy().equals("fifo") ? "fifo" : "fair")
                .put("mode", "percentage")
                .put("queueType", info.leaf() ? "leaf" : "parent")
                .put("creationMethod", queue.created() ? "dynamicFlexible" : "static")
                .put("autoCreationEligibility", queue.createsQueues() ? "flexible" : "off")
                .set("autoQueueTemplateProperties", object())
                .set("autoQueueParentTemplateProperties", object())
                .set("autoQueueLeafTemplateProperties", object());
        // Clients that walk the tree take this key to mean that there are children.
        if (!tree.children(queue).isEmpty()) {
            json.set(
                    "queues",
                    JsonTrees.list("queue", tree.children(queue).stream().map(child -> queue(child, queue))));
        }
    }

    private ObjectNode addLeaf(ObjectNode json, QueueDetail queue) {
        UserLimit limit = Objects.requireNonNullElse(queue.settings().userLimit(), new UserLimit(100, null));
        int maxApps = Objects.requireNonNullElse(queue.settings().maxApps(), Integer.MAX_VALUE);
        return json.put("numActiveApplications", tree.activeApps(queue))
                .put("numPendingApplications", tree.pendingApps(queue))
                .put("numContainers", queue.info().containers())
                .put("maxApplications", maxApps)
                .put("maxApplicationsPerUser", maxApps)
                .put("userLimit", limit.minPercent())
                .set("users", JsonTrees.list("user", queue.users().stream().map(user -> user(user, queue))))
                .put("userLimitFactor", Objects.requireNonNullElse(limit.factor(), -1.0))
                .put("configuredMaxAMResourceLimit", queue.masterShare())
                .set("AMResourceLimit", resource(masterLimit(queue)))
                .set("usedAMResource", resource(tree.usedByMasters(queue)))
                .set("userAMResourceLimit", resource(masterLimit(queue)))
                .put("preemptionDisabled", !queue.preemptible())
                .put("intraQueuePreemptionDisabled", !queue.preemptible() || !queue.preemptsBetweenUsers())
                .put(
                        "defaultPriority",
                        Objects.requireNonNullElse(queue.priorities().byDefault(), 0))
                .put("isAutoCreatedLeafQueue", queue.created())
                .put("maxApplicationLifetime", seconds(queue.lifetimes().limit(null)))
                .put("defaultApplicationLifetime", seconds(queue.lifetimes().ofNew(null)));
    }

    private static long seconds(@Nullable Duration lifetime) {
        return lifetime == null ? -1 : Math.max(1, lifetime.toSeconds());
    }

    private ObjectNode percentages(QueueDetail queue, QueueDetail parent) {
        QueueInfo info = queue.info();
        boolean root = info.path().equals(parent.info().path());
        return object().put("capacity", root ? 100 : percent(capacity(queue), capacity(parent)))
                .put("usedCapacity", percent(info.used(), capacity(queue)))
                .put(
                        "maxCapacity",
                        root ? 100 : percent(info.max(), parent.info().max()))
                .put("absoluteCapacity", percent(capacity(queue), tree.cluster()))
                .put("absoluteMaxCapacity", percent(info.max(), tree.cluster()))
                .put("absoluteUsedCapacity", percent(info.used(), tree.cluster()))
                .put("weight", -1.0)
                .put("normalizedWeight", 0.0);
    }

    private ObjectNode partition(QueueDetail queue, QueueDetail parent) {
        return percentages(queue, parent)
                .put("partitionName", "")
                .set("queueCapacityVectorInfo", vector(queue, parent))
                .put("maxAMLimitPercentage", 100 * queue.masterShare())
                .set("configuredMinResource", resource(Resources.NONE))
                .set("configuredMaxResource", resource(Resources.NONE))
                .set("effectiveMinResource", resource(capacity(queue)))
                .set("effectiveMaxResource", resource(queue.info().max()));
    }

    private ObjectNode vector(QueueDetail queue, QueueDetail parent) {
        String memory = percent(capacity(queue), capacity(parent)) + "%";
        String cores = percent(capacity(queue).vcores(), capacity(parent).vcores()) + "%";
        return JsonTrees.list(
                        "capacityVectorEntries",
                        Stream.of(
                                object().put("resourceName", "memory-mb").put("resourceValue", memory),
                                object().put("resourceName", "vcores").put("resourceValue", cores)))
                .put("configuredCapacityVector", "[memory-mb=" + memory + ",vcores=" + cores + "]");
    }

    private ObjectNode user(QueueDetail.User user, QueueDetail queue) {
        Resources used = tree.counted(user.used(), user.containers());
        Resources masters = tree.counted(user.usedByMasters(), user.activeApps());
        return object().put("username", user.name())
                .set("resourcesUsed", resource(used))
                .put("numPendingApplications", user.apps() - user.activeApps())
                .put("numActiveApplications", user.activeApps())
                .set("AMResourceUsed", resource(masters))
                .set("userResourceLimit", resource(user.limit()))
                .set(
                        "resources",
                        JsonTrees.usage(
                                used,
                                tree.counted(user.pending(), user.pendingContainers()),
                                masters,
                                masterLimit(queue),
                                JsonTrees.part(user.limit(), queue.masterShare())))
                .put("userWeight", user.weight())
                .put("isActive", !user.pending().isZero());
    }

    private ObjectNode access(QueueDetail queue) {
        String unset = queue.equals(tree.root()) ? "*" : " ";
        return JsonTrees.list(
                "queueAcl",
                Stream.of(
                        acl("ADMINISTER_QUEUE", queue.settings().admin(), " "),
                        acl("APPLICATION_MAX_PRIORITY", null, "*"),
                        acl("SUBMIT_APP", queue.settings().submit(), unset)));
    }

    /** Hadoop's form: users, a space, then groups. */
    private static ObjectNode acl(String type, @Nullable AccessList list, String unset) {
        String text = unset;
        if (list != null) {
            String users = list.entries().stream()
                    .filter(entry -> !entry.startsWith("@"))
                    .collect(Collectors.joining(","));
            String groups = list.entries().stream()
                    .filter(entry -> entry.startsWith("@"))
                    .map(entry -> entry.substring(1))
                    .collect(Collectors.joining(","));
            text = list.entries().contains("*") ? "*" : users + " " + groups;
        }
        return object().put("accessType", type).put("accessControlList", text);
    }

    /** Heddle keeps no record of its last round, so this reads as that of a scheduler that has done nothing yet. */
    private ObjectNode health() {
        Stream<ObjectNode> last = Stream.of("last-allocation", "last-release", "last-preemption", "last-reservation")
                .map(name -> object().put("operation", name)
                        .put("nodeId", "N/A")
                        .put("containerId", "N/A")
                        .put("queue", "N/A"));
        Stream<ObjectNode> counts = Stream.of("releases", "allocations", "reservations")
                .map(name ->
                        object().put("operation", name).put("count", 0).set("resources", resource(Resources.NONE)));
        return object().put("lastrun", nowMs)
                .setAll(JsonTrees.list("operationsInfo", last))
                .setAll(JsonTrees.list("lastRunDetails", counts));
    }

    private static List<String> partitions(QueueDetail queue) {
        return queue.allowedLabels().stream()
                .map(label -> label.equals(PartitionService.LABEL) ? "*" : label)
                .filter(label -> label.equals("*") || label.startsWith(PARTITION))
                .map(label -> label.replace(PARTITION, ""))
                .toList();
    }

    private Resources capacity(QueueDetail queue) {
        return capacities.getOrDefault(queue.info().path(), Resources.NONE);
    }

    private static Resources masterLimit(QueueDetail queue) {
        return JsonTrees.part(queue.info().max(), queue.masterShare());
    }
}
