package dev.heddle.queuefile;

import dev.heddle.api.ProblemException;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.Fairness;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.config.UserLimit;
import java.time.Duration;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks the settings as a whole, whatever format they came in. Single values check themselves. */
final class QueueConfigValidator {
    private QueueConfigValidator() {}

    static void check(SchedulerConfig config, ValidationFindings findings) {
        DeclaredQueue root = DeclaredQueue.root(config);
        checkSize(root);
        ShareChecks.check(root, findings);
        PartitionChecks.check(config, findings);
        new RuleChecks(root, config.placement(), findings).check();
        root.andBelowWithCreated().forEach(queue -> {
            checkPlace(queue, findings);
            checkGuarantee(queue, findings);
            checkTurns(queue, findings);
            checkPreemptionBetweenUsers(queue, findings);
            checkAccess(queue, "submit", QueueSettings::submit, findings);
            checkAccess(queue, "admin", QueueSettings::admin, findings);
        });
    }

    private static void checkSize(DeclaredQueue root) {
        long queues = root.andBelow().count();
        if (queues > QueueConfig.MAX_QUEUES) {
            throw ProblemException.invalid("the file has " + queues + " queues; the limit is " + QueueConfig.MAX_QUEUES
                    + ", so let a placement rule create them on demand");
        }
        root.andBelow().forEach(queue -> {
            if (queue.ancestors().count() > QueueConfig.MAX_DEPTH) {
                throw ProblemException.invalid(queue.path() + " is more than " + QueueConfig.MAX_DEPTH
                        + " levels below the root; flatten the tree");
            }
        });
    }

    private static void checkPlace(DeclaredQueue queue, ValidationFindings findings) {
        QueueSettings settings = queue.settings();
        if (queue.parent() == null && settings.weight() != QueueSettings.DEFAULT.weight()) {
            findings.warn("root: weight has no effect, as the root has no siblings; remove it");
        }
        if (queue.parent() != null && queue.queue().name().equals(QueueConfig.ROOT)) {
            findings.mistake(
                    queue.path(),
                    queue.path() + ": only the top queue is named root; rename this one, or move its settings"
                            + " and queues to the top level of the file");
        }
        if (queue.queue().isLeaf()) {
            return;
        }
        if (settings.userLimit() != null) {
            findings.warn(queue.path() + ": userLimit has no effect on a parent; set it on the leaves");
        }
        if (settings.maxMasterShare() != null) {
            findings.warn(queue.path() + ": maxMasterShare has no effect on a parent; set it on the leaves"
                    + (queue.parent() == null ? ", or under cluster" : ""));
        }
    }

    private static void checkGuarantee(DeclaredQueue queue, ValidationFindings findings) {
        UserLimit userLimit = queue.settings().userLimit();
        if (queue.queue().isLeaf() && userLimit != null && userLimit.factor() != null && !hasMin(queue)) {
            findings.warn(queue.path() + ": userLimit.factor has no effect, as it multiplies a guarantee and the queue"
                    + " has none; set min, or remove factor");
        }
        if (queue.settings().preemption().belowMinFor() != null
                && queue.ancestors().noneMatch(QueueConfigValidator::hasMin)
                && queue.andBelowWithCreated().noneMatch(QueueConfigValidator::hasMin)) {
            findings.warn(queue.path() + ": preemption.belowMinFor has no effect without a guarantee; set min, or use"
                    + " belowFairShareFor");
        }
    }

    private static void checkTurns(DeclaredQueue queue, ValidationFindings findings) {
        QueueSettings settings = queue.settings();
        Integer priority = settings.priorities().byDefault();
        if (priority != null && settings.priorities().limit(priority) < priority) {
            findings.warn(queue.path() + ": the default priority is above the maximum, and is lowered to it");
        }
        Duration timeout = settings.lifetimes().byDefault();
        if (timeout != null && !timeout.equals(settings.lifetimes().limit(timeout))) {
            findings.warn(queue.path() + ": the default timeout is above the maximum, and is cut to it");
        }
        Fairness fairness = settings.fairness();
        if (queue.queue().isLeaf() && fairness.queueHalfLife() != null) {
            findings.warn(queue.path() + ": fairness.queueHalfLife has no effect on a leaf; set it on the parent");
        }
        if (queue.queue().isLeaf()
                && settings.policy() == Policy.FIFO
                && (fairness.between() == Fairness.Between.USERS || fairness.userHalfLife() != null)) {
            findings.warn(queue.path() + ": users do not take turns under policy: fifo; use fair or drf");
        }
    }

    private static void checkPreemptionBetweenUsers(DeclaredQueue queue, ValidationFindings findings) {
        Preemption own = queue.settings().preemption();
        if (own.belowUserLimitFor() != null
                && leaves(queue).allMatch(leaf -> leaf.settings().userLimit() == null)) {
            findings.warn(queue.path() + ": preemption.belowUserLimitFor has no effect without a userLimit; set one, or"
                    + " use belowUserShareFor");
        }
        if (own.belowUserShareFor() != null && leaves(queue).noneMatch(QueueConfigValidator::usersTakeTurns)) {
            findings.warn(queue.path() + ": preemption.belowUserShareFor has no effect where users do not take turns,"
                    + " as in a fifo queue; set a userLimit and belowUserLimitFor");
        }
    }

    private static Stream<DeclaredQueue> leaves(DeclaredQueue queue) {
        return queue.andBelowWithCreated().filter(each -> each.queue().isLeaf());
    }

    private static boolean usersTakeTurns(DeclaredQueue leaf) {
        Fairness fairness = leaf.ancestors()
                .map(above -> above.settings().fairness())
                .reduce(leaf.settings().fairness(), Fairness::under);
        return leaf.settings().policy() != Policy.FIFO && fairness.between() != Fairness.Between.APPLICATIONS;
    }

    private static boolean hasMin(DeclaredQueue queue) {
        return queue.settings().hasGuarantee();
    }

    private static void checkAccess(
            DeclaredQueue queue,
            String key,
            Function<QueueSettings, @Nullable AccessList> list,
            ValidationFindings findings) {
        AccessList own = list.apply(queue.settings());
        if (own == null || namesEveryone(own)) {
            return;
        }
        queue.ancestors()
                .filter(above -> namesEveryone(list.apply(above.settings())))
                .findFirst()
                .ifPresent(above -> findings.warn(queue.path() + ": the " + key + " list has no effect, as that of "
                        + above.path() + " is * and holds for all below it; narrow that one"));
    }

    private static boolean namesEveryone(@Nullable AccessList list) {
        return list != null && list.entries().contains("*");
    }
}
