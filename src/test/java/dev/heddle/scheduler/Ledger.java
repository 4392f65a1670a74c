package dev.heddle.scheduler;

import dev.heddle.api.AppId;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.config.ClusterSettings;
import dev.heddle.scheduler.config.PartitionSettings;
import dev.heddle.scheduler.config.QueueConfig;
import dev.heddle.scheduler.config.QueueSettings;
import dev.heddle.scheduler.config.SchedulerConfig;
import dev.heddle.scheduler.config.Share;
import dev.heddle.scheduler.state.Allocation;
import dev.heddle.scheduler.state.NodeSpec;
import dev.heddle.scheduler.state.ResourceRequest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A test's own books: what it told the scheduler and what it was granted, with every sum worked out afresh. */
final class Ledger {
    static final List<String> RESOURCES = List.of(Resources.MEMORY_MB, Resources.VCORES, Resources.GPU);

    final Map<NodeId, NodeSpec> nodes = new LinkedHashMap<>();
    final Map<AppId, App> apps = new LinkedHashMap<>();
    final List<Allocation> running = new ArrayList<>();
    final NavigableMap<String, QueueSettings> queues;
    ClusterSettings cluster;

    static final class App {
        final AppId id;
        final String user;
        final Map<String, ResourceRequest> requests = new TreeMap<>();
        final Map<String, Integer> outstanding = new HashMap<>();
        final Set<String> blacklist = new HashSet<>();
        String queue;
        int priority;
        boolean admitted;

        App(AppId id, String user, String queue) {
            this.id = id;
            this.user = user;
            this.queue = queue;
        }

        boolean isIn(String path) {
            return queue.startsWith(path);
        }

        List<ResourceRequest> waiting() {
            return requests.values().stream()
                    .filter(request -> outstanding.get(request.askId()) > 0)
                    .toList();
        }

        int members(ResourceRequest request) {
            return request.placement().gang() ? outstanding.get(request.askId()) : 1;
        }
    }

    Ledger(NavigableMap<String, QueueSettings> queues, ClusterSettings cluster) {
        this.queues = queues;
        this.cluster = cluster;
    }

    SchedulerConfig config() {
        return new SchedulerConfig(config("root"), SchedulerConfig.DEFAULT_PLACEMENT, cluster);
    }

    private QueueConfig config(String path) {
        List<QueueConfig> children = children(path).stream().map(this::config).toList();
        return new QueueConfig(path.substring(path.lastIndexOf('.') + 1), queues.get(path), children, null);
    }

    List<String> children(String path) {
        return queues.keySet().stream()
                .filter(each -> path.equals(parent(each)))
                .toList();
    }

    List<String> leaves() {
        return queues.keySet().stream().filter(path -> children(path).isEmpty()).toList();
    }

    static String parent(String path) {
        return path.equals("root") ? null : path.substring(0, path.lastIndexOf('.'));
    }

    /** The queue and those above it. */
    static List<String> lineage(String path) {
        return Stream.iterate(path, Objects::nonNull, Ledger::parent).toList();
    }

    App owner(Allocation allocation) {
        return apps.get(allocation.app());
    }

    List<Allocation> held(Predicate<Allocation> test) {
        return running.stream().filter(test).toList();
    }

    long used(String resource, Predicate<Allocation> test) {
        long sum = 0;
        for (Allocation each : running) {
            sum += test.test(each) ? each.request().resources().amount(resource) : 0;
        }
        return sum;
    }

    /** Of the labels that {@link RandomChoices} gives out, only {@code arm} is ever exclusive. */
    boolean isExclusive(Map<String, String> labels) {
        return !cluster.exclusiveLabels().isEmpty() && labels.containsKey("arm");
    }

    boolean isExclusive(Allocation allocation) {
        return isExclusive(nodes.get(allocation.node()).labels());
    }

    long capacity(boolean exclusive, String resource) {
        long sum = 0;
        for (NodeSpec node : nodes.values()) {
            if (node.available() && isExclusive(node.labels()) == exclusive) {
                sum += node.resources().amount(resource);
            }
        }
        return sum;
    }

    /** What the queue sets for the nodes with the exclusive label, or nothing for the others. */
    PartitionSettings partition(String path, boolean exclusive) {
        return exclusive
                ? queues.get(path).partitions().getOrDefault(RandomChoices.PARTITION, PartitionSettings.DEFAULT)
                : PartitionSettings.DEFAULT;
    }

    /** The queue's own maximum, or {@link Long#MAX_VALUE}. */
    long limit(String path, boolean exclusive, String resource) {
        Share own = partition(path, exclusive).max();
        Share.Part part = (own != null ? own : queues.get(path).max()).partFor(resource);
        if (part instanceof Share.Fraction share) {
            return part(max(parent(path), exclusive, resource), share.fraction());
        }
        if (part instanceof Share.OfCluster share) {
            return part(capacity(exclusive, resource), share.fraction());
        }
        return part instanceof Share.Amount amount ? amount.amount() : Long.MAX_VALUE;
    }

    long max(String path, boolean exclusive, String resource) {
        return path.equals("root")
                ? capacity(exclusive, resource)
                : Math.min(limit(path, exclusive, resource), max(parent(path), exclusive, resource));
    }

    long min(String path, boolean exclusive, String resource) {
        if (path.equals("root")) {
            return capacity(exclusive, resource);
        }
        boolean named = exclusive
                && queues.values().stream()
                        .anyMatch(queue -> !queue.partitions().isEmpty());
        Share min = named ? partition(path, true).min() : queues.get(path).min();
        if (!(min.partFor(resource) instanceof Share.Fraction share)) {
            return 0;
        }
        return Math.min(max(path, exclusive, resource), part(min(parent(path), exclusive, resource), share.fraction()));
    }

    /** Rounded down, but a third of three is one. */
    static long part(long whole, double fraction) {
        return (long) (whole * fraction + 1e-6);
    }
}
