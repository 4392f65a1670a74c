package dev.heddle.queuefile.hadoop;

import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.site.HadoopSetting;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The templates of {@code auto-queue-creation-v2} for one declared parent. YARN has one for the leaves that it creates
 * directly below, one for the parents, and one for those parents' leaves. Heddle has one for all, from which a created
 * parent passes a few keys on to its leaves. This class names the keys that therefore act otherwise here.
 */
final class FlexibleTemplates {
    private static final String LEAF = "leaf-template.";
    private static final String PARENT = "parent-template.";
    private static final String BOTH = "template.";

    /** A created parent's leaves have no guarantee for it to multiply, as {@link CapacityLimits} reports. */
    private static final String FACTOR = "user-limit-factor";

    /** The keys that YARN reads only on a leaf, and that reach a leaf below a created parent here. */
    private static final Set<String> PASSED_ON = Set.of(
            "ordering-policy",
            "minimum-user-limit-percent",
            "maximum-am-resource-percent",
            "default-application-priority",
            "acl_application_max_priority");

    private final CapacityQueue parent;
    private final String path;
    private final TranslationWarnings warnings;

    /** How far below the parent mappings create leaves. */
    private final Set<Integer> levels = new HashSet<>();

    /** Whether an application may create any queue by naming it. */
    private boolean named;

    FlexibleTemplates(CapacityQueue parent, List<PlacementRule> rules, TranslationWarnings warnings) {
        this.parent = parent;
        this.path = parent.path();
        this.warnings = warnings;
        rules.stream().filter(PlacementRule::createsQueues).forEach(this::note);
    }

    private void note(PlacementRule rule) {
        if (rule.kind() == PlacementRule.Kind.SPECIFIED) {
            named = true;
            return;
        }
        String[] own = path.split("\\.", -1);
        String[] names =
                Objects.requireNonNullElse(rule.parent(), QueueConfig.ROOT).split("\\.", -1);
        for (int i = 0; i < own.length; i++) {
            if (i == names.length || !(names[i].equals(own[i]) || names[i].startsWith("%"))) {
                return;
            }
        }
        if (names.length == own.length
                || parent.children().stream().noneMatch(child -> child.name().equals(names[own.length]))) {
            levels.add(names.length - own.length + 1);
        }
    }

    /** Whether all that mappings create directly below is parents, so that the one template can be theirs. */
    boolean areForParents() {
        return levels.equals(Set.of(2));
    }

    QueueKeys ofLeaves() {
        return keys(path, LEAF, BOTH);
    }

    QueueKeys ofParents() {
        return keys(path, PARENT, BOTH);
    }

    QueueKeys ofLowerLeaves() {
        return keys(path + ".*", LEAF, BOTH);
    }

    /** For when the template was made of {@link #ofLeaves}. */
    void warnAsLeaves() {
        if (!named && levels.stream().allMatch(level -> level == 1)) {
            return;
        }
        String also = "also holds for a parent that is created below " + path
                + ", or for its leaves; in YARN it is only for leaves directly below";
        Stream.concat(settings(keys(path, LEAF), key -> true), settings(keys(path, BOTH), FlexibleTemplates::isForLeaf))
                .forEach(setting -> warnings.add(setting, also));
        String why = "a created parent takes the template of the leaves beside it, and passes some of it on";
        noEffect(settings(keys(path, PARENT), key -> true), why);
        noEffect(settings(ofLowerLeaves(), key -> true), why);
    }

    /** For when the template was made of {@link #ofParents} and {@link #ofLowerLeaves}. */
    void warnAsParents() {
        String why =
                "mappings create only parents directly below it, whose leaves take the templates of " + path + ".*";
        noEffect(settings(keys(path, LEAF), key -> true), why);
        noEffect(settings(ofParents(), FlexibleTemplates::isForLeaf), why);
        noEffect(
                Stream.concat(
                        settings(ofLowerLeaves(), key -> !PASSED_ON.contains(key) && !key.equals(FACTOR)),
                        properties().find(CapacityFile.PREFIX + "global-queue-max-application").stream()),
                "a created parent's leaves take only an ordering, priorities, a minimum user limit and a masters' share");
        if (named) {
            parent.keys()
                    .find("auto-queue-creation-v2.enabled")
                    .ifPresent(enabled -> warnings.add(
                            enabled,
                            "gives a new leaf that an application names directly below " + path
                                    + " the templates of the mappings' parents and their leaves"));
        }
    }

    private static boolean isForLeaf(String key) {
        return PASSED_ON.contains(key) || key.equals(FACTOR) || key.equals("maximum-applications");
    }

    private void noEffect(Stream<HadoopSetting> settings, String why) {
        settings.forEach(setting -> warnings.add(setting, "has no effect below " + path + ": " + why));
    }

    private Stream<HadoopSetting> settings(QueueKeys keys, Predicate<String> wanted) {
        return keys.prefixes().stream()
                .flatMap(prefix -> properties().keysAfter(prefix).stream()
                        .filter(wanted)
                        .map(key -> properties().mention(prefix + key)));
    }

    /** A template may be written for {@code root.a.b}, {@code root.a.*} or {@code root.*.*}. */
    private QueueKeys keys(String owner, String... kinds) {
        List<String> paths = new ArrayList<>(List.of(owner));
        String[] names = owner.split("\\.");
        for (int i = names.length - 1; i > 0; i--) {
            names[i] = "*";
            paths.add(String.join(".", names));
        }
        return new QueueKeys(
                properties(),
                Stream.of(kinds)
                        .flatMap(kind -> paths.stream()
                                .map(each -> CapacityFile.PREFIX + each + ".auto-queue-creation-v2." + kind))
                        .distinct()
                        .toList());
    }

    private HadoopProperties properties() {
        return parent.keys().properties();
    }
}
