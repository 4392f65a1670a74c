package dev.heddle.queuefile.hadoop;

import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.site.HadoopSetting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Applies the properties of {@code yarn-site.xml} that bear on queues, where they are copied into a queue file. */
record SiteSwitches(HadoopProperties properties, TranslationWarnings warnings) {
    private static final String FAIR = "yarn.scheduler.fair.";

    SchedulerConfig forCapacity(SchedulerConfig config) {
        QueueConfig root = flag(HadoopFiles.QUEUE_ACLS, true)
                ? config.root()
                : config.root().withEveryQueue(queue -> {
                    queue.submit = null;
                    queue.admin = null;
                });
        SchedulerConfig sized = new SchedulerConfig(withMaximum(root), config.placement(), config.cluster());
        boolean labelled = flag("yarn.node-labels.enabled", false);
        HadoopSetting exclusive = properties.get("heddle.exclusive-node-labels");
        if (exclusive != null) {
            return withExclusive(sized, exclusive.items());
        }
        return labelled ? sized.withCluster(cluster -> cluster.exclusiveLabels = List.of(Partitions.LABEL)) : sized;
    }

    /** The nodes of any other label count as unlabelled ones, so the queues have no shares of their own there. */
    private static SchedulerConfig withExclusive(SchedulerConfig config, List<String> names) {
        List<String> labels =
                names.stream().map(name -> Partitions.LABEL + "=" + name).toList();
        QueueConfig root = config.root().withEveryQueue(queue -> {
            queue.partitions = new HashMap<>(queue.partitions);
            queue.partitions.keySet().retainAll(labels);
        });
        return new SchedulerConfig(root, config.placement(), config.cluster())
                .withCluster(cluster -> cluster.exclusiveLabels = labels);
    }

    SchedulerConfig forFair(SchedulerConfig config) {
        QueueConfig root = flag(HadoopFiles.QUEUE_ACLS, true)
                ? config.root()
                : config.root().withEveryQueue(SiteSwitches::letEveryoneOnlySubmit);
        return new SchedulerConfig(withMaximum(root), config.placement(), config.cluster())
                .withCluster(cluster -> properties
                        .find(FAIR + "waitTimeBeforeKill")
                        .ifPresent(millis -> cluster.preemptionGrace = Duration.ofMillis(warnings.limit(millis))));
    }

    /** Root's administrators are everyone by default, who could then end each other's applications despite Kerberos. */
    private static void letEveryoneOnlySubmit(QueueSettings.Builder queue) {
        if (QueueAccess.EVERYONE.equals(queue.admin)) {
            queue.submit = QueueAccess.EVERYONE;
            queue.admin = null;
        }
    }

    /** Empty if the file does not say. */
    Optional<Boolean> fairPreemption() {
        return properties.find(FAIR + "preemption").map(setting -> warnings.flag(setting, false));
    }

    /** The Fair Scheduler's rules for a file without {@code <queuePlacementPolicy>}. */
    List<PlacementRule> fairPlacement() {
        boolean create = flag(FAIR + "allow-undeclared-pools", true);
        boolean byUser = flag(FAIR + "user-as-default-queue", true);
        List<PlacementRule> rules = new ArrayList<>();
        rules.add(new PlacementRule(PlacementRule.Kind.SPECIFIED, null, null, null, create));
        if (byUser) {
            rules.add(new PlacementRule(PlacementRule.Kind.USER, null, null, null, create));
        }
        if (!byUser || !create) {
            rules.add(new PlacementRule(PlacementRule.Kind.QUEUE, null, "root.default", null, true));
        }
        return rules;
    }

    private QueueConfig withMaximum(QueueConfig root) {
        ResourceSpec own = root.settings().maxContainer();
        Map<String, Long> amounts = new LinkedHashMap<>(own == null ? Map.of() : own.amounts());
        for (String name : List.of(Resources.MEMORY_MB, Resources.VCORES)) {
            properties
                    .find("yarn.scheduler.maximum-allocation-" + (name.equals(Resources.VCORES) ? "vcores" : "mb"))
                    .ifPresent(
                            most -> amounts.merge(name, YarnResources.amount(name, warnings.limit(most)), Math::min));
        }
        return amounts.isEmpty() ? root : root.with(top -> top.maxContainer = new ResourceSpec(amounts));
    }

    private boolean flag(String name, boolean otherwise) {
        return warnings.flag(properties.get(name), otherwise);
    }
}
