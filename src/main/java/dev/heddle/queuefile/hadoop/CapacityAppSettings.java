package dev.heddle.queuefile.hadoop;

import dev.heddle.api.ProblemException;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.Fairness;
import dev.heddle.scheduler.config.Lifetimes;
import dev.heddle.scheduler.config.Priorities;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.site.HadoopSetting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the lifetimes, priorities and user weights of a Capacity Scheduler queue, or of a template. */
record CapacityAppSettings(TranslationWarnings warnings) {
    private static final String CLUSTER_MAX = "yarn.cluster.max-application-priority";
    private static final String USER_SETTINGS = "user-settings.";
    private static final String WEIGHT = ".weight";
    private static final String ACL_FORM = "like [user=alice,bob group=ops max_priority=4 default_priority=2]";
    private static final Pattern ACL_ENTRY = Pattern.compile("\\[([^\\[\\]]*+)]");

    /** A longer lifetime is as good as none. */
    private static final Duration LONGEST = Duration.ofDays(3650);

    /** Applications take turns, as in YARN. The cluster's maximum counts if it is copied from yarn-site.xml. */
    void root(HadoopProperties properties, QueueSettings.Builder root) {
        root.fairness = Fairness.betweenApplications(root.fairness.userWeights());
        root.priorities = new Priorities(null, read(properties.find(CLUSTER_MAX), HadoopSetting::count), null, null);
    }

    /** Sets what YARN passes down to the queues below. */
    void anyQueue(QueueKeys keys, QueueSettings.Builder queue) {
        Duration max = lifetime(keys, "maximum-application-lifetime");
        Duration byDefault = lifetime(keys, "default-application-lifetime");
        // In YARN, lifting the maximum lifts an inherited default too.
        queue.lifetimes = new Lifetimes(byDefault == null && Duration.ZERO.equals(max) ? max : byDefault, max);
        queue.fairness = new Fairness(null, userWeights(keys), null, null);
    }

    void leaf(QueueKeys keys, QueueSettings.Builder queue) {
        Long byDefault = number(keys, "default-application-priority");
        queue.priorities = new Priorities(
                byDefault == null || byDefault == 0
                        ? null
                        : (int) Math.max(Integer.MIN_VALUE, Math.min(Integer.MAX_VALUE, byDefault)),
                null,
                null,
                read(keys.find("acl_application_max_priority"), CapacityAppSettings::allowances));
    }

    /** A negative number is the same as none. */
    private @Nullable Duration lifetime(QueueKeys keys, String key) {
        Long seconds = number(keys, key);
        if (seconds == null || seconds < 0) {
            return null;
        }
        return seconds > LONGEST.toSeconds() ? Duration.ZERO : Duration.ofSeconds(seconds);
    }

    /** A bad one keeps YARN from starting, except in a template. */
    private @Nullable Long number(QueueKeys keys, String key) {
        return keys.isTemplate()
                ? read(keys.find(key), HadoopSetting::wholeNumber)
                : keys.find(key).map(HadoopSetting::wholeNumber).orElse(null);
    }

    private Map<String, Double> userWeights(QueueKeys keys) {
        Map<String, Double> weights = new HashMap<>();
        for (String prefix : keys.prefixes()) {
            for (String rest : keys.properties().keysAfter(prefix + USER_SETTINGS)) {
                Double weight = rest.endsWith(WEIGHT)
                        ? read(
                                keys.find(USER_SETTINGS + rest),
                                setting -> warnings.within(setting, setting.number(), 0, Fairness.MAX_WEIGHT))
                        : null;
                if (weight != null) {
                    weights.put(rest.substring(0, rest.length() - WEIGHT.length()), weight);
                }
            }
        }
        return weights;
    }

    /** Null for {@code *}, which lets everyone use any priority. */
    private static @Nullable List<Priorities.Allowance> allowances(HadoopSetting setting) {
        if (setting.text().equals("*")) {
            return null;
        }
        List<Priorities.Allowance> allowed = new ArrayList<>();
        for (Matcher entry = ACL_ENTRY.matcher(setting.text()); entry.find(); ) {
            allowed.add(allowance(setting, entry.group(1)));
        }
        if (allowed.isEmpty()) {
            throw setting.mustBe(ACL_FORM);
        }
        return allowed;
    }

    private static Priorities.Allowance allowance(HadoopSetting setting, String entry) {
        List<String> names = new ArrayList<>();
        Integer max = null;
        Integer byDefault = null;
        for (String pair : entry.strip().split("\\s+", -1)) {
            HadoopSetting value = setting.part(pair.substring(pair.indexOf('=') + 1));
            switch (pair.substring(0, pair.indexOf('=') + 1)) {
                case "user=" -> names.addAll(value.items());
                case "group=" -> value.items().forEach(group -> names.add(group.equals("*") ? group : "@" + group));
                case "max_priority=" -> max = value.count();
                case "default_priority=" -> byDefault = value.count();
                default -> throw setting.mustBe(ACL_FORM);
            }
        }
        if (max == null) {
            throw setting.mustBe(ACL_FORM);
        }
        return new Priorities.Allowance(new AccessList(names), max, byDefault);
    }

    /** A bad value only warns, because a stored file that holds one must still load. */
    private <T> @Nullable T read(Optional<HadoopSetting> setting, Function<HadoopSetting, @Nullable T> reader) {
        try {
            return setting.isPresent() ? reader.apply(setting.get()) : null;
        } catch (ProblemException bad) {
            String message = String.valueOf(bad.getMessage());
            warnings.noEffect(setting.orElseThrow(), message.substring(message.lastIndexOf("it must be")));
            return null;
        }
    }
}
