package dev.heddle.queuefile.hadoop;

import dev.heddle.api.ProblemException;
import dev.heddle.queuefile.hadoop.CapacityQueue.Creation;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.site.HadoopSetting;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Translates the declared queues of {@code capacity-scheduler.xml}, passing down what YARN lets them inherit. */
final class CapacityTree {
    private static final String SUBMIT = "acl_submit_applications";
    private static final String ADMIN = "acl_administer_queue";

    /**
     * What a queue hands to those below it.
     *
     * @param guaranteed the partitions in which it has a guarantee; the empty name stands for the unlabelled nodes
     */
    private record Above(
            QueueAccess access,
            Partitions partitions,
            boolean stopped,
            Set<String> guaranteed,
            IntraQueuePreemption intraQueue) {}

    private final HadoopProperties properties;
    private final CapacityLimits limits;
    private final CapacityQueue root;
    private final List<PlacementRule> placement;
    private final CapacityPartitions shares;
    private final TranslationWarnings warnings;

    CapacityTree(
            CapacityQueue root,
            List<PlacementRule> placement,
            HadoopProperties properties,
            TranslationWarnings warnings) {
        this.placement = placement;
        this.properties = properties;
        this.limits = new CapacityLimits(properties, warnings);
        this.root = root;
        this.shares = CapacityPartitions.of(root, limits, warnings);
        this.warnings = warnings;
    }

    QueueConfig root() {
        QueueKeys keys = root.keys();
        QueueSettings.Builder queue = new QueueSettings.Builder();
        QueueAccess access = QueueAccess.ofRoot(keys.get(SUBMIT), keys.get(ADMIN), warnings);
        access.applyTo(queue);
        queue.stopped = stopped(keys, false);
        Partitions partitions = Partitions.ALL;
        HadoopSetting preferred = keys.get("default-node-label-expression");
        if (preferred != null && !preferred.text().isEmpty()) {
            partitions = partitions.preferring(preferred);
            queue.defaultLabels = Map.of(Partitions.LABEL, partitions.preferred());
        }
        limits.anyQueue(keys, queue);
        Set<String> everywhere = new HashSet<>(shares.names());
        everywhere.add("");
        return parent(
                root,
                queue,
                new Above(
                        access,
                        partitions,
                        queue.stopped,
                        everywhere,
                        IntraQueuePreemption.of(properties, warnings).at(keys)));
    }

    private QueueConfig parent(CapacityQueue declared, QueueSettings.Builder queue, Above above) {
        limits.parent(declared.keys(), queue);
        Set<String> mixed = shares.mixedAmong(declared.children());
        Map<String, QueueConfig> children = new LinkedHashMap<>();
        for (CapacityQueue child : declared.children()) {
            children.computeIfAbsent(child.name(), name -> child(child, mixed, above));
        }
        return new QueueConfig(
                declared.name(), queue.build(), List.copyOf(children.values()), template(declared, above));
    }

    private QueueConfig child(CapacityQueue declared, Set<String> mixed, Above above) {
        if (declared.keys().get("capacity") == null) {
            warnings.add(
                    declared.declaration(),
                    "lists " + declared.name() + ", which has no capacity; it gets only what no sibling wants");
        }
        QueueSettings.Builder queue = new QueueSettings.Builder();
        Above own = anyQueue(declared.keys(), Capacity.NONE, mixed, declared.isLeaf(), above, queue);
        if (!declared.isLeaf()) {
            return parent(declared, queue, own);
        }
        limits.leaf(declared.keys(), !own.guaranteed.isEmpty(), false, queue);
        own.intraQueue.applyTo(queue);
        return new QueueConfig(declared.name(), queue.build(), List.of(), null);
    }

    /** @param unset its capacity in a partition for which it gives none */
    private Above anyQueue(
            QueueKeys keys, Capacity unset, Set<String> mixed, boolean leaf, Above above, QueueSettings.Builder queue) {
        HadoopSetting given = keys.get("capacity");
        Capacity capacity = given == null ? unset : Capacity.guarantee(given, warnings);
        queue.min = capacity.share();
        queue.max = limits.maximum(keys, capacity);
        limits.anyQueue(keys, queue);
        queue.weight = capacity.weightAmong(mixed.contains(""));
        queue.stopped = stopped(keys, above.stopped);
        QueueAccess access = above.access.below(keys.get(SUBMIT), keys.get(ADMIN), warnings);
        access.applyTo(queue);
        Partitions partitions = above.partitions.below(keys, leaf, queue);
        Set<String> guaranteed = new HashSet<>(shares.read(keys, partitions, unset, mixed, leaf, queue));
        if (!capacity.isZero()) {
            guaranteed.add("");
        }
        guaranteed.retainAll(above.guaranteed);
        return new Above(access, partitions, above.stopped || queue.stopped, guaranteed, above.intraQueue.at(keys));
    }

    private boolean stopped(QueueKeys keys, boolean parentStopped) {
        HadoopSetting state = keys.get("state");
        if (state == null || state.text().equalsIgnoreCase("STOPPED")) {
            return state != null;
        }
        if (!state.text().equalsIgnoreCase("RUNNING")) {
            throw state.mustBe("RUNNING or STOPPED");
        }
        if (parentStopped) {
            throw state.mustBe("STOPPED or left out, as a queue above it is stopped");
        }
        return false;
    }

    private @Nullable QueueSettings template(CapacityQueue parent, Above above) {
        if (parent.creation() == Creation.NONE) {
            return null;
        }
        boolean flexible = parent.creation() == Creation.FLEXIBLE;
        if (!parent.isRoot()) {
            parent.keys()
                    .find(flexible ? "auto-queue-creation-v2.enabled" : "auto-create-child-queue.enabled")
                    .ifPresent(enabled -> warnings.add(
                            enabled, "lets only mappings create queues here, not an application that names a new one"));
        }
        if (!flexible) {
            String prefix = CapacityFile.PREFIX + parent.path() + ".leaf-queue-template.";
            return forLeaves(new QueueKeys(properties, List.of(prefix)), false, above);
        }
        FlexibleTemplates templates = new FlexibleTemplates(parent, placement, warnings);
        if (templates.areForParents()) {
            try {
                QueueSettings template = forParents(templates, above);
                templates.warnAsParents();
                return template;
            } catch (ProblemException bad) {
                // A stored file that holds a bad value in these templates must still load.
                parent.keys()
                        .find("auto-queue-creation-v2.enabled")
                        .ifPresent(enabled -> warnings.add(
                                enabled, "cannot use its templates for two levels; see " + bad.getMessage()));
            }
        }
        QueueSettings template = forLeaves(templates.ofLeaves(), true, above);
        templates.warnAsLeaves();
        return template;
    }

    private QueueSettings forLeaves(QueueKeys keys, boolean flexible, Above above) {
        QueueSettings.Builder queue = new QueueSettings.Builder();
        Above own = anyQueue(keys, flexible ? Capacity.weight(1) : Capacity.NONE, Set.of(), true, above, queue);
        limits.leaf(keys, !own.guaranteed.isEmpty(), flexible, queue);
        own.intraQueue.applyTo(queue);
        return queue.build();
    }

    /** The settings of a created parent, with those that it passes on to its leaves. */
    private QueueSettings forParents(FlexibleTemplates templates, Above above) {
        QueueSettings.Builder queue = new QueueSettings.Builder();
        Above own = anyQueue(templates.ofParents(), Capacity.weight(1), Set.of(), false, above, queue);
        limits.leaf(templates.ofLowerLeaves(), false, true, queue);
        // It is meant for each leaf, and would hold for all of them together.
        queue.maxApps = null;
        own.intraQueue.applyTo(queue);
        return queue.build();
    }
}
