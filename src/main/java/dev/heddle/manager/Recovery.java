package dev.heddle.manager;

import dev.heddle.api.Container;
import dev.heddle.api.Health;
import dev.heddle.api.Node;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.ProblemException;
import dev.heddle.api.Resources;
import dev.heddle.dispatch.Dispatcher;
import dev.heddle.dispatch.SteadyClock;
import dev.heddle.manager.node.RMNode;
import dev.heddle.manager.runtime.ManagerListener;
import dev.heddle.manager.runtime.ManagerSettings;
import dev.heddle.manager.state.ContainerRecord;
import dev.heddle.manager.state.NodeRecord;
import dev.heddle.manager.state.NodeSecrets;
import dev.heddle.manager.state.RecoveredState;
import dev.heddle.manager.state.UnreadableApp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A manager that has been recovered from all the stored records that it can use. A record that makes it throw may leave
 * it half changed, so it is then built again, on a new dispatcher, without that node or with that application set aside.
 */
public record Recovery(Dispatcher dispatcher, ResourceManager manager) {

    /** Some records could not be recovered. */
    private static final class BadRecords extends RuntimeException {
        private static final long serialVersionUID = 1;

        private final transient RecoveredState rest;
        private final transient Map<NodeId, String> nodes;

        BadRecords(RecoveredState rest, Map<NodeId, String> nodes, RuntimeException first) {
            super(first);
            this.rest = rest;
            this.nodes = nodes;
        }
    }

    public static Recovery of(
            ManagerSettings settings,
            SteadyClock clock,
            RandomGenerator random,
            RecoveredState stored,
            ManagerListener listener) {
        RecoveredState state = withNodesOfContainers(stored);
        while (true) {
            Dispatcher dispatcher = new Dispatcher(clock);
            try {
                return new Recovery(dispatcher, new ResourceManager(settings, dispatcher, random, state, listener));
            } catch (BadRecords bad) {
                bad.nodes.forEach(
                        (id, cause) -> listener.nodeFailed(id, "unreadable until it registers again: " + cause));
                state = bad.nodes.isEmpty() ? bad.rest : withNodesOfContainers(bad.rest);
            }
        }
    }

    /** Tries every node, and then every application, so that one more try is enough however many are bad. */
    static void load(RecoveredState stored, Consumer<NodeRecord> addNode, Consumer<RecoveredState.App> addApp) {
        RuntimeException first = null;
        List<NodeRecord> nodes = new ArrayList<>();
        Map<NodeId, String> badNodes = new LinkedHashMap<>();
        for (NodeRecord node : stored.nodes()) {
            try {
                addNode.accept(node);
                nodes.add(node);
            } catch (RuntimeException e) {
                if (node.equals(placeholder(node.node().id(), node.node().registeredAt()))) {
                    throw e;
                }
                first = first == null ? e : first;
                badNodes.put(node.node().id(), UnreadableApp.describe(e));
            }
        }
        List<RecoveredState.App> apps = new ArrayList<>();
        List<UnreadableApp> aside = new ArrayList<>(stored.unreadable());
        for (RecoveredState.App app : stored.apps()) {
            try {
                if (badNodes.isEmpty()) {
                    addApp.accept(app);
                }
                apps.add(app);
            } catch (RuntimeException e) {
                if (e instanceof ProblemException refusal && refusal.problem().status() == 503) {
                    // The store did not answer while tasks were read, which says nothing about the application.
                    throw e;
                }
                first = first == null ? e : first;
                aside.add(new UnreadableApp(app.app(), "its recovery failed: " + UnreadableApp.describe(e)));
            }
        }
        if (first != null) {
            throw new BadRecords(
                    new RecoveredState(stored.epoch(), stored.cluster(), stored.settings(), nodes, apps, aside),
                    badNodes,
                    first);
        }
    }

    /**
     * A live container's node may have an unreadable row, or may have left while the application was set aside. Such a
     * node is awaited like any other, and its containers are lost if it does not register in time.
     */
    private static RecoveredState withNodesOfContainers(RecoveredState stored) {
        Map<NodeId, NodeRecord> nodes = new LinkedHashMap<>();
        stored.nodes().forEach(record -> nodes.put(record.node().id(), record));
        for (RecoveredState.App app : stored.apps()) {
            for (ContainerRecord record : app.containers()) {
                Container container = record.container();
                if (container.state() != Container.State.COMPLETED) {
                    nodes.put(container.nodeId(), awaited(nodes.get(container.nodeId()), container));
                }
            }
        }
        return new RecoveredState(
                stored.epoch(),
                stored.cluster(),
                stored.settings(),
                List.copyOf(nodes.values()),
                stored.apps(),
                stored.unreadable());
    }

    private static NodeRecord awaited(@Nullable NodeRecord stored, Container container) {
        if (stored == null) {
            return placeholder(container.nodeId(), container.grantedAt());
        }
        Node node = stored.node();
        if (!RMNode.GONE.contains(node.state())) {
            return stored;
        }
        Node back = new Node(
                node.id(),
                Node.State.RECONNECTING,
                node.url(),
                node.rack(),
                node.labels(),
                node.resources(),
                node.used(),
                0,
                node.health(),
                null,
                "",
                node.drain(),
                node.overrides(),
                node.registeredAt(),
                node.lastHeartbeatAt(),
                node.gpus(),
                node.suspension(),
                node.kind());
        return new NodeRecord(
                back,
                stored.instanceId(),
                stored.keyId(),
                stored.reportedResources(),
                stored.reportedLabels(),
                stored.secrets());
    }

    private static NodeRecord placeholder(NodeId id, Instant seenAt) {
        Node node = new Node(
                id,
                Node.State.RECONNECTING,
                null,
                NodeRegistration.DEFAULT_RACK,
                Map.of(),
                Resources.NONE,
                Resources.NONE,
                0,
                Health.HEALTHY,
                null,
                "",
                null,
                null,
                seenAt,
                seenAt,
                List.of(),
                null,
                Node.Kind.AGENT);
        return new NodeRecord(node, null, 0, Resources.NONE, Map.of(), NodeSecrets.UNKNOWN);
    }
}
