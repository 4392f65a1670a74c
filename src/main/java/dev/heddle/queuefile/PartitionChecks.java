package dev.heddle.queuefile;

import dev.heddle.api.ProblemException;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import java.util.List;
import java.util.Set;

/** Checks that each partition is an exclusive label, and that its guarantees can be met. */
final class PartitionChecks {
    private PartitionChecks() {}

    static void check(SchedulerConfig config, ValidationFindings findings) {
        Set<String> labels = config.root().partitions();
        DeclaredQueue root = DeclaredQueue.root(config);
        long queues = root.andBelow().count();
        if (labels.size() > PartitionSettings.MAX_PARTITIONS
                || labels.size() * queues > PartitionSettings.MAX_ACCOUNTS) {
            throw ProblemException.invalid("the file has " + labels.size() + " partitions and " + queues
                    + " queues; the limits are " + PartitionSettings.MAX_PARTITIONS + " partitions, and "
                    + PartitionSettings.MAX_ACCOUNTS + " for the two numbers multiplied");
        }
        if (!root.settings().partitions().values().stream().allMatch(PartitionSettings.DEFAULT::equals)) {
            findings.mistake(
                    "partitions",
                    "root: the top level has the whole of each partition; give shares to the queues below it");
        }
        root.andBelow().filter(queue -> !queue.queue().isLeaf()).forEach(parent -> {
            if (parent.settings().partitions().values().stream().anyMatch(own -> own.maxMasterShare() != null)) {
                findings.warn(parent.path()
                        + ": maxMasterShare in partitions has no effect on a parent; set it on the leaves");
            }
        });
        for (String label : labels) {
            if (!isExclusive(label, config.cluster().exclusiveLabels())) {
                findings.mistake(
                        "cluster",
                        "the partition \"" + label + "\" is not an exclusive label; write it as key=value or"
                                + " key, and add that to exclusiveLabels under cluster");
            }
            ShareChecks.check(new DeclaredQueue(QueueConfig.ROOT, config.root().in(label), null), findings.in(label));
        }
    }

    private static boolean isExclusive(String label, List<String> exclusive) {
        String key = label.split("=", 2)[0];
        return !key.isEmpty()
                && !key.equals("*")
                && (exclusive.contains(label)
                        || exclusive.contains(key)
                        || exclusive.stream().anyMatch(each -> each.startsWith(label + "=")));
    }
}
