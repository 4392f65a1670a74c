package dev.heddle.scheduler.explain;

import dev.heddle.api.Capabilities;
import dev.heddle.api.NodeId;
import dev.heddle.api.Resources;
import dev.heddle.scheduler.explain.Obstacle.Code;
import dev.heddle.scheduler.state.Demand;
import dev.heddle.scheduler.state.LabelRules;
import dev.heddle.scheduler.state.NodeClasses;
import dev.heddle.scheduler.state.NodeSelector;
import dev.heddle.scheduler.state.SchedulerNode;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Explains why no node could run an ask even if it were empty. The nodes go through one filter after another, and the
 * filter that leaves too few is the obstacle. Health comes last, so that only nodes whose return would help are named.
 */
final class WhyNoNode {
    /** What one ask may have against a node, beyond its class. */
    private record Standing(boolean blacklisted, boolean avoided, boolean withinReach, int running) {}

    private final WaitingAsk waiter;
    private final Demand demand;
    private final Resources size;
    private NodeSet kept;
    /** The nodes that the latest filter dropped. */
    private NodeSet dropped = NodeSet.EMPTY;

    WhyNoNode(NodeSet nodes, WaitingAsk waiter) {
        this.waiter = waiter;
        this.demand = waiter.demand();
        this.size = waiter.request().resources();
        NodeSet candidates = waiter.request().growth() == null
                ? nodes
                : nodes.dividedBy(demand::growsElsewhere).where(node -> !demand.growsElsewhere(node));
        this.kept = tellsNodesApart() ? candidates.dividedBy(this::standingOf) : candidates;
    }

    @Nullable
    Obstacle obstacle() {
        if (kept.isEmpty()) {
            return waiter.shared(Code.NO_NODES, "", waiter.needs() + ", but the cluster has no nodes", addNodes());
        }
        if (!retain(node -> demand.shape().size().fitsIn(node.size()))) {
            return kept.isEmpty() ? largerThanEveryNode() : largerThanTheCluster();
        }
        if (!retain(demand.shape()::matchesKind)) {
            return withoutAgents();
        }
        List<NodeSelector> capabilities = demand.shape().labels().stream()
                .filter(label -> Capabilities.isCapability(label.name()))
                .toList();
        if (!capabilities.isEmpty() && !retain(node -> node.labels().containsAll(capabilities))) {
            return withoutCapability();
        }
        if (!retain(node -> node.labels().containsAll(demand.shape().labels()))) {
            return unlabelled();
        }
        if (!retain(demand.shape()::matchesLabels)) {
            return exclusive();
        }
        if (!retain(node -> !demand.isBlacklisted(node))) {
            return blacklisted();
        }
        if (!retain(node -> !demand.avoids(node))) {
            return avoided();
        }
        if (!retain(this::isWithinReach)) {
            return outOfReach();
        }
        if (!areEnough(this::slots)) {
            return atMaxPerNode();
        }
        retain(node -> node.isAvailable() && node.hasTimeFor(demand.shape()));
        return areEnough(this::slots) ? null : outOfService();
    }

    /** Once no obstacle was found: the nodes that could take a container, were they empty. */
    NodeSet suitable() {
        return kept.where(node -> slots(node) > 0);
    }

    /** After the last filter: the nodes that could also take a container if they were in service. */
    NodeSet missed() {
        return dropped.where(node -> slots(node) > 0);
    }

    /** Keeps the nodes that pass the test, and returns whether enough are left. */
    private boolean retain(Predicate<SchedulerNode> test) {
        dropped = kept.where(test.negate());
        kept = kept.where(test);
        return areEnough(this::capacity);
    }

    private boolean areEnough(ToLongFunction<SchedulerNode> room) {
        return kept.sum(room) >= waiter.members();
    }

    private boolean tellsNodesApart() {
        return !demand.app().blacklist().isEmpty()
                || !waiter.request().avoided().isEmpty()
                || hasStrictLocality()
                || (demand.running() > 0 && waiter.request().placement().maxPerNode() != null);
    }

    private Standing standingOf(SchedulerNode node) {
        return new Standing(
                demand.isBlacklisted(node), demand.avoids(node), isWithinReach(node), demand.runningOn(node));
    }

    private boolean hasStrictLocality() {
        return demand.preferences() != null && !waiter.request().placement().relaxLocality();
    }

    private long capacity(SchedulerNode node) {
        return demand.shape().size().timesIn(node.size());
    }

    private long slots(SchedulerNode node) {
        return Math.min(capacity(node), demand.leftUnderMaxPerNode(node));
    }

    private boolean isWithinReach(SchedulerNode node) {
        return !hasStrictLocality()
                || Objects.requireNonNull(demand.preferences()).wantsPlaceOf(node);
    }

    private Obstacle largerThanEveryNode() {
        Resources nearest = dropped.samples()
                .sorted(NodeClasses.OLDEST_FIRST)
                .map(node -> node.spec().resources())
                .distinct()
                .max(Comparator.comparingDouble(this::partHeldBy))
                .orElseThrow();
        Map<String, Long> most = nearest.amounts();
        size.countable().keySet().forEach(name -> most.put(name, nearest.amount(name)));
        most.entrySet().removeIf(each -> each.getValue() >= size.amount(each.getKey()));
        List<String> absent = most.keySet().stream()
                .filter(name -> dropped.samples()
                        .allMatch(node -> node.spec().resources().amount(name) == 0))
                .toList();
        String fact;
        if (!absent.isEmpty()) {
            fact = "no node has any " + ReasonText.some(absent, ReasonText::resource);
        } else if (most.isEmpty()) {
            fact = "the cluster has more kinds of resources than can be scheduled";
        } else {
            fact = "no node is that large: the nearest has " + ReasonText.amounts(most);
        }
        Fix fix = most.isEmpty() || most.containsValue(0L) ? addNodes() : new Fix.Shrink(waiter.request(), most);
        return waiter.own(Code.TOO_LARGE, "node size", waiter.needs() + ", but " + fact, fix);
    }

    /** The more of the container that the node could hold, the higher. */
    private double partHeldBy(Resources node) {
        return size.amounts().entrySet().stream()
                .filter(each -> each.getValue() > 0)
                .mapToDouble(each -> Math.min(1, (double) node.amount(each.getKey()) / (double) each.getValue()))
                .sum();
    }

    private Obstacle largerThanTheCluster() {
        String message = waiter.needs() + ", but the whole cluster could hold only " + kept.sum(this::capacity);
        return waiter.own(Code.TOO_LARGE, "cluster size", message, addNodes());
    }

    private Obstacle withoutAgents() {
        String message =
                needsNode("a node with Heddle's agent, since a NodeManager cannot run this work", "has an agent");
        return waiter.own(Code.NO_MATCHING_NODE, "agents", message, new Fix.AddAgents(addNodes()));
    }

    private Obstacle withoutCapability() {
        Map<String, String> labels = demand.shape().key().labels();
        if (labels.containsKey(Capabilities.RPC)) {
            return tooFew(
                    "rpc",
                    "a NodeManager or an agent with --yarn-conf, since the application uses YARN's own protocols",
                    "is one");
        }
        if (labels.containsKey(Capabilities.IMAGES)) {
            String runtime = labels.getOrDefault(Capabilities.IMAGE_RUNTIME, "Podman or Apptainer");
            return tooFew("images", "a node that can run images with " + runtime, "can");
        }
        return tooFew(
                "limits",
                "a node whose agent enforces limits, passes input on and chooses ports, which those of 0.1.0 do not",
                "does");
    }

    private Obstacle unlabelled() {
        return tooFew(
                "labels",
                "a node labelled " + ReasonText.labels(demand.shape().key().labels()),
                "is");
    }

    private Obstacle tooFew(String cause, String kindOfNode, String verb) {
        return waiter.own(Code.NO_MATCHING_NODE, cause, needsNode(kindOfNode, verb), addNodes());
    }

    /** @param verb completes "no node of that size ..." */
    private String needsNode(String kindOfNode, String verb) {
        return waiter.needs() + " on " + kindOfNode + ", but "
                + (kept.isEmpty()
                        ? "no node of that size " + verb
                        : "those could hold only " + kept.sum(this::capacity));
    }

    private Obstacle exclusive() {
        List<NodeSelector> wanting = dropped.iterator().next().exclusiveLabels();
        Map<String, String> labels = new TreeMap<>(demand.shape().key().labels());
        wanting.forEach(label -> labels.put(label.name(), label.value()));
        String message = waiter.needs() + ", but only work that asks for an exclusive label may run on "
                + ReasonText.some(
                        dropped,
                        node -> node.idText() + " (" + ReasonText.some(node.exclusiveLabels(), LabelRules::text) + ")")
                + butTheRest();
        Fix fix = demand.shape().isGang() ? addNodes() : new Fix.AskForLabels(waiter.request(), labels);
        return waiter.own(Code.NO_MATCHING_NODE, "exclusive labels", message, fix);
    }

    private Obstacle blacklisted() {
        List<String> names = enoughOfDropped(this::capacity).stream()
                .flatMap(demand.app().blacklist()::entriesFor)
                .distinct()
                .toList();
        String message = waiter.needs() + ", but the application has blacklisted "
                + ReasonText.some(dropped, node -> node.idText()) + butTheRest();
        return waiter.own(Code.NO_MATCHING_NODE, "blacklist", message, new Fix.Unblacklist(names));
    }

    private Obstacle avoided() {
        String message = waiter.needs() + ", but has failed on " + ReasonText.some(dropped, node -> node.idText())
                + butTheRest();
        return waiter.own(Code.NO_MATCHING_NODE, "failures", message, new Fix.StopAvoiding(waiter.request()));
    }

    private Obstacle outOfReach() {

        String message = waiter.needs() + " on " + waiter.preferredPlaces() + " only, where "
                + (kept.isEmpty() ? "no node can take it" : "the nodes could hold only " + kept.sum(this::capacity));
        return waiter.own(Code.NO_MATCHING_NODE, "locality", message, new Fix.RelaxLocality(waiter.request()));
    }

    private Obstacle atMaxPerNode() {
        int max = Objects.requireNonNull(waiter.request().placement().maxPerNode());
        long low = max;
        long high = (long) demand.running() + waiter.members();
        while (high - low > 1) {
            long middle = (low + high) / 2;
            if (kept.sum(node -> Math.min(capacity(node), Math.max(0, middle - demand.runningOn(node))))
                    >= waiter.members()) {
                high = middle;
            } else {
                low = middle;
            }
        }
        long slots = kept.sum(this::slots);
        String message = waiter.needs() + ", but its maxPerNode of " + max + " leaves "
                + (slots == 0 ? "no place" : "only " + ReasonText.count(slots, "place")) + " on the "
                + ReasonText.count(kept.size(), "node") + " that it can use";
        return waiter.own(
                Code.NO_MATCHING_NODE, "maxPerNode", message, new Fix.RaiseMaxPerNode(waiter.request(), high));
    }

    private Obstacle outOfService() {
        long slots = kept.sum(this::slots);
        String message = waiter.needs() + ", but "
                + (slots == 0 ? "every node that could run it is" : "only " + slots + " could run without the nodes")
                + " " + listMissed(missed());
        List<SchedulerNode> needed = enoughOfDropped(this::slots);
        List<NodeId> ids = needed.stream().map(node -> node.id()).toList();
        Fix fix = needed.stream().allMatch(SchedulerNode::isAvailable)
                ? new Fix.CancelDrains(ids)
                : new Fix.ReopenNodes(ids);
        return waiter.own(Code.NODES_UNHEALTHY, "health", message, fix);
    }

    /** Lists nodes of {@link #missed}. One that is available was missed because of its drain. */
    static String listMissed(NodeSet missed) {
        List<String> states = new ArrayList<>();
        if (!missed.samples().allMatch(SchedulerNode::isAvailable)) {
            states.add("out of service");
        }
        if (missed.samples().anyMatch(SchedulerNode::isAvailable)) {
            states.add("due to be drained before it is sure to end");
        }
        return String.join(", or ", states) + ": " + ReasonText.some(missed, WhyNoNode::withReport);
    }

    private static String withReport(SchedulerNode node) {
        String why = node.spec().why();
        return node.idText() + (why.isBlank() ? "" : " (" + ReasonText.report(why) + ")");
    }

    private String butTheRest() {
        return kept.isEmpty()
                ? ", and no other node can take it"
                : ", and the other nodes could hold only " + kept.sum(this::capacity);
    }

    private Fix.AddNodes addNodes() {
        return new Fix.AddNodes(
                waiter.members() - kept.sum(this::capacity),
                size,
                demand.shape().key().labels());
    }

    /** The fewest of the dropped nodes that would make up for what is missing. */
    private List<SchedulerNode> enoughOfDropped(ToLongFunction<SchedulerNode> room) {
        long missing = waiter.members() - kept.sum(room);
        List<SchedulerNode> enough = new ArrayList<>();
        Iterator<SchedulerNode> roomiest = dropped.byRankThenAge(node -> -(double) room.applyAsLong(node));
        while (missing > 0) {
            SchedulerNode node = roomiest.next();
            enough.add(node);
            missing -= room.applyAsLong(node);
        }
        return enough;
    }
}
