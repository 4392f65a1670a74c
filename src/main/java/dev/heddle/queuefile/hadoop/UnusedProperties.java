package dev.heddle.queuefile.hadoop;

import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.site.HadoopSetting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Explains each property of {@code capacity-scheduler.xml} that nothing has read. */
final class UnusedProperties {
    private static final Set<String> LEAF_KEYS = Set.of(
            "user-limit-factor",
            "minimum-user-limit-percent",
            "maximum-applications",
            "maximum-am-resource-percent",
            "default-application-priority",
            "acl_application_max_priority");

    /** Keys that are read, as candidates for what a misspelt one meant. */
    private static final List<String> READ = List.of(
            "queues",
            "capacity",
            "maximum-capacity",
            "state",
            "acl_submit_applications",
            "acl_administer_queue",
            "user-limit-factor",
            "minimum-user-limit-percent",
            "maximum-applications",
            "maximum-am-resource-percent",
            "max-parallel-apps",
            "maximum-allocation",
            "maximum-allocation-mb",
            "maximum-allocation-vcores",
            "default-application-lifetime",
            "maximum-application-lifetime",
            "default-application-priority",
            "acl_application_max_priority",
            "ordering-policy",
            "disable_preemption",
            "accessible-node-labels",
            "default-node-label-expression",
            "auto-create-child-queue.enabled",
            "auto-queue-creation-v2.enabled",
            "resource-calculator",
            "node-locality-delay",
            "queue-mappings",
            "queue-mappings-override.enable",
            "legacy-queue-mode.enabled");

    /** YARN's defaults for settings that do not exist here. */
    private static final Map<String, String> DEFAULTS = Map.ofEntries(
            Map.entry("acl_application_max_priority", "*"),
            Map.entry("acl_administer_reservations", "*"),
            Map.entry("acl_list_reservations", "*"),
            Map.entry("acl_submit_reservations", "*"),
            Map.entry("application.fail-fast", "false"),
            Map.entry("default-application-priority", "0"),
            Map.entry("ordering-policy.fair.enable-size-based-weight", "false"),
            Map.entry("per-node-heartbeat.maximum-offswitch-assignments", "1"),
            Map.entry("per-node-heartbeat.multiple-assignments-enabled", "true"),
            Map.entry("priority", "0"),
            Map.entry("rack-locality-additional-delay", "-1"),
            Map.entry("reservable", "false"),
            Map.entry("workflow-priority-mappings-override.enable", "false"));

    /** Settings that do not exist here, but keep YARN from starting unless they are whole numbers. */
    private static final Pattern WHOLE_NUMBERS =
            Pattern.compile("(default-application-)?priority|rack-locality-additional-delay");

    /** What the root has whatever the file says. */
    private static final Pattern ROOT_SHARE =
            Pattern.compile("accessible-node-labels|(accessible-node-labels\\.[^.]+\\.)?(maximum-)?capacity");

    /** The start of a key that belongs to a queue, as opposed to the name of a queue below it. */
    private static final Pattern KEY_GROUP = Pattern.compile("(accessible-node-labels|auto-create-child-queue"
            + "|auto-queue-creation-v2|leaf-queue-template|ordering-policy|user-settings|intra-queue-preemption"
            + "|multi-node-sorting|\\*)\\..*");

    private UnusedProperties() {}

    /** A setting for a queue that is not declared, which often explains why capacities do not add up. */
    static Optional<String> firstStray(HadoopProperties properties, Map<String, CapacityQueue> queues) {
        for (HadoopSetting setting : properties.unused()) {
            CapacityQueue queue = owner(setting, queues);
            if (queue != null && isStray(key(setting, queue))) {
                return Optional.of(setting.sentence("has no effect: " + unlisted(queue, key(setting, queue))));
            }
        }
        return Optional.empty();
    }

    static void report(HadoopProperties properties, Map<String, CapacityQueue> queues, TranslationWarnings warnings) {
        for (HadoopSetting setting : properties.unused()) {
            CapacityQueue queue = owner(setting, queues);
            String key = key(setting, queue);
            boolean rootShare =
                    queue != null && queue.isRoot() && ROOT_SHARE.matcher(key).matches();
            if (WHOLE_NUMBERS.matcher(key).matches()) {
                properties.find(setting.name()).ifPresent(HadoopSetting::wholeNumber);
            }
            if (setting.text().equalsIgnoreCase(DEFAULTS.get(key))) {
                warnings.harmless(key);
            } else if (rootShare && setting.text().matches("100(\\.0*)?|-1|\\*")) {
                warnings.harmless(HadoopSetting.shown("root." + key));
            } else if (rootShare) {
                warnings.noEffect(setting, "root is the whole cluster, in YARN too");
            } else {
                warnings.noEffect(setting, reason(setting, queue, key, queues));
            }
        }
    }

    private static String reason(
            HadoopSetting setting, @Nullable CapacityQueue queue, String key, Map<String, CapacityQueue> queues) {
        if (!setting.name().startsWith(CapacityFile.PREFIX)) {
            return "the scheduler's keys start with " + CapacityFile.PREFIX;
        }
        if (queue == null && key.contains(".") && queues.containsKey("root." + key.substring(0, key.indexOf('.')))) {
            return "a queue's path starts with root; did you mean " + CapacityFile.PREFIX + "root."
                    + HadoopSetting.shown(key) + "?";
        }
        if (queue != null && isStray(key)) {
            return unlisted(queue, key);
        }
        if (queue != null && !queue.isLeaf() && LEAF_KEYS.contains(key)) {
            return "it is for leaves, and " + queue.path() + " is a parent; YARN does not pass it down either";
        }
        if (queue != null
                && key.contains("template.")
                && (queue.creation() == CapacityQueue.Creation.NONE
                        || key.startsWith("*.")
                        || key.contains("parent-template."))) {
            return "no queue that is created on demand takes this template";
        }
        if (key.startsWith(CapacityQueue.LABELS + ".")) {
            return "a label takes capacity, maximum-capacity and, on a leaf that may use it,"
                    + " maximum-am-resource-percent, for at most " + PartitionSettings.MAX_PARTITIONS + " labels and "
                    + PartitionSettings.MAX_ACCOUNTS + " labels times queues";
        }
        if (key.matches("acl_(submit|administer)_jobs|acl_administer_queues")) {
            return "YARN does not read it either; did you mean "
                    + (key.contains("submit") ? "acl_submit_applications?" : "acl_administer_queue?");
        }
        return "Heddle has no such setting" + (DEFAULTS.containsKey(key) ? "" : TranslationWarnings.hint(key, READ));
    }

    private static String unlisted(CapacityQueue parent, String key) {
        String name = key.substring(0, key.indexOf('.'));
        return HadoopSetting.shown(name) + " is not listed in " + parent.path() + ".queues"
                + TranslationWarnings.hint(
                        name,
                        parent.children().stream().map(CapacityQueue::name).toList());
    }

    private static boolean isStray(String key) {
        return key.contains(".") && !KEY_GROUP.matcher(key).matches();
    }

    /** The deepest declared queue whose path the key starts with. */
    private static @Nullable CapacityQueue owner(HadoopSetting setting, Map<String, CapacityQueue> queues) {
        if (!setting.name().startsWith(CapacityFile.PREFIX)) {
            return null;
        }
        String key = setting.name().substring(CapacityFile.PREFIX.length());
        CapacityQueue owner = null;
        for (int dot = key.indexOf('.');
                dot >= 0 && queues.containsKey(key.substring(0, dot));
                dot = key.indexOf('.', dot + 1)) {
            owner = queues.get(key.substring(0, dot));
        }
        return owner;
    }

    private static String key(HadoopSetting setting, @Nullable CapacityQueue owner) {
        String prefix = CapacityFile.PREFIX + (owner == null ? "" : owner.path() + ".");
        return setting.name().startsWith(prefix) ? setting.name().substring(prefix.length()) : setting.name();
    }
}
