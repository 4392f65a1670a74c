package dev.heddle.queuefile.hadoop;

import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.queuefile.hadoop.Capacity.Mode;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.config.UserLimit;
import dev.heddle.site.HadoopSetting;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads the limits and the ordering of a Capacity Scheduler queue, or of a template. */
final class CapacityLimits {
    private static final double DEFAULT_MASTER_SHARE = 0.1;

    private final HadoopProperties properties;
    private final TranslationWarnings warnings;
    private final Policy parentPolicy;

    CapacityLimits(HadoopProperties properties, TranslationWarnings warnings) {
        this.properties = properties;
        this.warnings = warnings;
        this.parentPolicy = properties
                .find(CapacityFile.PREFIX + "resource-calculator")
                .map(this::calculator)
                .orElse(Policy.FAIR);
    }

    Share maximum(QueueKeys keys, Capacity min) {
        HadoopSetting setting = keys.get("maximum-capacity");
        Capacity max = Capacity.maximum(setting, warnings);
        if (setting != null && min.mode() == Mode.ABSOLUTE && max.mode() == Mode.ABSOLUTE && min.size() > max.size()) {
            throw setting.mustBe("at least the queue's capacity");
        }
        return max.equals(Capacity.ALL) ? Share.UNSET : max.share();
    }

    double masterShare(HadoopSetting setting) {
        return warnings.within(setting, setting.number(), 0, 1);
    }

    void anyQueue(QueueKeys keys, QueueSettings.Builder queue) {
        queue.maxRunningApps = keys.findOrGlobal("max-parallel-apps")
                .map(warnings::limit)
                .filter(limit -> limit < Integer.MAX_VALUE)
                .orElse(null);
        queue.maxContainer = maxContainer(keys);
        new CapacityAppSettings(warnings).anyQueue(keys, queue);
        keys.find("disable_preemption")
                .ifPresent(
                        setting -> queue.preemption = new Preemption(null, null, null, !warnings.flag(setting, false)));
    }

    void parent(QueueKeys keys, QueueSettings.Builder queue) {
        queue.policy = parentPolicy;
        keys.find("ordering-policy").ifPresent(setting -> {
            if (setting.text().equals("priority-utilization") || setting.isClassName()) {
                warnings.noEffect(setting, "queues are ordered by their use of their share");
            } else if (!setting.text().equals("utilization")) {
                throw setting.mustBe("utilization or priority-utilization on a parent queue");
            }
        });
    }

    /**
     * Sets what only a leaf has.
     *
     * @param guaranteed whether it has a guarantee that {@code user-limit-factor} can multiply
     * @param flexible whether it is created by {@code auto-queue-creation-v2}, which lifts two defaults
     */
    void leaf(QueueKeys keys, boolean guaranteed, boolean flexible, QueueSettings.Builder queue) {
        queue.policy = keys.find("ordering-policy").map(this::ordering).orElse(Policy.FIFO);
        new CapacityAppSettings(warnings).leaf(keys, queue);
        Optional<Integer> everyQueue = properties
                .find(CapacityFile.PREFIX + "global-queue-max-application")
                .map(HadoopSetting::count);
        queue.maxApps = keys.find("maximum-applications")
                .map(HadoopSetting::count)
                .filter(limit -> limit >= 0)
                .or(() -> everyQueue.filter(limit -> limit > 0))
                .orElse(null);
        Function<String, Optional<HadoopSetting>> lifted = flexible ? keys::find : keys::findOrGlobal;
        queue.maxMasterShare = lifted.apply("maximum-am-resource-percent")
                .map(this::masterShare)
                .orElse(flexible ? 1 : DEFAULT_MASTER_SHARE);
        double minPercent = keys.findOrGlobal("minimum-user-limit-percent")
                .map(this::minPercent)
                .orElse(100.0);
        Optional<HadoopSetting> factorSetting = lifted.apply("user-limit-factor");
        double factor = factorSetting.map(this::factor).orElse(flexible ? -1.0 : 1.0);
        if (!guaranteed && factor != -1) {
            factorSetting.ifPresent(setting -> warnings.noEffect(setting, "the queue has no guarantee to multiply"));
            factor = -1;
        }
        queue.userLimit =
                minPercent == 100 && factor == -1 ? null : new UserLimit(minPercent, factor == -1 ? null : factor);
    }

    private double minPercent(HadoopSetting setting) {
        return warnings.within(setting, setting.number(), 0, 100);
    }

    private double factor(HadoopSetting setting) {
        return setting.number() == -1 ? -1 : warnings.within(setting, setting.number(), 0, Float.MAX_VALUE);
    }

    private Policy ordering(HadoopSetting setting) {
        String name = setting.text();
        if (name.equals("fair") || name.endsWith(".FairOrderingPolicy")) {
            return Policy.FAIR;
        }
        if (name.equals("fifo") || name.endsWith(".FifoOrderingPolicy")) {
            return Policy.FIFO;
        }
        if (!name.matches("fifo-with-partitions|fifo-for-pending-apps") && !setting.isClassName()) {
            throw setting.mustBe("fifo or fair on a leaf queue");
        }
        warnings.add(setting, "is " + setting.quoted() + ", which does not exist here; fifo is used");
        return Policy.FIFO;
    }

    private Policy calculator(HadoopSetting setting) {
        if (setting.text().endsWith(".DominantResourceCalculator")) {
            return Policy.DRF;
        }
        if (!setting.isClassName()) {
            throw setting.mustBe("a class, such as org.apache.hadoop.yarn.util.resource.DominantResourceCalculator");
        }
        if (!setting.text().endsWith(".DefaultResourceCalculator")) {
            warnings.add(setting, "names a class that is not loaded here; queues are compared by memory");
        }
        return Policy.FAIR;
    }

    /** Unlike in a capacity, YARN takes M and G for binary units here. */
    private static long allocation(HadoopSetting setting, String name, String value) {
        return YarnResources.amountWithUnit(
                        name, value.replaceFirst("[mM]$", "Mi").replaceFirst("[gG]$", "Gi"))
                .orElseThrow(() -> setting.mustBe("like memory-mb=4096,vcores=4 or memory-mb=4G"));
    }

    private @Nullable ResourceSpec maxContainer(QueueKeys keys) {
        Map<String, Long> amounts = new LinkedHashMap<>();
        HadoopSetting whole = keys.get("maximum-allocation");
        if (whole != null) {
            YarnResources.pairs(whole).forEach((name, value) -> amounts.put(name, allocation(whole, name, value)));
        }
        for (String name : List.of(Resources.MEMORY_MB, Resources.VCORES)) {
            HadoopSetting single =
                    keys.get(name.equals(Resources.VCORES) ? "maximum-allocation-vcores" : "maximum-allocation-mb");
            if (single != null && whole != null) {
                warnings.noEffect(single, "maximum-allocation replaces it");
            } else if (single != null && single.count() != -1) {
                amounts.put(name, YarnResources.amount(name, warnings.limit(single)));
            }
        }
        return amounts.isEmpty() ? null : new ResourceSpec(amounts);
    }
}
