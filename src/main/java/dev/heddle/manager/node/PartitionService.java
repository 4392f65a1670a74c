package dev.heddle.manager.node;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.runtime.RMContext;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Implements YARN's node labels as partitions. A node's {@code partition} label names its partition, and a partition
 * can be declared before it has nodes.
 */
public record PartitionService(
        RMContext context,
        NodeRegistry nodes,
        NodeAdminService nodeAdmin,
        ImportedLabels imported,
        Supplier<List<String>> exclusiveLabels) {
    public static final String LABEL = "partition";

    private static final String DECLARED = "partitions";
    private static final int MAX_DECLARED = 1000;
    private static final Pattern NAME = Pattern.compile("[0-9a-zA-Z][\\w-]{0,254}");

    /** @param nodes the members that are not gone; {@code resources} is their total */
    public record Partition(String name, boolean exclusive, List<NodeId> nodes, Resources resources) {}

    /** The partitions that are declared or have a node, ordered by name. Getting them visits every node, on any thread. */
    public CompletableFuture<Supplier<List<Partition>>> list() {
        Set<String> declared = declared();
        NodeSummaries all = nodes.summaries();
        List<String> exclusive = exclusiveLabels.get();
        return context.journal()
                .whenDurable(() -> members(declared, all).entrySet().stream()
                        .map(each -> new Partition(
                                each.getKey(),
                                isExclusive(each.getKey(), exclusive),
                                each.getValue().stream().map(NodeSummary::id).toList(),
                                each.getValue().stream()
                                        .map(NodeSummary::resources)
                                        .reduce(Resources.NONE, Resources::plus)))
                        .toList());
    }

    /** @param exclusive the names that the caller expects to be exclusive; only the queue file can make them so */
    public CompletableFuture<Supplier<List<Partition>>> declare(
            Caller caller, Set<String> names, Set<String> exclusive) {
        caller.requireAdmin("add node labels");
        for (String name : names) {
            if (!NAME.matcher(name).matches()) {
                throw ProblemException.invalid(
                        "a label has 1 to 255 letters, digits, - and _, and starts with a letter or digit");
            }
            if (exclusive.contains(name) && !isExclusive(name)) {
                throw ProblemException.invalid("the queue file decides what is exclusive; first add " + LABEL + "="
                        + name + " to its exclusiveLabels");
            }
        }
        Set<String> declared = declared();
        declared.addAll(names);
        if (declared.size() > MAX_DECLARED) {
            throw ProblemException.invalid("a cluster has at most " + MAX_DECLARED + " declared labels; remove some");
        }
        return store(caller, AuditEntry.ADD_LABELS, names, declared);
    }

    public boolean hasImported() {
        return imported.exist();
    }

    /**
     * Takes over YARN's labels. A node that already has a partition keeps it.
     *
     * @param labels whether each is exclusive, which the queue file must say too
     * @param byNode the port 0 stands for every node of a host, also those that join later
     */
    public CompletableFuture<Supplier<List<Partition>>> importAll(
            Map<String, Boolean> labels, Map<NodeId, String> byNode) {
        List<String> exclusive = labels.keySet().stream()
                .filter(name -> labels.getOrDefault(name, false))
                .sorted()
                .toList();
        if (!labels.keySet().stream()
                .filter(this::isExclusive)
                .sorted()
                .toList()
                .equals(exclusive)) {
            throw ProblemException.invalid(
                    "of " + new TreeSet<>(labels.keySet()) + ", the exclusive ones are " + exclusive
                            + ", and the queues say otherwise; set heddle.exclusive-node-labels to \""
                            + (exclusive.isEmpty() ? "," : String.join(",", exclusive))
                            + "\" in yarn-site.xml, or list them under exclusiveLabels in your own queue file");
        }
        var unused = declare(Caller.SERVER, labels.keySet(), Set.of());
        imported.change(all -> all.putAll(byNode));
        nodes.all().stream()
                .filter(node -> !node.view().labels().containsKey(LABEL))
                .forEach(imported::label);
        nodeAdmin.scheduling().run();
        return list();
    }

    /** Also takes the nodes out of them. */
    public CompletableFuture<Supplier<List<Partition>>> remove(Caller caller, Set<String> names) {
        caller.requireAdmin("remove node labels");
        Map<String, List<NodeSummary>> members = members(declared(), nodes.summaries());
        checkKnown(names, members);
        Map<NodeId, String> leaving = new LinkedHashMap<>();
        names.forEach(name -> members.getOrDefault(name, List.of()).forEach(node -> leaving.put(node.id(), "")));
        nodeAdmin.overrideAll(caller, leaving, PartitionService::moveTo);
        Set<String> declared = declared();
        declared.removeAll(names);
        if (imported.exist()) {
            imported.change(all -> all.replaceAll((node, name) -> names.contains(name) ? "" : name));
        }
        return store(caller, AuditEntry.REMOVE_LABELS, names, declared);
    }

    /** The partition that a node's labels in YARN name; empty if it has none. */
    public static String only(Collection<String> labels) {
        if (labels.size() > 1) {
            throw ProblemException.invalid(
                    "labels has " + labels.size() + " names; a node is in one partition at most");
        }
        return labels.stream().findAny().orElse("");
    }

    /**
     * Moves all the nodes or none. An empty name takes a node out of its partition. As in YARN, the port 0 stands for
     * every node of a host.
     */
    public CompletableFuture<Supplier<List<Partition>>> assign(Caller caller, Map<NodeId, String> given) {
        caller.requireAdmin("change a node");
        Map<NodeId, String> partitions = withNodesOfHosts(given);
        checkKnown(
                partitions.values().stream().filter(name -> !name.isEmpty()).toList(),
                members(declared(), nodes.summaries()));
        nodeAdmin.overrideAll(caller, partitions, PartitionService::moveTo);
        if (imported.exist()) {
            imported.change(all -> {
                all.keySet().removeIf(node -> given.containsKey(new NodeId(node.host(), 0)));
                all.putAll(given);
            });
        }
        return list();
    }

    public boolean isExclusive(String name) {
        return isExclusive(name, exclusiveLabels.get());
    }

    private Map<NodeId, String> withNodesOfHosts(Map<NodeId, String> given) {
        Map<NodeId, String> byNode = new LinkedHashMap<>(given);
        for (RMNode node : nodes.all()) {
            NodeId host = new NodeId(node.id().host(), 0);
            String name = given.get(host);
            if (name != null) {
                if (nodes.find(host) == null) {
                    byNode.remove(host);
                }
                byNode.putIfAbsent(node.id(), name);
            }
        }
        return byNode;
    }

    static NodeChange moveTo(String name) {
        return name.isEmpty()
                ? new NodeChange(null, Map.of(), List.of(LABEL), false)
                : new NodeChange(null, Map.of(LABEL, name), List.of(), false);
    }

    private CompletableFuture<Supplier<List<Partition>>> store(
            Caller caller, String action, Set<String> names, Set<String> declared) {
        context.storedSettings().set(DECLARED, String.join("\n", declared));
        context.audit().changed(caller, action, null, String.join(", ", new TreeSet<>(names)));
        return list();
    }

    private static void checkKnown(Collection<String> names, Map<String, List<NodeSummary>> members) {
        for (String name : names) {
            if (!members.containsKey(name)) {
                throw ProblemException.invalid("the cluster has no label " + name + "; it has " + members.keySet());
            }
        }
    }

    private static Map<String, List<NodeSummary>> members(Set<String> declared, NodeSummaries all) {
        Map<String, List<NodeSummary>> members = new TreeMap<>();
        declared.forEach(name -> members.put(name, new ArrayList<>()));
        all.where(node -> !RMNode.GONE.contains(node.state())
                        && !partitionOf(node).isEmpty())
                .forEachOrdered(node -> members.computeIfAbsent(partitionOf(node), unused -> new ArrayList<>())
                        .add(node));
        return members;
    }

    private static String partitionOf(NodeSummary node) {
        return node.labels().getOrDefault(LABEL, "");
    }

    private Set<String> declared() {
        return context.storedSettings().get(DECLARED).orElse("").lines().collect(Collectors.toCollection(TreeSet::new));
    }

    private static boolean isExclusive(String name, List<String> exclusiveLabels) {
        return exclusiveLabels.contains(LABEL) || exclusiveLabels.contains(LABEL + "=" + name);
    }
}
