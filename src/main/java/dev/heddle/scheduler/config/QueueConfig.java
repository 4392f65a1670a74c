package dev.heddle.scheduler.config;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A queue and those below it. One with neither children nor a template is a leaf, and holds applications.
 *
 * @param template the settings of queues that are created below it on demand; they get the defaults if it is null
 */
public record QueueConfig(
        String name,
        QueueSettings settings,
        List<QueueConfig> children,
        @Nullable QueueSettings template) {
    public static final String ROOT = "root";
    public static final int MAX_QUEUES = 10_000;
    public static final int MAX_DEPTH = 16;

    private static final Pattern NAME = Pattern.compile("[^.\\p{Cntrl}]{1,128}");

    public QueueConfig {
        children = List.copyOf(children);
        if (!isName(name)) {
            throw new IllegalArgumentException(
                    "a queue is named \"" + name + "\"; give it 1 to 128 characters without dots");
        }
        Set<String> names = new HashSet<>();
        for (QueueConfig child : children) {
            if (!names.add(child.name)) {
                throw new IllegalArgumentException(name + " has two queues named " + child.name + "; rename one");
            }
        }
    }

    public static QueueConfig of(String name, QueueConfig... children) {
        return new QueueConfig(name, QueueSettings.DEFAULT, List.of(children), null);
    }

    public static boolean isName(String text) {
        return NAME.matcher(text).matches() && text.equals(text.strip());
    }

    /** The path with {@code root.} in front, if that was left out. */
    public static String fullPath(String path) {
        return path.equals(ROOT) || path.startsWith(ROOT + ".") ? path : ROOT + "." + path;
    }

    public QueueConfig with(Consumer<QueueSettings.Builder> change) {
        return new QueueConfig(name, settings.with(change), children, template);
    }

    /** This tree with the same change to every queue and template. */
    public QueueConfig withEveryQueue(Consumer<QueueSettings.Builder> change) {
        return new QueueConfig(
                name,
                settings.with(change),
                children.stream().map(child -> child.withEveryQueue(change)).toList(),
                template == null ? null : template.with(change));
    }

    /** The labels of the partitions that it, a queue below it or a template names. */
    public SortedSet<String> partitions() {
        SortedSet<String> labels = new TreeSet<>(settings.partitions().keySet());
        if (template != null) {
            labels.addAll(template.partitions().keySet());
        }
        children.forEach(child -> labels.addAll(child.partitions()));
        return labels;
    }

    /** This tree with the settings that hold in a partition. */
    public QueueConfig in(String partition) {
        return new QueueConfig(
                name,
                settings.in(partition),
                children.stream().map(child -> child.in(partition)).toList(),
                template == null ? null : template.in(partition));
    }

    public boolean isLeaf() {
        return children.isEmpty() && template == null && !name.equals(ROOT);
    }
}
