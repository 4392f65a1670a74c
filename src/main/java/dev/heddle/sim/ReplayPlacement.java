package dev.heddle.sim;

import dev.heddle.queuefile.QueueFile;
import dev.heddle.scheduler.QueuePlacement;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.PlacementRule.Kind;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.queue.Submitter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Places jobs although a trace does not tell its users' groups. No submit list refuses a job, and a rule that depends on
 * groups yields the job's recorded queue if some group would lead there. To that end, such a rule gets a stand-in that
 * yields the named queue for a made-up group, and the job is submitted as a member of that group.
 */
final class ReplayPlacement {
    /** Stands for any group in a queue's path. No name has a control character. */
    private static final String ANY = "\0";

    private record Recorded(String user, String queue) {}

    private final QueueFile file;
    private final List<PlacementRule> rules = new ArrayList<>();
    private final Map<String, PlacementRule> byMadeUpGroup = new LinkedHashMap<>();
    private final Map<String, QueueConfig> declared = new HashMap<>();
    private final Map<Recorded, List<String>> known = new HashMap<>();

    ReplayPlacement(QueueFile file) {
        this.file = file;
        declare(QueueConfig.ROOT, file.config().root());
        for (PlacementRule rule : file.config().placement()) {
            boolean groupInPath = paths(rule, "user").stream().anyMatch(path -> path.contains(ANY));
            if (!groupInPath) {
                rules.add(rule);
            }
            if (rule.kind() != Kind.REJECT && (groupInPath || isForGroups(rule))) {
                String group = "rule " + byMadeUpGroup.size();
                byMadeUpGroup.put(group, rule);
                AccessList members = new AccessList(List.of("@" + group));
                rules.add(new PlacementRule(Kind.SPECIFIED, members, null, null, rule.createsQueues()));
            }
        }
    }

    /** The file for the manager. */
    QueueFile queueFile() {
        QueueConfig root = file.config().root().withEveryQueue(queue -> queue.submit = null);
        return new QueueFile(
                new SchedulerConfig(root, rules, file.config().cluster()), file.text(), file.format(), file.warnings());
    }

    /** The queue that the job is to name. */
    @Nullable
    String queueOf(WorkloadJob job) {
        return file.equals(QueueFile.DEFAULT) ? null : job.queue();
    }

    /** The groups with which the job is to be submitted. */
    List<String> groupsOf(WorkloadJob job) {
        if (job.queue() == null || byMadeUpGroup.isEmpty()) {
            return List.of();
        }
        return known.computeIfAbsent(
                new Recorded(job.user(), job.queue()),
                recorded -> byMadeUpGroup.entrySet().stream()
                        .filter(entry -> mayYield(entry.getValue(), recorded))
                        .map(Map.Entry::getKey)
                        .toList());
    }

    private boolean mayYield(PlacementRule rule, Recorded job) {
        String path = QueueConfig.fullPath(job.queue);
        boolean applies = rule.who() == null || isForGroups(rule) || rule.who().names(job.user, List.of());
        return applies
                && (rule.kind() == Kind.SPECIFIED
                        || paths(rule, job.user).stream().anyMatch(each -> matches(rule, each, path)))
                && mayBeLeaf(path, rule.createsQueues());
    }

    /** A rule's own queue may be given by a leaf's name alone. */
    private static boolean matches(PlacementRule rule, String pattern, String path) {
        if (!pattern.contains(ANY)) {
            return path.equals(QueueConfig.fullPath(pattern))
                    || (rule.kind() == Kind.QUEUE && !pattern.contains(".") && path.endsWith("." + pattern));
        }
        return path.matches(Arrays.stream(QueueConfig.fullPath(pattern).split(ANY, -1))
                .map(Pattern::quote)
                .collect(Collectors.joining("[^.]+")));
    }

    /** A stand-in that yielded nothing would keep the job out of the default queue, as a mistyped name does. */
    private boolean mayBeLeaf(String path, boolean created) {
        String nearest = path;
        QueueConfig queue = declared.get(nearest);
        while (queue == null) {
            nearest = nearest.substring(0, nearest.lastIndexOf('.'));
            queue = declared.get(nearest);
        }
        return nearest.equals(path) ? queue.isLeaf() : created && !queue.isLeaf();
    }

    private void declare(String path, QueueConfig queue) {
        declared.put(path, queue);
        queue.children().forEach(child -> declare(path + "." + child.name(), child));
    }

    private static List<String> paths(PlacementRule rule, String user) {
        return QueuePlacement.pathsOf(rule, new Submitter(user, List.of(ANY, ANY)));
    }

    private static boolean isForGroups(PlacementRule rule) {
        return rule.who() != null && rule.who().entries().stream().anyMatch(entry -> entry.startsWith("@"));
    }
}
