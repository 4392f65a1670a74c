package dev.heddle.manager.node;

import dev.heddle.api.AuditEntry;
import dev.heddle.api.DrainRequest;
import dev.heddle.api.HostLists;
import dev.heddle.api.Node;
import dev.heddle.api.NodeChange;
import dev.heddle.api.NodeId;
import dev.heddle.api.NodeRegistration;
import dev.heddle.api.ProblemException;
import dev.heddle.api.ResourceSpec;
import dev.heddle.manager.access.Caller;
import dev.heddle.manager.access.NodeCaller;
import dev.heddle.manager.journal.AuditDetails;
import dev.heddle.manager.runtime.RMContext;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Serves administrators' calls on nodes: drain, resume, override resources and labels, and set the host lists. */
public record NodeAdminService(RMContext context, NodeRegistry nodes, HostFilter hosts, Runnable scheduling) {

    /** Works in any state, so a node that is down can be kept from taking work when it returns. */
    public CompletableFuture<Node> drain(Caller caller, NodeId id, DrainRequest request) {
        caller.requireAdmin("drain a node");
        return change(
                caller,
                AuditEntry.DRAIN,
                id,
                node -> node.drain().request(caller.user(), request),
                after -> AuditDetails.of(request));
    }

    public CompletableFuture<Node> resume(Caller caller, NodeId id) {
        caller.requireAdmin("resume a node");
        if (hosts.isDecommissioning(nodes.require(id))) {
            throw ProblemException.conflict(
                    "node " + id + " is being decommissioned; change the host lists to keep it");
        }
        return change(caller, AuditEntry.RESUME, id, RMNode::resume, after -> "");
    }

    /** A node that shrinks below its allocation keeps its containers, and gets no more until it has room. */
    public CompletableFuture<Node> override(Caller caller, NodeId id, NodeChange change) {
        caller.requireAdmin("change a node");
        return change(
                caller,
                AuditEntry.CHANGE_NODE,
                id,
                node -> node.override(change),
                after -> AuditDetails.of(change, after));
    }

    /** Changes all the nodes or none. */
    public CompletableFuture<Boolean> resize(Caller caller, Map<NodeId, ResourceSpec> sizes) {
        caller.requireAdmin("change a node");
        overrideAll(caller, sizes, size -> new NodeChange(size, Map.of(), List.of(), false));
        return context.journal().whenDurable(true);
    }

    /** Changes all the nodes or none. The caller's own reply must wait for the commit. */
    <T> void overrideAll(Caller caller, Map<NodeId, T> values, Function<T, NodeChange> change) {
        values.forEach((id, value) -> nodes.require(id).checkOverride(change.apply(value)));
        values.forEach((id, value) -> {
            var unused = override(caller, id, change.apply(value));
        });
    }

    private CompletableFuture<Node> change(
            Caller caller, String action, NodeId id, Consumer<RMNode> change, Function<Node, String> detail) {
        RMNode node = nodes.require(id);
        change.accept(node);
        context.audit().changed(caller, action, id, detail.apply(node.view()));
        scheduling.run();
        return context.journal().whenDurable(node.view());
    }

    /** Removes the nodes that have been gone since {@code timeMs}, except drained or overridden ones. */
    public CompletableFuture<List<NodeId>> forgetSilentSince(long timeMs) {
        List<RMNode> gone =
                nodes.all().stream().filter(node -> node.isForgettable(timeMs)).toList();
        for (RMNode node : gone) {
            nodes.remove(node);
            node.forget();
            context.journal().forget(node);
            context.journal().changed(out -> out.forgottenNodes.add(node.id()));
        }
        return context.journal().whenDurable(gone.stream().map(RMNode::id).toList());
    }

    /** For a token that is good for any host: refuses a registration that would replace another live agent. */
    public void checkNotTaken(NodeRegistration registration, @Nullable String secret) {
        RMNode node = nodes.find(registration.nodeId());
        if (node != null && !node.isGone() && !node.agent().isSameAgent(registration.instanceId(), secret)) {
            throw ProblemException.conflict("another agent is registered as " + node.id()
                    + ". If this one replaces it, or has lost its data directory, it is accepted once that one has"
                    + " been silent for heddle.node-expiry");
        }
    }

    /** Refuses a caller that is not the node's registered agent. Without such an agent, its call changes nothing. */
    public void checkIsAgent(NodeCaller caller, NodeId id) {
        RMNode node = caller.needsSecret() ? nodes.find(id) : null;
        if (node != null && node.agent().responses() != null && !node.secrets().acceptsNow(caller.secret())) {
            throw NodeCaller.wrongSecret(id);
        }
    }

    /** They may not be durable yet. */
    public HostLists listsInForce() {
        return hosts.lists();
    }

    public CompletableFuture<HostLists> hostLists() {
        return context.journal().whenDurable(hosts.lists());
    }

    /** A node that the lists exclude loses its containers at once; drain it first to let them finish. */
    public CompletableFuture<HostLists> setHostLists(Caller caller, HostLists lists) {
        return replaceLists(caller, lists, RMNode::exclude);
    }

    /**
     * Sets the lists, and drains each node that they exclude. It is shut out once the applications that used it have
     * ended, since they may still read its shuffle data, or else after its timeout.
     */
    public CompletableFuture<HostLists> decommission(
            Caller caller, HostLists lists, Function<NodeId, Optional<Duration>> timeouts) {
        return replaceLists(
                caller,
                lists,
                node -> node.drain()
                        .decommission(caller.user(), timeouts.apply(node.id()).orElse(null)));
    }

    public CompletableFuture<List<NodeId>> decommissioning() {
        return context.journal()
                .whenDurable(nodes.all().stream()
                        .filter(hosts::isDecommissioning)
                        .map(RMNode::id)
                        .toList());
    }

    private CompletableFuture<HostLists> replaceLists(Caller caller, HostLists lists, Consumer<RMNode> shutOut) {
        caller.requireAdmin("change the host lists");
        HostLists before = hosts.lists();
        hosts.set(lists);
        context.audit().changed(caller, AuditEntry.SET_HOSTS, null, AuditDetails.of(before, lists));
        for (RMNode node : nodes.all()) {
            if (hosts.exclusionReason(node.id()).isEmpty()) {
                node.drain().cancelDecommissioning();
            } else if (!node.isGone()) {
                shutOut.accept(node);
            }
        }
        scheduling.run();
        return hostLists();
    }
}
