package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ResourceSpec;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.AccessList;
import dev.heddle.scheduler.config.Lifetimes;
import dev.heddle.scheduler.config.PlacementRule;
import dev.heddle.scheduler.config.Priorities;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.queue.LimitChecker;
import dev.heddle.scheduler.queue.QueueTree;
import dev.heddle.scheduler.queue.RuleQueuePaths;
import dev.heddle.scheduler.queue.Submitter;
import dev.heddle.scheduler.state.Queue;
import dev.heddle.scheduler.state.SchedulerApp;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the queue for a new or a moved application, by the placement rules and access lists, and tells what that queue
 * allows. It changes nothing.
 */
public final class QueuePlacement {
    private static final int MAX_NAMES_SHOWN = 20;

    private final SchedulerCore core;
    private final QueueTree queues;

    QueuePlacement(SchedulerCore core) {
        this.core = core;
        this.queues = core.queues;
    }

    /**
     * The full path of the leaf that a new application would go to, which {@link Scheduler#addApp} may have yet to create.
     *
     * @throws ProblemException 400 for an unknown queue, 403 for an access list or a rule that rejects, 409 for a queue
     *     that is stopped or full
     */
    public String place(Submitter who, @Nullable String requested) {
        Queue leaf = byRules(core.config.placement(), who, requested == null || requested.isBlank() ? null : requested);
        if (!maySubmit(who, leaf)) {
            throw notOnTheList(who, leaf);
        }
        checkIsOpen(leaf, null);
        return leaf.path();
    }

    /**
     * The full path of an existing leaf to which the owner may submit, or which the caller administers. No placement
     * rule runs.
     *
     * @throws ProblemException as {@link #place} does
     */
    public String placeMove(AppId id, Submitter owner, Submitter caller, String requested) {
        SchedulerApp app = core.apps.get(id);
        Queue from = app == null ? null : app.queue();
        Queue leaf = existing(requested);
        if (!leaf.equals(from)) {
            if (!maySubmit(owner, leaf) && !administers(caller, leaf)) {
                throw notOnTheList(owner, leaf);
            }
            checkIsOpen(leaf, from);
        }
        return leaf.path();
    }

    /** The names or paths that a rule stands for, given this submitter and no named queue. They need not exist. */
    public static List<String> pathsOf(PlacementRule rule, Submitter who) {
        return RuleQueuePaths.of(rule, who, null);
    }

    /** Whether the admin list of the queue, or of one above it, names the submitter. The queue may have gone. */
    public boolean administers(Submitter who, String queuePath) {
        return administers(who, queues.nearest(queuePath));
    }

    /** @throws ProblemException 400 if the queue, or one above it, allows no container of this size */
    public void checkSize(String queuePath, Resources size) {
        for (Queue queue = queues.preview(fullPath(queuePath)); queue != null; queue = queue.parent()) {
            ResourceSpec max = queue.settings().maxContainer();
            if (max != null && LimitChecker.exceeds(size, max)) {
                throw ProblemException.invalid("a container of " + size + " is larger than the maxContainer of "
                        + queue.path() + ", " + max + "; ask for less, or use another queue");
            }
        }
    }

    /**
     * The most that one container in the queue can get. {@code otherwise} holds where no maxContainer does, and a
     * resource that no node offers yet is limited by these two alone. Nodes that are out of service count, since after
     * a restart they come back one by one, and a master whose request is refused meanwhile fails.
     */
    public Resources largestContainer(String queuePath, Resources otherwise) {
        Resources most = queues.nearest(fullPath(queuePath)).maxContainer().over(otherwise);
        Map<String, Long> offered = core.nodes.largestKnown().amounts();
        offered.values().removeIf(amount -> amount == 0);
        return most.min(new ResourceSpec(offered).over(most));
    }

    /** Of the leaf at this path, which {@link Scheduler#addApp} may have yet to create. */
    public Priorities prioritiesOf(String queuePath) {
        return queues.preview(fullPath(queuePath)).rules().priorities();
    }

    public Lifetimes lifetimesOf(String queuePath) {
        return queues.preview(fullPath(queuePath)).rules().lifetimes();
    }

    String fullPath(String queue) {
        return queue.equals(QueueConfig.fullPath(queue))
                ? queue
                : existing(queue).path();
    }

    /** By its path, with or without {@code root.}, or by its own name if no other leaf has that. */
    private Queue existing(String name) {
        Queue leaf = lookUp(name);
        if (leaf == null) {
            throw unknown(name);
        }
        return leaf;
    }

    private static boolean administers(Submitter who, Queue queue) {
        return queue.lineage().anyMatch(each -> names(each.settings().admin(), who));
    }

    private Queue byRules(List<PlacementRule> rules, Submitter who, @Nullable String requested) {
        String missing = null;
        for (int i = 0; i < rules.size(); i++) {
            PlacementRule rule = rules.get(i);
            if (rule.who() != null && !names(rule.who(), who)) {
                continue;
            }
            Queue leaf = null;
            if (rule.kind() == PlacementRule.Kind.REJECT) {
                throw ProblemException.forbidden("the placement rules reject this application of " + who.user()
                        + (missing == null ? "" : ", as there is no queue \"" + missing + "\"")
                        + "; name a queue that you may use, or ask an administrator for one");
            } else if (rule.kind() == PlacementRule.Kind.SPECIFIED) {
                // Many clients send "default" when their user has named nothing.
                if (requested != null && !(requested.equals(RuleQueuePaths.DEFAULT) && i + 1 < rules.size())) {
                    leaf = yieldOf(rule, who, requested);
                    missing = requested;
                }
            } else if (missing == null || rule.kind() != PlacementRule.Kind.QUEUE || rule.queue() != null) {
                // A mistyped name must not end up in the default queue unnoticed.
                leaf = yieldOf(rule, who, null);
            }
            if (leaf != null) {
                return leaf;
            }
        }
        String name = Objects.requireNonNullElse(requested, RuleQueuePaths.DEFAULT);
        throw lookUp(name) == null
                ? unknown(name)
                : ProblemException.invalid("no placement rule yields a queue for " + who.user()
                        + "; name another queue, or ask an administrator for a rule");
    }

    private @Nullable Queue yieldOf(PlacementRule rule, Submitter who, @Nullable String requested) {
        List<String> names = RuleQueuePaths.of(rule, who, requested);
        boolean byShortName = rule.kind() == PlacementRule.Kind.SPECIFIED || rule.kind() == PlacementRule.Kind.QUEUE;
        for (String name : names) {
            Queue queue = byShortName ? lookUp(name) : queues.find(QueueConfig.fullPath(name));
            if (queue != null && queue.isLeaf()) {
                return queue;
            }
        }
        if (!rule.createsQueues() || names.isEmpty()) {
            return null;
        }
        String path = QueueConfig.fullPath(names.get(0));
        return requested != null && leavesParent(rule, who, path) ? null : toCreate(path);
    }

    /** Whether the path is outside the rule's parent, where a submitter must not be able to create a queue. */
    private static boolean leavesParent(PlacementRule rule, Submitter who, String path) {
        return rule.parent() != null
                && pathsOf(rule, who).stream().noneMatch(parent -> path.startsWith(QueueConfig.fullPath(parent) + "."));
    }

    private @Nullable Queue toCreate(String path) {
        Queue ancestor = queues.nearest(path);
        if (ancestor.isLeaf() || ancestor.path().equals(path)) {
            return null;
        }
        List<String> names = List.of(path.split("\\.", -1));
        if (names.size() > QueueConfig.MAX_DEPTH || !names.stream().allMatch(QueueConfig::isName)) {
            throw ProblemException.invalid("queue \"" + path + "\" cannot be created; a path has at most "
                    + QueueConfig.MAX_DEPTH + " names, each of 1 to 128 characters");
        }
        Queue leaf = queues.preview(path);
        if (queues.all().size() + leaf.depth() - ancestor.depth() > QueueConfig.MAX_QUEUES) {
            throw ProblemException.conflict("queue \"" + path + "\" cannot be created, as there may be only "
                    + QueueConfig.MAX_QUEUES + " queues; name one that exists, or try again later");
        }
        return leaf;
    }

    private @Nullable Queue lookUp(String name) {
        Queue exact = queues.find(QueueConfig.fullPath(name));
        if (exact != null && exact.isLeaf()) {
            return exact;
        }
        Set<Queue> named = queues.leavesNamed(name);
        if (named.size() > 1) {
            throw listing(name, "is the name of several queues", named);
        }
        return named.stream().findFirst().orElse(null);
    }

    /** A queue that holds the application already does not count it twice. */
    private static void checkIsOpen(Queue leaf, @Nullable Queue from) {
        if (leaf.isStopped()) {
            throw ProblemException.conflict(
                    leaf.path() + " is stopped and takes no new applications; use another queue");
        }
        for (Queue queue = leaf; queue != null; queue = queue.parent()) {
            Integer max = queue.settings().maxApps();
            if (max != null
                    && queue.apps() >= max
                    && (from == null || from.lineage().noneMatch(queue::equals))) {
                throw ProblemException.conflict(queue.path() + " is full, with " + queue.apps() + " of its maxApps of "
                        + max + "; try again when an application has ended, or use another queue");
            }
        }
    }

    private static boolean maySubmit(Submitter who, Queue leaf) {
        return leaf.lineage().allMatch(queue -> queue.settings().submit() == null)
                || leaf.lineage().anyMatch(queue -> names(queue.settings().submit(), who))
                || administers(who, leaf);
    }

    private static boolean names(@Nullable AccessList list, Submitter who) {
        return list != null && list.names(who.user(), who.groups());
    }

    private static ProblemException notOnTheList(Submitter who, Queue leaf) {
        return ProblemException.forbidden(who.user() + " may not submit to " + leaf.path()
                + "; use another queue, or ask to be put on its submit list");
    }

    private ProblemException unknown(String name) {
        boolean exists = queues.find(QueueConfig.fullPath(name)) != null;
        List<Queue> open = queues.all().stream()
                .filter(queue -> queue.isLeaf() && !queue.isStopped())
                .toList();
        return listing(name, exists ? "holds other queues, not applications" : "does not exist", open);
    }

    private static ProblemException listing(String name, String fault, Collection<Queue> choices) {
        String shown = choices.stream()
                .limit(MAX_NAMES_SHOWN)
                .map(queue -> queue.path())
                .collect(Collectors.joining(", "));
        String more = choices.size() > MAX_NAMES_SHOWN ? " and " + (choices.size() - MAX_NAMES_SHOWN) + " more" : "";
        String advice = choices.isEmpty() ? "no queue takes applications now" : "use one of: " + shown + more;
        return ProblemException.invalid("queue \"" + name + "\" " + fault + "; " + advice);
    }
}
