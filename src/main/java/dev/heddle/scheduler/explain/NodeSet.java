package dev.heddle.scheduler.explain;

import dev.heddle.scheduler.state.NodeClasses;
import dev.heddle.scheduler.state.NodeClasses.NodeClass;
import dev.heddle.scheduler.state.SchedulerNode;
import java.util.AbstractCollection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Some nodes, oldest first, kept as {@link NodeClasses}. Its methods ask one node of each class, so a function that is
 * passed to them must give the same result for all nodes of a class.
 */
final class NodeSet extends AbstractCollection<SchedulerNode> {
    static final NodeSet EMPTY = new NodeSet(List.of());

    private record Cursor(double rank, SchedulerNode node, Iterator<SchedulerNode> rest) {}

    private final List<NodeClass> classes;

    NodeSet(List<NodeClass> classes) {
        this.classes = classes;
    }

    /** Divides the classes by something in which their nodes may differ. This visits every node. */
    NodeSet dividedBy(Function<SchedulerNode, Object> trait) {
        List<NodeClass> divided = new ArrayList<>();
        for (NodeClass each : classes) {
            Map<Object, List<SchedulerNode>> byId = each.byId().stream().collect(Collectors.groupingBy(trait));
            for (List<SchedulerNode> part : byId.values()) {
                divided.add(
                        part.size() == each.byId().size()
                                ? each
                                : new NodeClass(
                                        part.stream()
                                                .sorted(NodeClasses.OLDEST_FIRST)
                                                .toList(),
                                        part));
            }
        }
        return new NodeSet(divided);
    }

    NodeSet where(Predicate<SchedulerNode> test) {
        return new NodeSet(
                classes.stream().filter(each -> test.test(oldest(each))).toList());
    }

    long sum(ToLongFunction<SchedulerNode> amount) {
        long sum = 0;
        for (NodeClass each : classes) {
            sum += amount.applyAsLong(oldest(each)) * each.byId().size();
        }
        return sum;
    }

    /** The oldest node of each class, in no fixed order. */
    Stream<SchedulerNode> samples() {
        return classes.stream().map(NodeSet::oldest);
    }

    @Override
    public int size() {
        return classes.stream().mapToInt(each -> each.byId().size()).sum();
    }

    @Override
    public Iterator<SchedulerNode> iterator() {
        return byRankThenAge(node -> 0);
    }

    /** The lowest rank first. */
    Iterator<SchedulerNode> byRankThenAge(ToDoubleFunction<SchedulerNode> rank) {
        return merge(rank, NodeClass::oldestFirst, NodeClasses.OLDEST_FIRST);
    }

    /** The lowest rank first. */
    Iterator<SchedulerNode> byRankThenId(ToDoubleFunction<SchedulerNode> rank) {
        return merge(rank, NodeClass::byId, NodeClasses.BY_ID);
    }

    private Iterator<SchedulerNode> merge(
            ToDoubleFunction<SchedulerNode> rank,
            Function<NodeClass, Collection<SchedulerNode>> members,
            Comparator<SchedulerNode> order) {
        PriorityQueue<Cursor> cursors =
                new PriorityQueue<>(Comparator.comparingDouble(Cursor::rank).thenComparing(Cursor::node, order));
        for (NodeClass each : classes) {
            Iterator<SchedulerNode> nodes = members.apply(each).iterator();
            SchedulerNode first = nodes.next();
            cursors.add(new Cursor(rank.applyAsDouble(first), first, nodes));
        }
        return new Iterator<>() {
            @Override
            public boolean hasNext() {
                return !cursors.isEmpty();
            }

            @Override
            public SchedulerNode next() {
                Cursor least = cursors.remove();
                if (least.rest.hasNext()) {
                    cursors.add(new Cursor(least.rank, least.rest.next(), least.rest));
                }
                return least.node;
            }
        };
    }

    private static SchedulerNode oldest(NodeClass nodes) {
        return nodes.oldestFirst().iterator().next();
    }
}
