package dev.heddle.queuefile.hadoop;

import dev.heddle.api.ProblemException;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.site.HadoopSetting;
import dev.heddle.site.XmlElement;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Translates {@code capacity-scheduler.xml}. */
record CapacityFile(HadoopProperties properties, TranslationWarnings warnings) {
    static final String PREFIX = "yarn.scheduler.capacity.";

    static final String MONITOR = "yarn.resourcemanager.scheduler.monitor.enable";
    private static final String USER_LIMIT = "max-parallel-apps";

    /** How often YARN's preemption monitor looks. */
    static final Duration MONITOR_INTERVAL = Duration.ofSeconds(3);

    static SchedulerConfig read(XmlElement configuration, TranslationWarnings warnings) {
        HadoopProperties properties = new HadoopProperties(configuration, warnings);
        CapacityQueue declared = CapacityQueue.root(configuration, properties, warnings);
        Map<String, CapacityQueue> queues = declared.byPath();
        boolean legacy = warnings.flag(properties.get(PREFIX + "legacy-queue-mode.enabled"), true);
        try {
            new CapacitySums(legacy, warnings).check(declared);
        } catch (ProblemException e) {
            throw UnusedProperties.firstStray(properties, queues)
                    .map(stray -> ProblemException.invalid(e.getMessage() + ". See also " + stray))
                    .orElse(e);
        }
        CapacityFile file = new CapacityFile(properties, warnings);
        List<PlacementRule> placement = CapacityPlacement.read(properties, queues, warnings);
        QueueConfig root = new CapacityTree(declared, placement, properties, warnings)
                .root()
                .with(top -> {
                    top.maxApps = properties
                            .find(PREFIX + "maximum-applications")
                            .map(warnings::limit)
                            .orElse(null);
                    new CapacityAppSettings(warnings).root(properties, top);
                    top.preemption = top.preemption.under(file.preemption(queues.values()));
                });
        SchedulerConfig config = new SiteSwitches(properties, warnings)
                .forCapacity(new SchedulerConfig(root, placement, file.cluster(root)));
        UnusedProperties.report(properties, queues, warnings);
        return config;
    }

    /** Off, as in YARN, unless the switch from yarn-site.xml is copied into this file. */
    private Preemption preemption(Collection<CapacityQueue> queues) {
        if (warnings.flag(properties.get(MONITOR), false)) {
            Duration interval = properties
                    .find("yarn.resourcemanager.monitor.capacity.preemption.monitoring_interval")
                    .map(millis -> Duration.ofMillis(warnings.limit(millis)))
                    .orElse(MONITOR_INTERVAL);
            return new Preemption(interval, null, null, null);
        }
        queues.stream()
                .flatMap(queue -> queue.keys().find("disable_preemption").stream())
                .findFirst()
                .ifPresent(setting -> warnings.noEffect(
                        setting,
                        "preemption is off; if yarn-site.xml had it on, set " + MONITOR + " to true in this file"));
        return Preemption.INHERITED;
    }

    private ClusterSettings cluster(QueueConfig root) {
        return ClusterSettings.DEFAULT.with(cluster -> {
            cluster.maxMasterShare = MasterShares.clusterCap(root);
            cluster.maxRunningAppsByUser = userLimits();
            if (properties.keysAfter(PREFIX).stream().anyMatch(key -> key.contains("node-label"))) {
                cluster.exclusiveLabels = List.of(Partitions.LABEL);
            }
            properties
                    .find("yarn.resourcemanager.monitor.capacity.preemption.max_wait_before_kill")
                    .ifPresent(millis -> cluster.preemptionGrace = Duration.ofMillis(warnings.limit(millis)));
            properties.find(PREFIX + "node-locality-delay").ifPresent(delay -> locality(delay, cluster));
        });
    }

    private Map<String, Integer> userLimits() {
        Map<String, Integer> limits = new HashMap<>();
        for (String key : properties.keysAfter(PREFIX + "user.")) {
            if (key.equals(USER_LIMIT) || key.endsWith("." + USER_LIMIT)) {
                String user = key.equals(USER_LIMIT) ? "*" : key.substring(0, key.lastIndexOf('.'));
                properties.find(PREFIX + "user." + key).ifPresent(limit -> limits.put(user, warnings.limit(limit)));
            }
        }
        return limits;
    }

    /** YARN counts heartbeats, which cannot be turned into rounds without knowing the number of nodes. */
    private void locality(HadoopSetting delay, ClusterSettings.Builder cluster) {
        if (delay.count() <= 0) {
            cluster.localityWait = Duration.ZERO;
            cluster.localityWaitRounds = 0;
        } else if (delay.count() == 40) {
            warnings.harmless("node-locality-delay");
        } else {
            warnings.noEffect(
                    delay,
                    "a request waits for its node for one round of heartbeats, or " + cluster.localityWait.toSeconds()
                            + " s at most; 0 turns that off");
        }
    }
}
