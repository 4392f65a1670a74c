package dev.heddle.queuefile;

import dev.heddle.json.SpellingSuggestions;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.PlacementRule.Kind;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds placement rules that make no sense, can never yield a queue, or are never reached. */
final class RuleChecks {
    private static final String DEFAULT_QUEUE = "default";
    private static final Pattern VARIABLE = Pattern.compile("%(user|primaryGroup|secondaryGroup)");

    private final List<PlacementRule> rules;
    private final ValidationFindings findings;
    private final Map<String, DeclaredQueue> byPath;
    private final Map<String, List<DeclaredQueue>> leavesByName;

    RuleChecks(DeclaredQueue root, List<PlacementRule> rules, ValidationFindings findings) {
        this.rules = rules;
        this.findings = findings;
        byPath = root.andBelow()
                .collect(Collectors.toMap(DeclaredQueue::path, queue -> queue, (first, second) -> first, TreeMap::new));
        leavesByName = root.andBelow()
                .filter(queue -> queue.queue().isLeaf())
                .collect(Collectors.groupingBy(leaf -> leaf.queue().name()));
    }

    void check() {
        checkSomethingCanRun();
        String last = null;
        boolean afterSpecified = false;
        for (int index = 0; index < rules.size(); index++) {
            PlacementRule rule = rules.get(index);
            String place = "placement[" + index + "]";
            String where = place + " (" + RuleKeyword.of(rule).word() + ")";
            checkSense(rule, place, where);
            if (last != null) {
                findings.warn(where + " is never reached, as " + last + " decides every case; move it up or remove it");
                continue;
            }
            boolean alwaysDecides = rule.kind() == Kind.REJECT || findsItsQueue(rule, where);
            // The default rule passes over an application whose own choice of queue does not exist.
            boolean mayPass = rule.who() != null || (afterSpecified && RuleKeyword.of(rule) == RuleKeyword.DEFAULT);
            afterSpecified |= rule.kind() == Kind.SPECIFIED;
            if (alwaysDecides && !mayPass) {
                last = where;
            }
        }
    }

    private void checkSomethingCanRun() {
        boolean creates = rules.stream().anyMatch(PlacementRule::createsQueues);
        if (leavesByName.isEmpty() && !creates) {
            findings.mistake(
                    "queues",
                    "queues: there is no leaf queue and no placement rule creates one, so nothing could run;"
                            + " add one, as in queues: [{name: default}]");
        } else if (rules.stream().allMatch(rule -> rule.kind() == Kind.REJECT)) {
            findings.mistake(
                    "placement", "placement: no rule yields a queue, so nothing could run; add {rule: specified}");
        } else if (rules.stream().allMatch(rule -> rule.kind() == Kind.SPECIFIED)) {
            findings.warn("an application that names no queue is refused, as no rule leads it to a default queue");
        }
        for (DeclaredQueue queue : byPath.values()) {
            QueueSettings template = queue.queue().template();
            if (!creates && template != null && !template.equals(QueueSettings.DEFAULT)) {
                findings.warn(queue.path() + ": children has no effect, as no placement rule has create: true");
            }
        }
    }

    private void checkSense(PlacementRule rule, String place, String where) {
        if (rule.kind() == Kind.REJECT && (rule.create() || rule.parent() != null)) {
            findings.mistake(place, where + " yields no queue; remove its parent and create");
        }
        if (rule.kind() == Kind.SECONDARY_GROUP && rule.create()) {
            findings.warn(where + ": create has no effect, as the rule picks a group that has a queue; remove it");
        }
        if (rule.who() != null && rule.who().entries().isEmpty()) {
            findings.mistake(
                    place, where + ": users is empty, so it applies to nobody; name some, or leave users out for all");
        }
        checkPath(rule.queue(), place, where + ": queue");
        checkPath(rule.parent(), place, where + ": parent");
    }

    private void checkPath(@Nullable String path, String place, String where) {
        if (path == null) {
            return;
        }
        String literal = VARIABLE.matcher(path).replaceAll("x");
        List<String> names = List.of(literal.split("\\.", -1));
        if (names.size() > QueueConfig.MAX_DEPTH + 1 || !names.stream().allMatch(QueueConfig::isName)) {
            findings.mistake(place, where + " is \"" + path + "\"; it must be a queue's name or a path like eng.ci");
        } else if (literal.contains("%")) {
            findings.mistake(
                    place, where + " is \"" + path + "\"; the variables are %user, %primaryGroup and %secondaryGroup");
        }
    }

    /** Whether the rule yields a queue for every submitter. Warns if it can never yield one. */
    private boolean findsItsQueue(PlacementRule rule, String where) {
        String parentPath = QueueConfig.fullPath(Objects.requireNonNullElse(rule.parent(), QueueConfig.ROOT));
        if (VARIABLE.matcher(parentPath).find()) {
            return false;
        }
        DeclaredQueue parent = byPath.get(parentPath);
        if (parent == null && !rule.createsQueues()) {
            findings.warn(where + ": there is no queue " + parentPath + suggestion(parentPath));
            return false;
        } else if (parent != null && parent.queue().isLeaf()) {
            findings.warn(where + " has no effect, as its parent " + parentPath + " is a leaf; give that children: {}");
            return false;
        }
        String name = Objects.requireNonNullElse(rule.queue(), DEFAULT_QUEUE);
        if (rule.kind() != Kind.QUEUE || VARIABLE.matcher(name).find()) {
            return false;
        }
        return findsLeaf(rule, where, name.equals(QueueConfig.fullPath(name)) ? name : parentPath + "." + name, name);
    }

    private boolean findsLeaf(PlacementRule rule, String where, String path, String name) {
        DeclaredQueue queue = byPath.get(path);
        if (queue != null) {
            if (!queue.queue().isLeaf()) {
                findings.warn(where + " has no effect, as " + path + " is a parent; name one of its leaves");
            }
            return queue.queue().isLeaf();
        } else if (rule.create()
                || (rule.parent() == null
                        && leavesByName.getOrDefault(name, List.of()).size() == 1)) {
            return true;
        }
        findings.warn(
                rule.queue() == null
                        ? "there is no queue " + path + " for applications that name none; add it, or a placement rule"
                                + " for them"
                        : where + ": there is no queue " + path + suggestion(path));
        return false;
    }

    /** A spelling suggestion. Each costs a pass over all queues, so a file with very many rules gets none. */
    private String suggestion(String path) {
        Optional<String> meant =
                rules.size() > 100 ? Optional.empty() : SpellingSuggestions.nearest(path, byPath.keySet());
        return meant.map(each -> "; did you mean " + each + "?").orElse("; add it, or set create: true");
    }
}
