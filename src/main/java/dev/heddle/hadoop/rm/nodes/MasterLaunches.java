package dev.heddle.hadoop.rm.nodes;

import dev.heddle.api.ContainerId;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeReply;
import dev.heddle.hadoop.tokens.ContainerClaims;
import dev.heddle.hadoop.tokens.HadoopNodeKeys;
import dev.heddle.manager.master.AppOwner;
import dev.heddle.server.rpc.BusyRetries;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The masters that are started and stopped on one NodeManager, in order. So a node that is down holds only one thread. */
final class MasterLaunches {
    private static final Logger LOG = LoggerFactory.getLogger(MasterLaunches.class);

    private final SessionServices services;
    private final LaunchCalls manager;
    private final NodeId node;
    private final Supplier<HadoopNodeKeys> keys;
    private final Set<ContainerId> wanted = ConcurrentHashMap.newKeySet();
    private final Map<ContainerId, ContainerClaims> sent = new ConcurrentHashMap<>();
    private final Map<NodeReply.Start, Long> awaitingCredentials = new LinkedHashMap<>();
    private long heldCredentials;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    MasterLaunches(SessionServices services, LaunchCalls manager, NodeId node, Supplier<HadoopNodeKeys> keys) {
        this.services = services;
        this.manager = manager;
        this.node = node;
        this.keys = keys;
    }

    /** A master waits until its node has its application's system credentials, which fetch its files. */
    synchronized void start(NodeReply.Start master) {
        wanted.add(master.containerId());
        long needed = services.credentials().versionOf(master.containerId().app());
        if (needed <= heldCredentials) {
            inTurn(() -> launch(master));
        } else {
            awaitingCredentials.put(master, needed);
        }
    }

    synchronized void nodeHoldsCredentials(long version) {
        heldCredentials = version;
        awaitingCredentials.forEach((master, needed) -> {
            if (needed <= version) {
                inTurn(() -> launch(master));
            }
        });
        awaitingCredentials.values().removeIf(needed -> needed <= version);
    }

    /** Does nothing for a container that this session did not start. The heartbeat's response stops any. */
    void stop(ContainerId id) {
        if (wanted.remove(id)) {
            inTurn(() -> cleanUp(id));
        }
    }

    void forget(ContainerId id) {
        wanted.remove(id);
        sent.remove(id);
    }

    /** Drops the calls that have not begun. */
    void close() {
        wanted.clear();
        sent.clear();
    }

    private synchronized void inTurn(Runnable call) {
        last = last.thenRunAsync(call, services.launchers()).exceptionally(failure -> {
            LOG.warn("Cannot start or stop a master on {}: {}", node, failure.toString());
            return null;
        });
    }

    private void launch(NodeReply.Start master) {
        ContainerId id = master.containerId();
        if (!wanted.contains(id)) {
            return;
        }
        Optional<String> failure;
        try {
            Optional<AppOwner> owner = whileWanted(id, () -> manager.ownerOf(id.app()));
            if (owner.isEmpty()) {
                return;
            }
            ContainerClaims claims = ContainerClaims.ofServer(
                    id,
                    node,
                    owner.get(),
                    master.resources(),
                    services.keys().rmIdentifier(),
                    ContainerType.APPLICATION_MASTER);
            sent.put(id, claims);
            failure =
                    services.launcher().start(keys.get(), claims, master.launch(), NodeManagerSession.tokenExpiryMs());
        } catch (IOException | YarnException | RuntimeException e) {
            failure = Optional.of(
                    Objects.requireNonNullElse(e.getMessage(), e.toString()).split("\n\\s*at ", 2)[0]);
        }
        if (!wanted.contains(id)) {
            // It was stopped or has ended meanwhile, or the node's next session has taken over.
            return;
        }
        failure.ifPresent(why -> whileWanted(id, () -> {
            manager.launchFailed(id, node, "the launch on the NodeManager " + node + " failed: " + why);
            return true;
        }));
    }

    /** A busy server must neither cost an application an attempt, nor leave it waiting for a master that has failed. */
    private <T> T whileWanted(ContainerId id, Supplier<T> call) {
        return BusyRetries.runWhile(() -> wanted.contains(id), call);
    }

    private void cleanUp(ContainerId id) {
        ContainerClaims claims = sent.remove(id);
        try {
            if (claims != null) {
                services.launcher().stop(keys.get(), claims);
            }
        } catch (IOException | YarnException e) {
            LOG.info("Cannot stop {} on {} before the node's next heartbeat: {}", id, node, e.toString());
        }
    }
}
