package dev.heddle.queuefile;

import dev.heddle.api.ResourceSpec;
import dev.heddle.json.DocumentFields;
import dev.heddle.json.DocumentValue;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.Fairness;
import dev.heddle.scheduler.config.Lifetimes;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.Policy;
import dev.heddle.scheduler.config.Preemption;
import dev.heddle.scheduler.config.Priorities;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.config.UserLimit;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Reads the keys that the root, a queue and a template have in common. */
final class SettingsReader {
    private SettingsReader() {}

    static QueueSettings read(DocumentFields fields) {
        QueueSettings.Builder queue = new QueueSettings.Builder();
        fields.get("min").ifPresent(value -> queue.min = ShareText.read(value));
        fields.get("max").ifPresent(value -> queue.max = ShareText.read(value));
        fields.get("partitions")
                .ifPresent(value -> queue.partitions =
                        mapping(value, "a mapping like {pool=gpu: {min: 50%}}", SettingsReader::partition));
        fields.get("weight").ifPresent(value -> queue.weight = value.number());
        fields.get("policy").ifPresent(value -> queue.policy = value.oneOf(List.of(Policy.values()), YamlWriter::word));
        fields.get("stopped").ifPresent(value -> queue.stopped = value.flag());
        fields.get("maxApps").ifPresent(value -> queue.maxApps = value.count());
        fields.get("maxRunningApps").ifPresent(value -> queue.maxRunningApps = value.count());
        fields.get("maxMasterShare").ifPresent(value -> queue.maxMasterShare = ShareText.readFraction(value));
        fields.get("userLimit").ifPresent(value -> queue.userLimit = userLimit(value));
        fields.get("maxContainer").ifPresent(value -> queue.maxContainer = resources(value));
        fields.getEvenIfEmpty("submit").ifPresent(value -> queue.submit = accessList(value));
        fields.get("admin").ifPresent(value -> queue.admin = accessList(value));
        fields.get("preemption").ifPresent(value -> queue.preemption = preemption(value));
        fields.get("fairness").ifPresent(value -> queue.fairness = fairness(value));
        fields.get("priority").ifPresent(value -> queue.priorities = priorities(value));
        fields.get("timeout").ifPresent(value -> queue.lifetimes = lifetimes(value));
        fields.get("allowedLabels").ifPresent(value -> queue.allowedLabels = labels(value));
        fields.get("defaultLabels")
                .ifPresent(value -> queue.defaultLabels =
                        mapping(value, "a mapping like {disk: ssd}", label -> label.text("a label's value")));
        return queue.build();
    }

    static AccessList accessList(DocumentValue list) {
        return new AccessList(
                words(list, "one user, \"@group\" or \"*\"; write several as [alice, \"@ops\"], and nobody as []"));
    }

    static List<String> labels(DocumentValue list) {
        return words(list, "one label, as key or key=value; write several as [gpu, disk=ssd]");
    }

    static <T> Map<String, T> mapping(DocumentValue mapping, String wanted, Function<DocumentValue, T> reader) {
        Map<String, T> read = new LinkedHashMap<>();
        mapping.entries(wanted).forEach((key, value) -> read.put(key, reader.apply(value)));
        return Collections.unmodifiableMap(read);
    }

    /** A list without its brackets would otherwise be read as one name that nobody has. */
    private static List<String> words(DocumentValue list, String wanted) {
        List<String> words = new ArrayList<>();
        for (DocumentValue item : list.items()) {
            String word = item.text(wanted).strip();
            if (word.isEmpty() || (list.isSingle() && word.chars().anyMatch(c -> c == ',' || c == ' '))) {
                throw item.mustBe(wanted);
            }
            words.add(word);
        }
        return List.copyOf(words);
    }

    private static ResourceSpec resources(DocumentValue entry) {
        Map<String, String> amounts =
                mapping(entry, "a mapping like {memory: 8Gi, vcores: 4}", amount -> amount.text("an amount"));
        return entry.check(() -> ResourceSpec.parse(amounts));
    }

    private static PartitionSettings partition(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {min: 50%, max: 75%}");
        Share min = fields.get("min").map(ShareText::read).orElse(Share.UNSET);
        Share max = fields.get("max").map(ShareText::read).orElse(null);
        Double weight = fields.get("weight").map(DocumentValue::number).orElse(null);
        Double masterShare =
                fields.get("maxMasterShare").map(ShareText::readFraction).orElse(null);
        fields.refuseOthers();
        return entry.check(() -> new PartitionSettings(min, max, weight, masterShare));
    }

    private static UserLimit userLimit(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {minPercent: 25, factor: 2}");
        double minPercent = fields.get("minPercent").map(DocumentValue::number).orElse(100.0);
        Double factor = fields.get("factor").map(DocumentValue::number).orElse(null);
        fields.refuseOthers();
        return entry.check(() -> new UserLimit(minPercent, factor));
    }

    private static Preemption preemption(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {belowMinFor: 30s} or {preemptible: false}");
        Preemption preemption = new Preemption(
                fields.get("belowMinFor").map(DocumentValue::duration).orElse(null),
                fields.get("belowFairShareFor").map(DocumentValue::duration).orElse(null),
                fields.get("fairShareThreshold").map(ShareText::readFraction).orElse(null),
                fields.get("preemptible").map(DocumentValue::flag).orElse(null),
                fields.get("belowUserShareFor").map(DocumentValue::duration).orElse(null),
                fields.get("belowUserLimitFor").map(DocumentValue::duration).orElse(null));
        fields.refuseOthers();
        return preemption;
    }

    private static Fairness fairness(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {userHalfLife: 12h} or {between: applications}");
        Fairness.Between between = fields.get("between")
                .map(value -> value.oneOf(List.of(Fairness.Between.values()), YamlWriter::word))
                .orElse(null);
        Map<String, Double> weights = fields.get("userWeights")
                .map(value -> mapping(value, "a mapping like {alice: 2}", DocumentValue::number))
                .orElse(Map.of());
        Duration users = fields.get("userHalfLife").map(DocumentValue::duration).orElse(null);
        Duration queues =
                fields.get("queueHalfLife").map(DocumentValue::duration).orElse(null);
        fields.refuseOthers();
        return entry.check(() -> new Fairness(between, weights, users, queues));
    }

    private static Priorities priorities(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {max: 10, acrossUsers: true}");
        Integer byDefault = fields.get("default").map(SettingsReader::priority).orElse(null);
        Integer max = fields.get("max").map(SettingsReader::priority).orElse(null);
        Optional<Boolean> acrossUsers = fields.get("acrossUsers").map(DocumentValue::flag);
        List<Priorities.Allowance> allowed = fields.get("allowed")
                .map(list ->
                        list.items().stream().map(SettingsReader::allowance).toList())
                .orElse(null);
        fields.refuseOthers();
        if (acrossUsers.orElse(false) && max == null) {
            throw entry.invalid("acrossUsers needs a max beside it, or any user could outbid all others");
        }
        return new Priorities(byDefault, max, acrossUsers.orElse(null), allowed);
    }

    private static Lifetimes lifetimes(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {default: 1h, max: 2d}");
        Lifetimes lifetimes = new Lifetimes(
                fields.get("default").map(DocumentValue::duration).orElse(null),
                fields.get("max").map(DocumentValue::duration).orElse(null));
        fields.refuseOthers();
        return lifetimes;
    }

    private static Priorities.Allowance allowance(DocumentValue entry) {
        DocumentFields fields = entry.fields("a mapping like {users: [alice, \"@ops\"], max: 10}");
        Optional<AccessList> users = fields.getEvenIfEmpty("users").map(SettingsReader::accessList);
        Optional<Integer> max = fields.get("max").map(SettingsReader::priority);
        Integer byDefault = fields.get("default").map(SettingsReader::priority).orElse(null);
        fields.refuseOthers();
        if (users.isEmpty() || max.isEmpty()) {
            throw entry.invalid("an entry of allowed needs both users and max");
        }
        return new Priorities.Allowance(users.get(), max.get(), byDefault);
    }

    private static int priority(DocumentValue value) {
        double number = value.number();
        if (number != (int) number) {
            throw value.mustBe("a whole number from " + Integer.MIN_VALUE + " to " + Integer.MAX_VALUE);
        }
        return (int) number;
    }
}
