package dev.heddle.scheduler.queue;

import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.QueueConfig;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queue names that a placement rule stands for, once a submitter's names are filled in. */
public final class RuleQueuePaths {
    public static final String DEFAULT = "default";

    private static final String SECONDARY_GROUP = "%secondaryGroup";
    private static final Pattern VARIABLE = Pattern.compile("%user|%primaryGroup|%secondaryGroup");

    private RuleQueuePaths() {}

    /** Whether the rule creates a queue at this path for some submitter. */
    static boolean mayCreate(PlacementRule rule, String path) {
        String pattern = Arrays.stream(VARIABLE.split(QueueConfig.fullPath(patternOf(rule)), -1))
                .map(Pattern::quote)
                .collect(Collectors.joining("[^.]+"));
        return rule.createsQueues() && (rule.kind() == PlacementRule.Kind.SPECIFIED || path.matches(pattern));
    }

    /** The queues to try: usually one, one a group for {@code %secondaryGroup}, and none without the group needed. */
    public static List<String> of(PlacementRule rule, Submitter who, @Nullable String requested) {
        List<String> secondary = who.groups().stream().skip(1).toList();
        String pattern = requested != null ? Objects.requireNonNullElse(rule.parent(), "") : patternOf(rule);
        if (pattern.contains("%primaryGroup") && who.groups().isEmpty()) {
            return List.of();
        }
        return (pattern.contains(SECONDARY_GROUP) ? secondary : List.of(""))
                .stream()
                        .map(group -> fill(pattern, who, group))
                        .map(name -> requested == null ? name : below(name, requested))
                        .toList();
    }

    private static String patternOf(PlacementRule rule) {
        String parent = Objects.requireNonNullElse(rule.parent(), "");
        return switch (rule.kind()) {
            case USER -> below(parent, "%user");
            case GROUP -> below(parent, "%primaryGroup");
            case SECONDARY_GROUP -> below(parent, SECONDARY_GROUP);
            case QUEUE -> below(parent, Objects.requireNonNullElse(rule.queue(), DEFAULT));
            case SPECIFIED, REJECT -> parent;
        };
    }

    private static String below(String parent, String name) {
        return parent.isEmpty() || name.startsWith(QueueConfig.ROOT + ".") ? name : parent + "." + name;
    }

    private static String fill(String pattern, Submitter who, String secondaryGroup) {
        // The path is made full first, or a user named root would stand for the top queue.
        String full = pattern.startsWith("%") ? QueueConfig.fullPath(pattern) : pattern;
        return VARIABLE.matcher(full).replaceAll(variable -> {
            String value = switch (variable.group()) {
                case "%user" -> who.user();
                case SECONDARY_GROUP -> secondaryGroup;
                default -> who.groups().get(0);
            };
            return Matcher.quoteReplacement(value.replace(".", "_dot_"));
        });
    }
}
