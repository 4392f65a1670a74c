package dev.heddle.server.yarnsite;

import dev.heddle.api.NodeRegistration;
import dev.heddle.site.HadoopSite;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gives a rack to each node that names none, on threads of its own. A host's rack is remembered. */
public final class NodeRacks {
    private static final Logger LOG = LoggerFactory.getLogger(NodeRacks.class);
    private static final int THREADS = 8;
    private static final int MAX_REMEMBERED = 100_000;

    /** Replaced whole, so that a look-up that a refresh overtakes is not remembered. */
    private record Mapping(Topology topology, Map<String, String> racks) {}

    private final ThreadPoolExecutor threads = new ThreadPoolExecutor(
            THREADS,
            THREADS,
            5,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> new Thread(work, "heddle-racks"));
    private volatile Mapping mapping = new Mapping(Topology.NONE, Map.of());

    public NodeRacks() {
        threads.allowCoreThreadTimeOut(true);
    }

    /** Holds for registrations from now on. */
    public void use(HadoopSite site) {
        mapping = new Mapping(Topology.of(site), new ConcurrentHashMap<>());
    }

    /** If the mapping fails, the node joins in the default rack, as in YARN. */
    public CompletableFuture<NodeRegistration> located(NodeRegistration node) {
        Mapping current = mapping;
        if (current.topology().equals(Topology.NONE) || !node.rack().equals(NodeRegistration.DEFAULT_RACK)) {
            return CompletableFuture.completedFuture(node);
        }
        String known = current.racks().get(node.nodeId().host());
        return known != null
                ? CompletableFuture.completedFuture(node.withRack(known))
                : CompletableFuture.supplyAsync(() -> lookUp(current, node), threads);
    }

    private static NodeRegistration lookUp(Mapping mapping, NodeRegistration node) {
        String host = node.nodeId().host();
        try {
            NodeRegistration located =
                    mapping.topology().rackOf(host).map(node::withRack).orElse(node);
            if (mapping.racks().size() < MAX_REMEMBERED) {
                mapping.racks().put(host, located.rack());
            }
            return located;
        } catch (IOException | IllegalArgumentException e) {
            LOG.warn("{} gets the default rack: {}", host, e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        return node;
    }
}
